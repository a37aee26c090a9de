//! The attributes through which the quantizing passes are steered, and report.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite::quantization::Range;
use tfmill_ir::{Attr, Editor, Name, Op, Value, sym};

/// On an op, it keeps that op and its weights as they are.
pub fn keep_float() -> Name {
    sym!("mill.keep_float")
}

/// On a lookup of scales, which are not weights to be rounded.
pub(super) fn keep_exact() -> Name {
    sym!("mill.keep_exact")
}

/// On an op that could have been quantized and was not, it says why.
pub fn why_float() -> Name {
    sym!("mill.why_float")
}

/// `[min, max]` on an argument. On an op, a list of those, with `[]` for a result without one.
fn range() -> Name {
    sym!("mill.range")
}

pub fn range_of(value: Value) -> Option<Range> {
    let bounds = match value.def() {
        Some(op) => *op.attr(range())?.as_array()?.get(value.index())?,
        None => Function::new(value.block()?.parent()?)?.arg_attr(value.index(), range())?,
    };
    let &[min, max] = bounds.as_array()? else { return None };
    Some(Range { min: min.as_float()?, max: max.as_float()? })
}

pub fn set_ranges(ed: &mut Editor, module: Op, seen: impl Fn(Value) -> Option<Range>) {
    let bounds = |value| Attr::array(seen(value).into_iter().flat_map(|x| [x.min, x.max]));
    for op in module.walk() {
        if op.results().any(|result| seen(result).is_some()) {
            ed.set_attr(op, range(), Attr::array(op.results().map(bounds)));
        }
    }
    for function in Function::all_in(module) {
        let attrs = function.all_arg_attrs().into_iter().zip(function.arguments());
        let attrs: Vec<_> =
            attrs.map(|(attrs, value)| attrs.with(range(), bounds(value))).collect();
        function.set_all_arg_attrs(ed, &attrs);
    }
}

pub(super) fn drop_ranges(ed: &mut Editor, module: Op) {
    module.walk().for_each(|op| _ = ed.remove_attr(op, range()));
    Function::all_in(module).for_each(|f| f.retain_signature_attrs(ed, |name, _| name != range()));
}

pub fn drop_all(ed: &mut Editor, module: Op) {
    for op in module.walk() {
        ed.set_attrs(op, op.attrs().filtered(|name, _| !name.starts_with("mill.")));
    }
}

pub(super) fn explain(ed: &mut Editor, op: Op, reason: &str) {
    ed.set_attr(op, why_float(), reason);
}
