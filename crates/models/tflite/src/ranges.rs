//! A file keeps the measured range of a float tensor with the tensor, and the IR in an op after it.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite::quantfork::Stats;
use tfmill_ir::{Attr, Dict, Editor, Op, Point, Tensor, Type, Value, sym};

use crate::flatbuffer::Table;
use crate::stored;

/// Replaces a `quantfork.stats` with stored fields of its operand.
pub(crate) fn store(ed: &mut Editor, stats: Op) -> Option<()> {
    let bounds = stats
        .attr(sym!("axisStats"))
        .or(stats.attr(sym!("layerStats")))?
        .as_tensor()?
        .to_floats()?;
    let column =
        |first: usize| Vec::from_iter(bounds.iter().skip(first).step_by(2).map(|&x| x as f32));
    let range =
        (Table::new("QuantizationParameters").with("min", column(0)).with("max", column(1)))
            .with("quantized_dimension", stats.int_attr(sym!("axis")).unwrap_or(0));
    let value = stats.operand(0);
    let fields = |x: Value| stored::of_value(x).and_then(Attr::as_dict).unwrap_or_default();
    let own = fields(value).with(sym!("quantization"), stored::table_attr(&range));
    match value.def() {
        Some(op) => {
            let all = op.results().map(|x| if x == value { own } else { fields(x) });
            ed.set_attr(op, stored::tensors(), Attr::array(all.map(Dict::as_attr)));
        }
        None => {
            let function = Function::new(value.block()?.parent()?)?;
            function.set_arg_attr(ed, value.index(), stored::tensors(), own.as_attr());
        }
    }
    ed.replace_op(stats, [value]);
    Some(())
}

/// The reverse, for a value that is computed. A constant's range is plain from its data.
pub(crate) fn spell_out(ed: &mut Editor, value: Value) -> Option<()> {
    (value.ty().element() == Type::f32() && value.constant().is_none()).then_some(())?;
    let fields = stored::of_value(value)?.as_dict()?.get(sym!("quantization"))?;
    let range = stored::to_table("QuantizationParameters", fields)?;
    let (mins, maxs) = (range.floats("min"), range.floats("max"));
    let whole = [mins.iter().copied().reduce(f32::min)?, maxs.iter().copied().reduce(f32::max)?];
    let mut new = Stats.at(value.loc()).operand(value).result(value.ty());
    if mins.len() > 1 && mins.len() == maxs.len() {
        let bounds = mins.iter().zip(maxs).flat_map(|(&min, &max)| [min, max]).collect();
        new = new.attr(
            sym!("axisStats"),
            Attr::tensor(Tensor::from_vec(&[mins.len() as i64, 2], bounds)),
        );
        new = new.attr(sym!("axis"), range.int("quantized_dimension"));
    }
    let new = new.attr(sym!("layerStats"), Attr::tensor(Tensor::vector(&whole)));
    let stats = new.create(ed.at(Point::after_value(value)));
    ed.replace_uses_if(value, stats.result(0), |operand| operand.user() != stats);
    Some(())
}
