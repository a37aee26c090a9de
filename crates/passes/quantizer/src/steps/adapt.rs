//! Changes the types of one op, but not those of its neighbours.

use tfmill_ir::{Editor, Op, Type, Value};

/// Gives the op these types, with a conversion wherever its neighbours have others.
pub fn adapt(
    ed: &mut Editor,
    op: Op,
    inputs: &[Type],
    outputs: &[Type],
    convert: impl Fn(&mut Editor, Value, Type) -> Value,
) {
    for (operand, &ty) in op.operand_uses().zip(inputs).filter(|(x, ty)| x.value().ty() != **ty) {
        let converted = convert(ed.before(op), operand.value(), ty);
        ed.set_use(operand, converted);
    }
    ed.after(op);
    for (result, &ty) in op.results().zip(outputs).filter(|(x, ty)| x.ty() != **ty) {
        let converted = convert(ed, result, result.ty());
        ed.replace_uses_if(result, converted, |operand| Some(operand.user()) != converted.def());
        ed.set_type(result, ty);
    }
}
