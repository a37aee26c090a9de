//! The ops of the `tfl` dialect.

mod decode;
mod formulas;
mod layers;
mod quantized;
mod recurrent;
mod sparse;

use std::rc::Rc;

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DType, Name, Op, Tensor, sym};
use tfmill_semantics::Tensors;

use crate::datum::{Data, Datum, all, one, tensors};
use crate::machine::Machine;
use crate::math::{apply_all, filled};
use crate::shared::random;
use crate::shared::table::Table;
use crate::state::{Resource, ResourceName, State};
use crate::{Fault, Result, storage_of, tf};

pub fn execute(machine: &mut Machine<'_>, op: Op, x: Data) -> Result<Data> {
    let state = &mut *machine.state;
    let text = |name| op.str_attr(name).unwrap_or_default();
    match op.kind() {
        tfl::Const | tfl::QConst => one(machine.constants.of(op)?),
        tfl::SparseConst | tfl::SparseQConst => one(sparse::densify(op)?),
        tfl::NoValue => one(filled(DType::F32, &[0], 0.0)?),
        tfl::Densify => Ok(x),

        tfl::While => machine.repeat(
            x,
            &|machine, data| machine.run_region(op.region(0), data),
            &|machine, data| machine.run_region(op.region(1), data),
        ),
        tfl::If => match op.region(usize::from(!tf::is_true(&x[0])?)) {
            region if region.is_empty() => Ok(Vec::new()),
            region => machine.run_region(region, Vec::new()),
        },
        tfl::CallOnce => {
            let name = Name::new(text(sym!("session_init_function")));
            match op.symbol_table().and_then(|module| module.lookup_symbol(name)) {
                Some(function) if !state.initializers.insert(function) => Ok(Vec::new()),
                function => machine.call_symbol(function, x),
            }
        }

        tfl::VarHandle => one(state.handle(ResourceName::of(op), || Resource::Variable(None))),
        tfl::ReadVariable => one(state.read(&x[0])?.clone()),
        tfl::AssignVariable => state.write(&x[0], x[1].clone()).map(|()| Vec::new()),
        tfl::Hashtable | tfl::HashtableFind | tfl::HashtableImport | tfl::HashtableSize => {
            on_table(state, op, &x)
        }
        tfl::RandomUniform | tfl::RandomStandardNormal => {
            let is_normal = op.is(tfl::RandomStandardNormal);
            one(random::sample(state, is_normal, x[0].tensor()?, DType::F32)?)
        }
        tfl::UnidirectionalSequenceLSTM | tfl::LSTM | tfl::UnidirectionalSequenceRNN => {
            one(recurrent::run(state, op, &tensors(&x)?)?)
        }

        tfl::Custom => {
            Err(Fault::unsupported(format!("the custom op {}", text(sym!("custom_code")))))
        }
        tfl::Opaque => Err(Fault::unsupported(format!("this form of {}", text(sym!("builtin"))))),
        _ if op.operands().chain(op.results()).any(|value| quant::is_quantized(value.ty())) => {
            all(quantized::compute(op, &tensors(&x)?)?)
        }
        _ => all(compute(op, &tensors(&x)?)?),
    }
}

/// The results of an op without effects, on real numbers.
fn compute(op: Op, x: &[Tensor]) -> Result<Tensors> {
    let mut results = if let Some(product) = layers::product(op, x)? {
        Tensors::from_elem(layers::add_bias(op, product, x)?, 1)
    } else if let Some(results) = formulas::compute(op, x)? {
        results
    } else {
        let (prim, operands) = decode::decode(op, x)?;
        apply_all(&prim, &operands)?
    };
    if let Some(first) = results.first_mut() {
        *first = layers::activate(op, first)?;
    }
    Ok(results)
}

fn on_table(state: &mut State, op: Op, x: &[Datum]) -> Result<Data> {
    let dtype = |name| op.type_attr(name).and_then(storage_of).ok_or("the table has no type");
    match op.kind() {
        tfl::Hashtable => {
            let table = Table::new([dtype(sym!("key_dtype"))?, dtype(sym!("value_dtype"))?]);
            let id = op.int_attr(sym!("table_id")).unwrap_or(0).to_string();
            let name = ResourceName::Shared("numbered table", "", id);
            one(state.handle(name, || Resource::Table(Rc::new(table))))
        }
        tfl::HashtableFind => one(state.table(&x[0])?.find(x[1].tensor()?, x[2].tensor()?)?),
        tfl::HashtableSize => one(Tensor::vector(&[state.table(&x[0])?.size() as i64])),
        // The runtime fills a table only once.
        _ if state.table(&x[0])?.size() > 0 => Ok(Vec::new()),
        _ => state.table_mut(&x[0])?.insert(x[1].tensor()?, x[2].tensor()?).map(|()| Vec::new()),
    }
}
