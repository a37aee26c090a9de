//! Variables and tables, which live in the runtime and are filled before the first call.

pub mod analyze_variables;
pub mod forward_variables;
pub mod insert_call_once;
pub mod legalize_hashtables;
pub mod legalize_variables;
pub mod pin_side_effects;
pub mod split_merged_operands;
mod table_id;
pub mod unfreeze;
