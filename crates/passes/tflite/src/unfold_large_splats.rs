//! Computes large constants with equal elements at run time, which keeps them out of the file.
//!
//! `constant dense<1.0> : tensor<1000x1000xf32>` becomes `tfl.fill([1000, 1000], 1.0)`.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Result, Type};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "unfold-large-splat-constant",
    "Turns large uniform constants into fills.",
    run,
);

const FEWEST_BITS: i64 = 1_000_000;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let constants: Vec<Op> = function.walk().filter(|op| op.is(arith::Constant)).collect();
    for constant in constants {
        unfold(cx.before(constant), constant);
    }
    Ok(())
}

fn unfold(ed: &mut Editor, constant: Op) -> Option<()> {
    let tensor = constant.result(0).constant_tensor().filter(|tensor| tensor.is_splat())?;
    let fillable = [
        (Type::i1(), 1),
        (Type::f16(), 16),
        (Type::f32(), 32),
        (Type::i32(), 32),
        (Type::i64(), 64),
    ];
    let (_, width) = fillable.into_iter().find(|&(ty, _)| ty == constant.ty().element())?;
    let shape = tensor.shape();
    (shape.iter().fold(width, |bits: i64, &size| bits.saturating_mul(size)) >= FEWEST_BITS)
        .then_some(())?;

    let scalar = Attr::dense(constant.ty().with_shape(&[]), tensor.splat_to(&[])?);
    let sizes = Attr::dense_ints(Type::i64(), &[shape.len() as i64], shape);
    let operands = [sizes, scalar].map(|value| arith::constant(ed, constant.loc(), value));
    tfl::Fill.at(constant.loc()).operands(operands).replace(ed, constant);
    Some(())
}
