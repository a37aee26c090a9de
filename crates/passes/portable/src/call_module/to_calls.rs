//! Turns each opened `tf.XlaCallModule` into a plain call, with the arguments that it implies.
//!
//! ```text
//! XlaCallModule(%x) {platforms = ["TPU", "CPU"], dim_args_spec = ["0.1"], _entry_function = @f}
//!     =>  PartitionedCall(1, size(%x, 1), %x) {f = @f}
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, Value, shapes_compatible, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "mill-xla-call-modules-to-calls",
    "Turns opened XlaCallModule ops into calls, for the CPU.",
    |cx, module| {
        let mut calls = module.walk_post_order().filter(|op| op.is(tf::XlaCallModule));
        calls.try_for_each(|call| replace(cx, call))
    },
);

fn strings(op: Op, name: &str) -> Vec<&'static str> {
    let items = op.attr(name.into()).and_then(Attr::as_array).unwrap_or_default();
    items.iter().filter_map(|item| item.as_str()).collect()
}

/// `"2.0"` is the size of axis 0 of operand 2.
fn specified_size(call: Op, spec: &str) -> Option<(Value, usize)> {
    let (operand, axis) = spec.split_once('.')?;
    Some((call.operands().get(operand.parse().ok()?)?, axis.parse().ok()?))
}

fn replace(ed: &mut Editor, call: Op) -> Result {
    let Some(main) = Function::named_by(call, super::entry_function()) else { return Ok(()) };
    let b = Build::before(ed, call);
    let platforms = strings(call, "platforms");
    let cpu = platforms.iter().position(|name| name.eq_ignore_ascii_case("cpu")).unwrap_or(0);
    let mut implied = Vec::from_iter((platforms.len() > 1).then(|| b.int(cpu as i64)));
    for spec in strings(call, "dim_args_spec") {
        let size =
            specified_size(call, spec).ok_or_else(|| call.error("has an invalid dim_args_spec"))?;
        implied.push(b.size(size.0, size.1));
    }
    let implied =
        implied.into_iter().zip(main.inputs()).map(|(value, ty)| b.cast(value, ty.element()));
    let operands: Vec<Value> = implied.chain(call.operands()).collect();

    let all_fit = |values: &[Value], types: &[tfmill_ir::Type]| {
        let fits = |(value, ty): (&Value, &tfmill_ir::Type)| {
            value.ty().element() == ty.element()
                && shapes_compatible(value.ty().shape(), ty.shape())
        };
        values.len() == types.len() && values.iter().zip(types).all(fits)
    };
    if !all_fit(&operands, main.inputs()) || !all_fit(&call.results().to_vec(), main.outputs()) {
        return Err(
            call.bare_error("its module has effects, or takes or gives other types than the op")
        );
    }
    b.replace_with(call, b.op(tf::PartitionedCall, &operands).attr(sym!("f"), main.symbol()));
    Ok(())
}
