//! Makes a variable hold integers, with the parameters that its readers or writers already use.
//!
//! ```text
//! quantize(read_variable(%v))  =>  quantize(dequantize(read_variable(%v)))
//! assign_variable(%v, dequantize(%x))  =>  assign_variable(%v, %x)
//! ```

use std::collections::BTreeMap;

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::pairs::{self, is_real, levels_behind};

pub const PASS: Pass =
    Pass::on_module("tfl-quantize-variables", "Stores variables as integers.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut variables: BTreeMap<_, Vec<Op>> = BTreeMap::new();
    for handle in module.walk().filter(|op| op.is(tfl::VarHandle)) {
        let name = [sym!("container"), sym!("shared_name")].map(|name| handle.str_attr(name));
        variables.entry(name).or_default().push(handle);
    }
    variables.into_values().for_each(|handles| _ = quantize_variable(cx, &handles));
    Ok(())
}

fn quantize_variable(ed: &mut Editor, handles: &[Op]) -> Option<()> {
    let accesses: Vec<Op> = handles.iter().flat_map(|handle| handle.users()).collect();
    // A handle that is passed on may be read as real numbers elsewhere.
    let is_plain = |access: &Op| match access.kind() {
        tfl::ReadVariable => is_real(access.result(0)),
        kind => kind == tfl::AssignVariable && is_real(access.operand(1)),
    };
    accesses.iter().all(is_plain).then_some(())?;
    let (reads, writes): (Vec<Op>, Vec<Op>) =
        accesses.iter().partition(|op| op.is(tfl::ReadVariable));
    let read_as = reads
        .iter()
        .flat_map(|read| read.users())
        .filter(|user| user.is(tfl::Quantize))
        .map(Op::ty);
    let written_as = writes.iter().filter_map(|write| Some(levels_behind(write.operand(1))?.ty()));
    let ty = read_as
        .chain(written_as)
        .find(|&ty| Uniform::of(ty).is_some_and(|uniform| uniform.axis.is_none()))?;

    for handle in handles {
        ed.set_type(handle.result(0), Type::unranked(types::resource(&[ty])));
    }
    for read in reads {
        let levels = read.result(0);
        ed.set_type(levels, read.ty().with_element(ty.element()));
        let real = pairs::dequantize(ed.after(read), levels);
        ed.replace_uses_if(levels, real, |operand| Some(operand.user()) != real.def());
    }
    for write in writes {
        let real = write.operand(1);
        let mut value = levels_behind(real).unwrap_or(real);
        if value.ty().element() != ty.element() {
            value = pairs::quantize(ed.before(write), value, ty.element(), None);
        }
        ed.set_operand(write, 1, value);
        real.def().filter(|_| real.is_unused()).into_iter().for_each(|unused| ed.erase(unused));
    }
    Some(())
}
