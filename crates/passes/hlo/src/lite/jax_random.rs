//! Replaces the bodies of JAX's wrapped random functions with the runtime's custom ops.
//!
//! `@tfl_wrapped_jax_random_uniform` comes to return `tuple(tfl.custom "RandomUniform" (shape))`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Type, TypeKind, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tfl-legalize-random",
    "Replaces JAX's wrapped random functions with custom ops.",
    |cx, function| {
        Function::new(function).and_then(|function| replace_body(cx, function));
        Ok(())
    },
);

const KERNELS: [(&str, &str); 2] = [
    ("tfl_wrapped_jax_random_normal", "RandomStandardNormal"),
    ("tfl_wrapped_jax_random_uniform", "RandomUniform"),
];

fn replace_body(ed: &mut Editor, function: Function) -> Option<()> {
    let (_, kernel) = KERNELS.into_iter().find(|(name, _)| function.name().contains(name))?;
    let &[tuple] = function.outputs() else { return None };
    let &TypeKind::Tuple(&[ty]) = tuple.kind() else { return None };
    let (body, shape, loc) = (function.region(0).only_block()?, ty.static_shape()?, function.loc());
    body.ops_reversed().collect::<Vec<_>>().into_iter().for_each(|op| ed.erase(op));

    let shape = Attr::dense_ints(Type::i32(), &[shape.len() as i64], shape);
    let shape = Family::Stable.constant(ed.at_end(body), loc, shape);
    let numbers = (tfl::Custom.at(loc).operand(shape).result(ty))
        .attr(sym!("custom_code"), Attr::string(kernel))
        .attr(sym!("custom_option"), attrs::const_bytes(&[]))
        .value(ed);
    let result = hlo::Tuple.at(loc).operand(numbers).result(tuple).value(ed);
    func::Return.at(loc).operand(result).create(ed);
    Some(())
}
