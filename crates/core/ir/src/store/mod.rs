//! Where the IR lives: paged tables of records, interners, and the scopes that own them.

pub mod interner;
pub mod records;
pub mod scope;
pub mod table;
