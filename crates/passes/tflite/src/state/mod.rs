//! Variables and tables, which live in the runtime and are filled before the first call.

pub mod forward_variables;
pub mod insert_call_once;
pub mod legalize_hashtables;
pub mod legalize_variables;
pub mod unfreeze;
