//! Readies a model for quantizing. Weights in half precision become plain constants again, state
//! that starts as one repeated number is filled in at run time, and ops without an integer kernel
//! are spelled with ops that have one.
//!
//! `tfl.square(%x)` becomes `tfl.mul(%x, %x)`.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, DType, Editor, Op, OpKind, Result, Tensor, Type, Value};
use tfmill_rewrite::{Pass, PassContext, PassOption};
use tfmill_semantics::{Prim, UnaryOp, evaluate};

use super::constants::{self, is_real};
use super::{marks, table_rows};

pub const PASS: Pass =
    Pass::on_functions("mill-prepare-quantize", "Readies a model for quantizing.", run).options(&[
        PassOption::new("for-integers", "true", "Also respell ops that lack an integer kernel."),
        PassOption::new("scale-rows", "false", "Also give the rows of tables their own scales."),
    ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let for_integers: bool = cx.option("for-integers")?;
    let is_open = |op: &Op| {
        op.result_count() == 1 && is_real(op.result(0)) && !op.has_attr(marks::keep_float())
    };
    for op in function.walk_post_order().filter(is_open) {
        cx.before(op);
        let new = match op.kind() {
            tfl::Dequantize => widened(cx, op),
            _ if op.operand_count() == 0 => filled(cx, op),
            _ if for_integers => respelled(cx, op),
            _ => None,
        };
        if let Some(new) = new {
            cx.replace_op(op, [new]);
        }
    }
    // This comes second, since respelling makes such ops too.
    let is_binary = |op: &Op| for_integers && matches!(op.kind(), tfl::Add | tfl::Mul | tfl::Sub);
    for op in function.walk_post_order().filter(is_open).filter(is_binary) {
        if let Some(new) = with_plain_scalar(cx.before(op), op) {
            cx.replace_op(op, [new]);
        }
    }
    if cx.option("scale-rows")? {
        function
            .walk_post_order()
            .filter(is_open)
            .for_each(|op| _ = table_rows::scale_apart(cx, op));
    }
    constants::sweep(cx, function);
    Ok(())
}

fn widened(ed: &mut Editor, op: Op) -> Option<Value> {
    let halves = op.operand(0).constant_tensor().filter(|x| x.dtype() == DType::F16)?;
    let weights = evaluate(&Prim::Cast(DType::F32), &[halves]).ok()?.pop()?;
    Some(arith::constant(ed, op.loc(), Attr::tensor(weights)))
}

fn filled(ed: &mut Editor, op: Op) -> Option<Value> {
    /// Fewer take less room than the op that would make them.
    const FEWEST_ELEMENTS: usize = 128;
    let state = constants::floats(op.result(0))?;
    let starts_state =
        op.users().all(|user| matches!(user.kind(), tf::While | tfl::AssignVariable));
    (starts_state && state.is_splat() && state.len() >= FEWEST_ELEMENTS).then_some(())?;
    let sizes = Attr::dense_ints(Type::i32(), &[state.rank() as i64], state.shape());
    let operands = [sizes, Attr::tensor(state.splat_to(&[])?)];
    let operands = operands.map(|value| arith::constant(ed, op.loc(), value));
    Some(tfl::Fill.at(op.loc()).operands(operands).result(op.ty()).value(ed))
}

fn respelled(ed: &mut Editor, op: Op) -> Option<Value> {
    let (x, loc) = (op.operands().get(0)?, op.loc());
    let constant = |ed: &mut Editor, x: Tensor| arith::constant(ed, loc, Attr::tensor(x));
    let activation = op.str_attr(attrs::activation()).unwrap_or("NONE");
    let binary = |ed: &mut Editor, kind: OpKind, operands: [Value; 2]| {
        kind.at(loc)
            .operands(operands)
            .attr(attrs::activation(), activation)
            .result(op.ty())
            .value(ed)
    };
    Some(match op.kind() {
        tfl::Square => binary(ed, tfl::Mul, [x, x]),
        tfl::Neg => {
            let factor = constant(ed, Tensor::scalar(-1f32));
            binary(ed, tfl::Mul, [x, factor])
        }
        tfl::Div => {
            let divisor = constants::floats(op.operand(1))?;
            let factor = evaluate(&Prim::Unary(UnaryOp::Reciprocal), &[divisor]).ok()?.pop()?;
            tfl::quantization::ranges(&factor, None)?;
            let factor = constant(ed, factor);
            binary(ed, tfl::Mul, [x, factor])
        }
        tfl::AddN => op.operands().skip(1).fold(x, |sum, y| binary(ed, tfl::Add, [sum, y])),
        tfl::ZerosLike => {
            let sizes = Type::tensor(&[x.ty().rank()? as i64], Type::i32());
            let shape = tfl::Shape.at(loc).operand(x).result(sizes).value(ed);
            let zero = constant(ed, Tensor::scalar(0f32));
            tfl::Fill.at(loc).operands([shape, zero]).result(op.ty()).value(ed)
        }
        _ => return None,
    })
}

/// XNNPACK takes a quantized constant of one element for a scalar, and loses the axes that it adds.
fn with_plain_scalar(ed: &mut Editor, op: Op) -> Option<Value> {
    let is_single = |x: Value| constants::floats(x).is_some_and(|x| x.len() == 1);
    let other = op.operand(usize::from(op.operands().position(is_single)? == 0));
    let (rank, loc) = (op.ty().rank()?, op.loc());
    let mut raised = other;
    for _ in other.ty().rank()?..rank {
        let axis = arith::constant(ed, loc, Attr::tensor(Tensor::scalar(0i32)));
        let ty = raised.ty().with_shape(&[&[1], raised.ty().shape()?].concat());
        raised = tfl::ExpandDims.at(loc).operands([raised, axis]).result(ty).value(ed);
    }
    let operands = op.operands().map(|x| if x == other { raised } else { x });
    (raised != other)
        .then(|| op.kind().at(loc).operands(operands).attrs(op.attrs()).result(op.ty()).value(ed))
}
