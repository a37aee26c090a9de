//! Calls, branches, loops, and the ops that only pass something on.

use std::mem::take;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, Op, Tensor, sym};

use crate::datum::{Content, Data, Datum};
use crate::fault::check;
use crate::machine::Machine;
use crate::math::{Math, flag};
use crate::{Fault, Result};

pub fn execute(machine: &mut Machine<'_>, op: Op, x: &mut Data) -> Result<Option<Data>> {
    let function = |name| op.resolve_attr(name);
    Ok(Some(match op.kind() {
        tf::PartitionedCall | tf::StatefulPartitionedCall | tf::LegacyCall => {
            machine.call_symbol(function(sym!("f")), take(x))?
        }
        tf::XlaCallModule => crate::hlo::call_module(machine, op, take(x))?,
        tf::If => {
            let name =
                if is_true(&x.remove(0))? { sym!("then_branch") } else { sym!("else_branch") };
            machine.call_symbol(function(name), take(x))?
        }
        tf::Case => {
            let branches = op.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
            let branch = branches[chosen(&x.remove(0), branches.len())?];
            machine.call_symbol(op.resolve(branch), take(x))?
        }
        tf::While => machine.repeat(
            take(x),
            &|machine, data| machine.call_symbol(function(sym!("cond")), data),
            &|machine, data| machine.call_symbol(function(sym!("body")), data),
        )?,
        tf::IfRegion => machine.run_region(op.region(usize::from(!is_true(&x[0])?)), Vec::new())?,
        tf::CaseRegion => {
            machine.run_region(op.region(chosen(&x[0], op.region_count())?), Vec::new())?
        }
        tf::WhileRegion => machine.repeat(
            take(x),
            &|machine, data| machine.run_region(op.region(0), data),
            &|machine, data| machine.run_region(op.region(1), data),
        )?,
        tf::ToBool => vec![flag(is_true(&x[0])?).into()],

        tf::Identity | tf::IdentityN | tf::Snapshot | tf::StopGradient | tf::PreventGradient => {
            take(x)
        }
        tf::PlaceholderWithDefault | tf::EnsureShape | tf::GuaranteeConst | tf::DeepCopy => take(x),
        tf::NoOp | tf::Print | tf::PrintV2 | tf::CheckNumerics => take(x),
        // Passes cast lists and handles to sharpen their types.
        tf::Cast if x[0].tensor().is_err() => take(x),
        tf::Placeholder => return Err("this placeholder is not among the inputs".into()),
        tf::Assert if is_true(&x[0])? => Vec::new(),
        tf::Assert => {
            let parts: Vec<String> = x[1..].iter().flat_map(Datum::tensor).map(describe).collect();
            return Err(Fault::new(format!("an assertion failed: {}", parts.join(" "))));
        }

        tf::OptionalNone => vec![Content::Optional(None).into()],
        tf::OptionalFromValue => vec![Content::Optional(Some(take(x).into())).into()],
        tf::OptionalHasValue => {
            vec![flag(matches!(x[0].content, Content::Optional(Some(_)))).into()]
        }
        tf::OptionalGetValue => match &x[0].content {
            Content::Optional(Some(data)) => data.to_vec(),
            _ => return Err("the optional has no value".into()),
        },
        _ => return Ok(None),
    }))
}

/// A scalar is true unless it is zero or the empty string, and any other tensor unless it is empty.
pub fn is_true(condition: &Datum) -> Result<bool> {
    let x = condition.tensor()?;
    Ok(match x.dtype() {
        DType::Bool if x.len() == 1 => x.int()? != 0,
        _ if x.rank() > 0 => !x.is_empty(),
        DType::String => !x.element(0).is_empty(),
        _ => x.float()? != 0.0,
    })
}

/// An index out of range takes the last branch.
pub fn chosen(index: &Datum, count: usize) -> Result<usize> {
    check!(count > 0, "there are no branches");
    Ok(usize::try_from(index.tensor()?.int()?).unwrap_or(count).min(count - 1))
}

fn describe(x: &Tensor) -> String {
    let element = |index| match x.float_at(index) {
        Some(number) => number.to_string(),
        None => String::from_utf8_lossy(x.element(index)).into_owned(),
    };
    Vec::from_iter((0..x.len().min(3)).map(element)).join(" ")
}
