//! Control flow, tuples, and the ops that stand for something else.

use std::cell::RefCell;
use std::mem::take;

use tfmill_dialect_hlo::{mhlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, HashMap, Op, OpKind, Tensor, sym, verify};
use tfmill_tensor::Bytes;

use super::{elementwise, number, reductions};
use crate::datum::{Content, Data, Datum, all, one, tensors};
use crate::fault::check;
use crate::machine::Machine;
use crate::math::{Math, flag};
use crate::tf::{chosen, is_true};
use crate::{Fault, Result, storage_of};

pub fn execute(machine: &mut Machine<'_>, op: Op, x: &mut Data) -> Result<Option<Data>> {
    Ok(Some(match stable_kind(op.kind()) {
        hlo::If => machine.run_region(op.region(usize::from(!is_true(&x[0])?)), Vec::new())?,
        hlo::Case => {
            machine.run_region(op.region(chosen(&x[0], op.region_count())?), Vec::new())?
        }
        hlo::While => machine.repeat(
            take(x),
            &|machine, data| machine.run_region(op.region(0), data),
            &|machine, data| machine.run_region(op.region(1), data),
        )?,
        hlo::Composite => machine.call_symbol(op.resolve_attr(sym!("decomposition")), take(x))?,
        hlo::CustomCall => custom_call(op, take(x))?,
        hlo::OptimizationBarrier | mhlo::Copy => take(x),
        hlo::AfterAll | hlo::CreateToken => one(flag(true))?,
        hlo::Tuple => one(Content::Tuple(take(x).into()))?,
        hlo::GetTupleElement => match &x[0].content {
            Content::Tuple(items) => {
                let item = items.get(number(op, "index") as usize);
                one(item.ok_or("the tuple has no such item")?.clone())?
            }
            _ => return Err("the operand is not a tuple".into()),
        },
        _ => return Ok(None),
    }))
}

fn custom_call(op: Op, x: Data) -> Result<Data> {
    let name = op.str_attr(sym!("call_target_name")).unwrap_or_default();
    let option = |name| op.attr(sym!("mhlo.attributes")).and_then(Attr::as_dict)?.get(name);
    let unknown = || Fault::unsupported(format_args!("the custom call `{name}`"));
    match (name, &tensors(&x)?[..]) {
        ("Sharding" | "LayoutConstraint", _) => Ok(x),
        ("shape_assertion", [holds, ..]) => {
            let message = op.str_attr(sym!("error_message")).unwrap_or_default();
            check!(holds.int()? != 0, "the inputs do not have the shapes that it needs: {message}");
            Ok(Vec::new())
        }
        ("mhlo.topk", [x]) if option(sym!("largest")).is_none_or(|is| is.as_int() == Some(1)) => {
            let count = option(sym!("k")).and_then(Attr::as_int).ok_or_else(unknown)?;
            all(reductions::largest(x, count)?)
        }
        ("stablehlo.dynamic_top_k", [x, count]) => all(reductions::largest(x, count.int()?)?),
        (_, [x]) => {
            let function = name.strip_prefix("mhlo.").or(name.strip_prefix("chlo."));
            let kind = function.and_then(|name| OpKind::listed(&format!("chlo.{name}")));
            one(x.map(kind.and_then(elementwise::function).ok_or_else(unknown)?)?)
        }
        _ => Err(unknown()),
    }
}

/// The main function of each `tf.XlaCallModule` that has run.
#[derive(Default)]
pub struct Artifacts(RefCell<HashMap<Op, Function>>);

impl Artifacts {
    fn main_of(&self, call: Op) -> Result<Function> {
        let opened = Function::named_by(call, sym!("_entry_function"));
        if let Some(main) = opened.or_else(|| self.0.borrow().get(&call).copied()) {
            return Ok(main);
        }
        let bytes = call.attr(sym!("module")).and_then(Attr::as_bytes).unwrap_or_default();
        let loaded = tfmill_dialect_vhlo::read(&Bytes::from_static(bytes)).map_err(Fault::new)?;
        if let Some(problem) = verify(loaded.module).first() {
            return Err(Fault::new(format!("its module is invalid: {}", problem.message)));
        }
        let main = loaded.module.lookup_symbol(sym!("main")).and_then(Function::new);
        let main = main.ok_or("its module has no `main`")?;
        self.0.borrow_mut().insert(call, main);
        Ok(main)
    }
}

/// Runs a `tf.XlaCallModule` as on the CPU. Its function first takes the platform and some sizes.
pub fn call_module(machine: &mut Machine<'_>, call: Op, operands: Data) -> Result<Data> {
    let main = machine.artifacts.main_of(call)?;
    let strings = |name| {
        let items = call.attr(name).and_then(Attr::as_array).unwrap_or_default();
        Vec::from_iter(items.iter().filter_map(|item| item.as_str()))
    };
    let platforms = strings(sym!("platforms"));
    let cpu = platforms.iter().position(|name| name.eq_ignore_ascii_case("cpu")).unwrap_or(0);
    let mut implied = Vec::from_iter((platforms.len() > 1).then_some(cpu as i64));
    for spec in strings(sym!("dim_args_spec")) {
        let place = spec.split_once('.').and_then(|(operand, axis)| {
            Some((operands.get(operand.parse::<usize>().ok()?)?, axis.parse().ok()?))
        });
        let (operand, axis) = place.ok_or("its dim_args_spec is invalid")?;
        implied.push(operand.tensor()?.size(axis)?);
    }
    let argument = |(number, &ty)| {
        let dtype = storage_of(ty).ok_or("its function takes other types")?;
        Tensor::scalar::<i64>(number).cast(dtype).map(Datum::from)
    };
    let implied: Data =
        implied.into_iter().zip(main.inputs()).map(argument).collect::<Result<_>>()?;
    machine.call(main, [implied, operands].concat())
}
