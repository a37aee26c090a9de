//! Questions about the IR that need no dialect: validity, dominance, effects and symbols.

pub mod dominance;
pub mod effects;
mod outline;
pub mod symbols;
pub mod verify;
mod verify_row;
