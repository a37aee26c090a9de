//! Joins matrix products, and removes the reshapes, pads and slices that add nothing.
//!
//! ```text
//! concatenate(dot(a, w), dot(b, w))  =>  dot_general(concatenate(a, b), w)
//! pad(pad(x))                        =>  pad(x)
//! ```

mod movement;
mod products;

use tfmill_dialect_hlo::Family;
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "mhlo-optimize",
    "Simplifies products and data movement.",
    |cx, function| {
        crate::apply(cx, function, Family::Mhlo, &[products::RULES, movement::RULES].concat())
    },
);
