//! Tensor lists, and TensorFlow 1's tensor arrays.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Op, Tensor, sym};
use tfmill_semantics::{Dims, PartialShape};

use super::result_dtype;
use crate::Result;
use crate::datum::{Data, Datum};
use crate::machine::Machine;
use crate::math::{Math, concat, count};
use crate::shared::list::List;
use crate::state::{Resource, State};

pub fn execute(machine: &mut Machine<'_>, op: Op, x: &mut Data) -> Result<Option<Data>> {
    match op.name() {
        name if name.starts_with("tf.TensorArray") => on_array(machine.state, op, x),
        name if name.contains("TensorList") => on_list(op, x),
        _ => Ok(None),
    }
}

/// A scalar stands for an unknown rank.
fn shape(spelled: &Datum) -> Result<PartialShape> {
    let spelled = spelled.tensor()?;
    Ok(Some(Dims::from_vec(spelled.ints()?)).filter(|_| spelled.rank() > 0))
}

fn length(list: &List) -> Datum {
    Tensor::scalar(list.items.len() as i32).into()
}

/// The items joined along their first axis, and the size of each along it.
fn joined(op: Op, list: &List, shape: &PartialShape) -> Result<Data> {
    let dtype = result_dtype(op, 0)?;
    let items = list.indices().into_iter().map(|index| list.get(index, dtype, shape));
    let items: Vec<Tensor> = items.collect::<Result<_>>()?;
    let sizes: Vec<i64> = items.iter().map(|item| item.size(0)).collect::<Result<_>>()?;
    Ok(vec![concat(items, 0)?.into(), Tensor::vector(&sizes).into()])
}

fn on_list(op: Op, x: &mut Data) -> Result<Option<Data>> {
    let int = |datum: &Datum| datum.tensor()?.int();
    let dtype = |index| result_dtype(op, index);
    let result: Datum = match op.kind() {
        tf::EmptyTensorList => List::new(0, shape(&x[0])?)?.into(),
        tf::TensorListReserve => List::new(int(&x[1])?, shape(&x[0])?)?.into(),
        tf::TensorListFromTensor => {
            let mut list = List::new(x[0].tensor()?.size(0)?, shape(&x[1])?)?;
            list.scatter(&list.indices(), x[0].tensor()?)?;
            list.into()
        }
        tf::TensorListScatter | tf::TensorListScatterV2 => {
            let length = x.get(3).map_or(Ok(0), int)?.max(0);
            let mut list = List { grows: true, ..List::new(length, shape(&x[2])?)? };
            list.scatter(&x[1].tensor()?.ints()?, x[0].tensor()?)?;
            list.into()
        }
        tf::TensorListLength => length(x[0].list()?),
        tf::TensorListElementShape => match &x[0].list()?.item_shape {
            Some(shape) => Tensor::vector(shape).cast(dtype(0)?)?.into(),
            None => Tensor::scalar(-1).cast(dtype(0)?)?.into(),
        },
        tf::TensorListGetItem => x[0].list()?.get(int(&x[1])?, dtype(0)?, &shape(&x[2])?)?.into(),
        tf::TensorListGather => {
            x[0].list()?.gather(&x[1].tensor()?.ints()?, dtype(0)?, &shape(&x[2])?)?.into()
        }
        tf::TensorListStack => {
            let list = x[0].list()?;
            list.gather(&list.indices(), dtype(0)?, &shape(&x[1])?)?.into()
        }
        tf::TensorListConcat | tf::TensorListConcatV2 => {
            return joined(op, x[0].list()?, &None).map(Some);
        }
        tf::TensorListPopBack => {
            let mut list = x.remove(0).into_list()?;
            let last = list.get(list.items.len() as i64 - 1, dtype(1)?, &shape(&x[0])?)?;
            list.items.pop();
            return Ok(Some(vec![list.into(), last.into()]));
        }
        tf::TensorListSetItem
        | tf::TensorListPushBack
        | tf::TensorListResize
        | tf::TensorListScatterIntoExistingList => changed(op, x.remove(0).into_list()?, x)?.into(),
        _ => return Ok(None),
    };
    Ok(Some(vec![result]))
}

/// `x` are the operands after the list.
fn changed(op: Op, mut list: List, x: &[Datum]) -> Result<List> {
    let first = x[0].tensor()?;
    list.grows = !op.is(tf::TensorListSetItem) || op.flag(sym!("resize_if_index_out_of_bounds"));
    match op.kind() {
        tf::TensorListSetItem => list.set(first.int()?, x[1].tensor()?.clone())?,
        tf::TensorListPushBack => list.items.push(Some(first.clone())),
        tf::TensorListResize => list.items.resize(count(first.int()?)?, None),
        _ => list.scatter(&x[1].tensor()?.ints()?, first)?,
    }
    Ok(list)
}

fn on_array(state: &mut State, op: Op, x: &[Datum]) -> Result<Option<Data>> {
    let stated = op.attr(sym!("element_shape")).and_then(types::as_shape).flatten();
    let stated = stated.map(Dims::from_slice);
    // The flow only orders the ops.
    let flow = Datum::from(Tensor::scalar(0f32));
    if op.is(tf::TensorArrayV3) {
        let list = List::new(x[0].tensor()?.int()?, stated)?;
        let list = List { grows: op.flag(sym!("dynamic_size")), ..list };
        return Ok(Some(vec![state.add(Resource::Array(list)), flow]));
    }
    let (list, dtype) = (state.array(&x[0]), || result_dtype(op, 0));
    let indices = || x[1].tensor()?.ints();
    Ok(Some(match op.kind() {
        tf::TensorArraySizeV3 => vec![length(list?)],
        tf::TensorArrayReadV3 => vec![list?.get(x[1].tensor()?.int()?, dtype()?, &None)?.into()],
        tf::TensorArrayGatherV3 => vec![list?.gather(&indices()?, dtype()?, &stated)?.into()],
        tf::TensorArrayConcatV3 => joined(op, list?, &None)?,
        tf::TensorArrayWriteV3 => {
            list?.set(x[1].tensor()?.int()?, x[2].tensor()?.clone())?;
            vec![flow]
        }
        tf::TensorArrayScatterV3 => {
            list?.scatter(&indices()?, x[2].tensor()?)?;
            vec![flow]
        }
        tf::TensorArrayCloseV3 => Vec::new(),
        _ => return Ok(None),
    }))
}
