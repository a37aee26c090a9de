//! What passes need to know about resources and side effects.

pub mod handle_flow;
