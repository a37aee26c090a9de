//! Changes the types in which an entry function takes and returns its quantized tensors.
//!
//! With `int8`, `quantize(%argument)` becomes `%argument`, and `return dequantize(%x)` becomes `return %x`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::pairs::{self, is_real, levels_behind, only_quantizer};

pub const PASS: Pass =
    Pass::on_functions("tfl-modify-io-nodes", "Changes the types of inputs and outputs.", run)
        .options(&[PassOption::new(
            "test-io-types",
            "float32,float32",
            "Each of float32, int8 or uint8.",
        )]);

/// The same real numbers in the bytes that are wanted.
fn in_bytes(op: Op, ty: Type, is_signed: bool) -> Result<Type> {
    let uniform = Uniform::of(ty).filter(|uniform| uniform.storage.width == 8);
    let mut uniform =
        uniform.ok_or_else(|| op.error("needs inputs and outputs quantized to 8 bits"))?;
    let shift = 128 * (i64::from(uniform.storage.is_signed) - i64::from(is_signed));
    let Storage { min, max, .. } = uniform.storage;
    uniform.storage = Storage { is_signed, min: min + shift, max: max + shift, width: 8 };
    uniform.zero_points.iter_mut().for_each(|zero| *zero += shift);
    Ok(ty.with_element(uniform.to_type()))
}

fn run(cx: &mut PassContext<'_>, op: Op) -> Result {
    let signedness = |name: &String| match name.as_str() {
        "float32" => Some(None),
        "int8" | "uint8" => Some(Some(name == "int8")),
        _ => None,
    };
    let kinds: Vec<_> = cx.list_option("test-io-types").iter().map(signedness).collect();
    let [Some(input), Some(output)] = kinds[..] else {
        return Err(op.bare_error("test-io-types takes two of float32, int8 and uint8"));
    };
    let function = Function::new(op).filter(|function| {
        function.has_attr(sym!("tf.entry_function")) || function.name() == sym!("main")
    });
    let Some(function) = function.filter(|function| function.entry().is_some()) else {
        return Ok(());
    };

    for argument in function.arguments().filter(|&argument| is_real(argument)) {
        if let Some((quantize, is_signed)) = only_quantizer(argument).zip(input) {
            cx.set_type(argument, in_bytes(op, quantize.ty(), is_signed)?);
            if argument.ty() == quantize.ty() {
                cx.replace_op(quantize, [argument]);
            }
        }
    }
    for operand in function.returns().flat_map(Op::operand_uses) {
        let real = operand.value();
        if let Some((mut levels, is_signed)) = levels_behind(real).zip(output) {
            let ty = in_bytes(op, levels.ty(), is_signed)?;
            if ty != levels.ty() {
                levels = pairs::quantize(cx.before(operand.user()), levels, ty.element(), None);
            }
            cx.set_use(operand, levels);
            real.def().filter(|_| real.is_unused()).into_iter().for_each(|unused| cx.erase(unused));
        }
    }
    function.sync_signature(cx);
    Ok(())
}
