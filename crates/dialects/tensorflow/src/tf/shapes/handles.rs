//! Ops on variables, tensor lists and other handles, whose types say what they hold.

use tfmill_ir::{Attr, Type, smallvec, sym};
use tfmill_semantics::{Facts, Invalid, PartialShape, Result, Shapes, UNKNOWN, dims, require};

use super::node::{Node, known};
use super::{NOT_MINE, ResultTypes};
use crate::{tf, types};

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let held = || node.held(0).and_then(Type::shape);
    let stacked = |count, element: PartialShape| element.map(|x| dims::join(&[&[count], &x]));
    node.each(match node.op.kind() {
        tf::ReadVariableOp => held().and_then(known),
        tf::VariableShape | tf::TensorListElementShape => {
            known(&[held().map_or(UNKNOWN, |shape| shape.len() as i64)])
        }
        tf::ResourceGather => {
            let batch_dims = node.attr(sym!("batch_dims"), Attr::as_int)?;
            held().zip(node.shape(1)).map(|(x, i)| gather(x, i, batch_dims)).transpose()?
        }
        tf::ResourceGatherNd => held().zip(node.shape(1)).and_then(|(variable, indices)| {
            let (&depth, outer) = indices.split_last()?;
            Some(dims::join(&[outer, variable.get(usize::try_from(depth).ok()?..)?]))
        }),
        tf::TensorListGetItem => element_shape(node, 2)?,
        tf::TensorListPopBack => return Ok(smallvec![known(&[]), held().and_then(known)]),
        tf::TensorListStack => {
            let count = node.attr(sym!("num_elements"), Attr::as_int)?;
            stacked(count.max(UNKNOWN), element_shape(node, 1)?)
        }
        tf::TensorListGather => stacked(UNKNOWN, element_shape(node, 2)?)
            .map(|shape| with_first(&shape, node.facts().length(1).unwrap_or(UNKNOWN))),
        tf::TensorListConcatV2 => {
            let joined = element_shape(node, 1)?.map(|shape| with_first(&shape, UNKNOWN));
            return Ok(smallvec![joined, known(&[UNKNOWN])]);
        }
        tf::TensorArrayReadV3 => held().and_then(known),
        tf::TensorArrayGatherV3 => {
            let element = match node.held(0) {
                Some(element) => element.shape(),
                None => node.attr(sym!("element_shape"), types::as_shape)?,
            };
            stacked(node.facts().length(1)?, element.and_then(known))
        }
        tf::LookupTableFindV2 => table_values(node),
        tf::VarHandleOp => None,
        _ => return Err(NOT_MINE),
    })
}

fn with_first(shape: &[i64], size: i64) -> dims::Dims {
    dims::join(&[&[size], shape.get(1..).unwrap_or_default()])
}

fn gather(variable: &[i64], indices: &[i64], batch_dims: i64) -> Result<dims::Dims> {
    let batch = usize::try_from(batch_dims).or(Err(Invalid("`batch_dims` is negative")))?;
    require(batch < variable.len() && batch <= indices.len(), "there are too few axes")?;
    Ok(dims::join(&[&variable[..batch], &indices[batch..], &variable[batch + 1..]]))
}

fn table_values(node: &Node<'_>) -> PartialShape {
    let [key, value] = types::subtypes(node.operand_type(0)?)[..] else { return None };
    let keys = node.shape(1)?;
    Some(dims::join(&[&keys[..keys.len().checked_sub(key.rank()?)?], value.shape()?]))
}

/// The shape that an operand spells for a list's elements. A scalar leaves it open.
fn stated_element_shape(node: &Node<'_>, operand: usize) -> Result<PartialShape> {
    match node.shape(operand) {
        Some([]) => Ok(None),
        _ => node.facts().spelled_shape(operand),
    }
}

/// The shape of the elements of the list that is operand 0, which `operand` also states.
fn element_shape(node: &Node<'_>, operand: usize) -> Result<PartialShape> {
    dims::merge(node.held(0).and_then(Type::shape), stated_element_shape(node, operand)?.as_deref())
}

/// What the handle that is the first result holds.
pub fn held_by_result(node: &Node<'_>) -> Option<ResultTypes> {
    let of_operand = |index| Some(types::subtypes(node.operand_type(index)?));
    let element = |index| node.operand_type(index).map(Type::element);
    let list = |shape_operand, element: Option<Type>| {
        let shape = stated_element_shape(node, shape_operand).ok()?;
        Some(smallvec![Type::shaped(shape.as_deref(), element?)])
    };
    let own_or_unranked = |item| match node.held(0) {
        Some(held) => Some(smallvec![held]),
        None => Some(smallvec![Type::unranked(element(item)?)]),
    };
    match node.op.kind() {
        tf::EmptyTensorList | tf::TensorListReserve => {
            list(0, types::only_subtype(node.op.ty()).map(Type::element))
        }
        tf::TensorListFromTensor | tf::TensorListSplit => list(1, element(0)),
        tf::TensorListScatter | tf::TensorListScatterV2 => list(2, element(0)),
        tf::TensorListPushBack | tf::TensorListScatterIntoExistingList => own_or_unranked(1),
        tf::TensorListSetItem => own_or_unranked(2),
        tf::OptionalFromValue => Some(node.op.operands().types().collect()),
        tf::TensorArrayV3 => {
            let shape = node.attr(sym!("element_shape"), types::as_shape).ok()?;
            let ty = Type::shaped(shape, node.op.type_attr(sym!("dtype"))?);
            let is_shared = node.attr(sym!("identical_element_shapes"), Attr::as_bool).ok()?;
            (is_shared || ty.static_shape().is_some()).then(|| smallvec![ty])
        }
        tf::AddN | tf::TensorListConcatLists => common(node, 0..node.count()),
        tf::Select | tf::SelectV2 => common(node, 1..3),
        tf::EnsureShape
        | tf::Identity
        | tf::Snapshot
        | tf::StopGradient
        | tf::TensorListPopBack
        | tf::TensorListResize => of_operand(0),
        _ => None,
    }
}

/// What these operands hold, if it is the same for all.
fn common(node: &Node<'_>, operands: std::ops::Range<usize>) -> Option<ResultTypes> {
    let mut held = operands.filter_map(|index| node.operand_type(index)).map(types::subtypes);
    held.next().filter(|first| held.all(|other| other == *first))
}
