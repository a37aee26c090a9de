//! The `Xla*` ops, whose windows and dimension numbers are XLA's.

use tfmill_ir::{Attr, Op, ensure, smallvec, sym};
use tfmill_semantics::{
    Dims, Equation, Facts, Invalid, Padding, PartialShape, Prim, Result, Shapes, UNKNOWN, Window,
    dims, infer, require,
};

use super::node::{Constants, Node};
use super::primitives::merged;
use super::{MISSING_ATTRIBUTE, NOT_MINE};
use crate::tf;

const NOT_CONSTANT: Invalid = Invalid("a window is not constant");
const MISMATCH: Invalid = Invalid("the dimension numbers do not fit the operands");

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    node.each(match node.op.kind() {
        tf::XlaConvV2 => Some(convolution(node)?),
        tf::XlaGather => Some(gather(node)?),
        tf::XlaReduceWindow => Some(reduce_window(node)?),
        tf::XlaSelectAndScatter => node.facts().partial_shape(0),
        tf::XlaSetDynamicDimensionSize => with_dynamic_size(node)?,
        tf::XlaDynamicSlice => node.facts().spelled_shape(2)?,
        tf::XlaDot | tf::XlaDotV2 => Some(dot(node)?),
        tf::XlaPad => Some(pad(node)?),
        tf::XlaEinsum => {
            let equation = Equation::parse(node.attr(sym!("equation"), Attr::as_str)?)?;
            return infer(&Prim::Einsum(equation.into()), node);
        }
        tf::XlaBroadcastHelper => return aligned(node),
        tf::XlaReduce => reduced(node)?.map(|shape| dims::unknown(shape.len())),
        tf::XlaVariadicReduceV2 => reduced(node)?,
        tf::XlaOptimizationBarrier | tf::XlaVariadicSort => {
            return Ok((0..node.op.result_count())
                .map(|i| node.facts().partial_shape(i))
                .collect());
        }
        _ => return Err(NOT_MINE),
    })
}

/// The attribute `dimension_numbers`: a serialized message whose fields are all integers.
struct DimensionNumbers(Vec<(u32, i64)>);

impl DimensionNumbers {
    fn of(node: &Node<'_>) -> Result<Self> {
        let bytes = node.attr(sym!("dimension_numbers"), Attr::as_bytes)?;
        integer_fields(bytes).map(Self).ok_or(MISSING_ATTRIBUTE)
    }

    fn all(&self, field: u32) -> Vec<usize> {
        self.0.iter().filter(|entry| entry.0 == field).map(|entry| entry.1 as usize).collect()
    }

    fn one(&self, field: u32) -> usize {
        self.all(field).pop().unwrap_or(0)
    }
}

/// The field numbers and values of a serialized message that holds only integers.
pub fn integer_fields(mut bytes: &[u8]) -> Option<Vec<(u32, i64)>> {
    const PACKED: i64 = 2;
    fn varint(bytes: &mut &[u8]) -> Option<i64> {
        let digits = bytes.split_off(..=bytes.iter().take(10).position(|byte| *byte < 0x80)?)?;
        Some(digits.iter().rev().fold(0, |value, byte| value << 7 | i64::from(byte & 0x7f)))
    }
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let (key, value) = (varint(&mut bytes)?, varint(&mut bytes)?);
        let field = (key >> 3) as u32;
        if key & 7 != PACKED {
            fields.push((field, value));
            continue;
        }
        let mut packed = bytes.split_off(..value as usize)?;
        while !packed.is_empty() {
            fields.push((field, varint(&mut packed)?));
        }
    }
    Some(fields)
}

/// Field numbers of `ConvolutionDimensionNumbers`.
mod conv {
    pub const KERNEL_INPUT_FEATURE: u32 = 3;
    pub const KERNEL_OUTPUT_FEATURE: u32 = 4;
    pub const KERNEL_SPATIAL: u32 = 6;
    pub const INPUT_BATCH: u32 = 7;
    pub const INPUT_FEATURE: u32 = 8;
    pub const OUTPUT_BATCH: u32 = 9;
    pub const OUTPUT_FEATURE: u32 = 10;
    pub const INPUT_SPATIAL: u32 = 11;
    pub const OUTPUT_SPATIAL: u32 = 12;
}

fn size_at(shape: &[i64], axis: usize) -> Result<i64> {
    shape.get(axis).copied().ok_or(MISMATCH)
}

/// The operands that hold a window's strides, paddings, base dilations and own dilations.
type WindowOperands = [usize; 4];

fn slide(node: &Node<'_>, input: &[i64], sizes: &[i64], operands: WindowOperands) -> Result<Dims> {
    let [strides, paddings, spreads, dilations] =
        operands.map(|operand| node.facts().ints(operand).ok_or(NOT_CONSTANT));
    let (strides, paddings, spreads, dilations) = (strides?, paddings?, spreads?, dilations?);
    let lengths = [sizes.len(), strides.len(), paddings.len() / 2, spreads.len(), dilations.len()];
    require(lengths == [input.len(); 5], "the parts of a window have different ranks")?;
    let positions = |axis: usize| {
        require(spreads[axis] > 0, "a dilation is not positive")?;
        let spread = match input[axis] {
            size @ (0 | UNKNOWN) => size,
            size => dims::add(dims::multiply(size - 1, spreads[axis])?, 1)?,
        };
        let padding = Padding::Explicit(paddings[2 * axis], paddings[2 * axis + 1]);
        Window { size: sizes[axis], stride: strides[axis], dilation: dilations[axis], padding }
            .positions(spread)
    };
    (0..input.len()).map(positions).collect()
}

fn reduce_window(node: &Node<'_>) -> Result<Dims> {
    let input = node.shape(0).ok_or(MISMATCH)?;
    slide(node, input, &node.facts().ints(2).ok_or(NOT_CONSTANT)?, [3, 6, 4, 5])
}

fn static_operands(node: &Node<'_>) -> Option<(&'static [i64], &'static [i64])> {
    node.operand_type(0)?.static_shape().zip(node.operand_type(1)?.static_shape())
}

fn convolution(node: &Node<'_>) -> Result<Dims> {
    check_groups(node).or(Err(MISMATCH))?;
    let (input, kernel) = static_operands(node).ok_or(MISMATCH)?;
    let numbers = DimensionNumbers::of(node)?;
    let pick = |shape, field| -> Result<Dims> {
        numbers.all(field).into_iter().map(|axis| size_at(shape, axis)).collect()
    };
    let (space, window) = (pick(input, conv::INPUT_SPATIAL)?, pick(kernel, conv::KERNEL_SPATIAL)?);
    let groups = node.op.int_attr(sym!("batch_group_count")).unwrap_or(1);
    let batch = dims::divide(size_at(input, numbers.one(conv::INPUT_BATCH))?, groups)?;
    let features = size_at(kernel, numbers.one(conv::KERNEL_OUTPUT_FEATURE))?;

    let mut shape = dims::unknown(input.len());
    let spatial = numbers.all(conv::OUTPUT_SPATIAL).into_iter();
    let others = [(conv::OUTPUT_BATCH, batch), (conv::OUTPUT_FEATURE, features)];
    let others = others.map(|(field, size)| (numbers.one(field), size));
    for (axis, size) in spatial.zip(slide(node, &space, &window, [2, 3, 4, 5])?).chain(others) {
        *shape.get_mut(axis).ok_or(MISMATCH)? = size;
    }
    Ok(shape)
}

/// Checks a `tf.XlaConvV2` as far as can be done only once its shapes and constants are known.
pub fn check_convolution(op: Op, constants: &dyn Constants) -> tfmill_ir::Result {
    check_groups(&Node::new(op, constants))
}

fn check_groups(node: &Node<'_>) -> tfmill_ir::Result {
    let op = node.op;
    let batches = op.int_attr(sym!("batch_group_count")).unwrap_or(1);
    let (Some((input, kernel)), Some(groups)) = (static_operands(node), node.facts().int(6)) else {
        return Ok(());
    };
    ensure!(op, groups > 0, "feature_group_count must be a positive number, got {groups}");
    ensure!(op, batches > 0, "batch_group_count must be a positive number, got {batches}");
    ensure!(
        op,
        batches == 1 || groups == 1,
        "both batch_group_count {batches}and feature_group_count {groups} cannot be greater than 1"
    );
    for (name, rank) in [("input", input.len()), ("kernel", kernel.len())] {
        ensure!(
            op,
            rank > 2,
            "{name} tensor argument is {rank} which is invalid, since {name} tensor argument \
             must has a rank greater than 2.\n"
        );
    }
    ensure!(
        op,
        input.len() == kernel.len(),
        "both input tensor and kernel tensor must have same number of dimensions.\n"
    );
    let Ok(numbers) = DimensionNumbers::of(node) else { return Ok(()) };
    let (Some(&features), Some(&taken), Some(&made)) = (
        input.get(numbers.one(conv::INPUT_FEATURE)),
        kernel.get(numbers.one(conv::KERNEL_INPUT_FEATURE)),
        kernel.get(numbers.one(conv::KERNEL_OUTPUT_FEATURE)),
    ) else {
        return Ok(());
    };
    ensure!(
        op,
        taken.checked_mul(groups) == Some(features),
        "Expected the size of kernel_input_features (value {taken}) in rhs times \
         feature_group_count (value {groups}) in lhs should equal the size of the z dimension \
         (value {features}) in lhs.\n"
    );
    ensure!(
        op,
        made % batches == 0,
        "Expected output feature dimension size (value {made}) to be a multiple of batch group \
         count {batches}"
    );
    ensure!(
        op,
        made % groups == 0,
        "Expected output feature dimension (value {made}) to be divisible by \
         feature_group_count (value {groups}).\n"
    );
    Ok(())
}

fn gather(node: &Node<'_>) -> Result<Dims> {
    const OFFSET_DIMS: u32 = 1;
    const COLLAPSED_SLICE_DIMS: u32 = 2;
    const INDEX_VECTOR_DIM: u32 = 4;
    const OPERAND_BATCHING_DIMS: u32 = 5;
    let numbers = DimensionNumbers::of(node)?;
    let indices = node.shape(1).ok_or(MISMATCH)?;
    let slice = node.facts().ints(2).ok_or(NOT_CONSTANT)?;
    require(slice.iter().all(|&size| size >= 0), "a size is negative")?;
    let dropped = [numbers.all(COLLAPSED_SLICE_DIMS), numbers.all(OPERAND_BATCHING_DIMS)].concat();
    let mut offsets = without(&slice, &dropped).into_iter();
    let mut batch = without(indices, &[numbers.one(INDEX_VECTOR_DIM)]).into_iter();
    let (rank, offset_axes) = (offsets.len() + batch.len(), numbers.all(OFFSET_DIMS));
    let size = |axis| if offset_axes.contains(&axis) { offsets.next() } else { batch.next() };
    (0..rank).map(size).collect::<Option<_>>().ok_or(MISMATCH)
}

fn with_dynamic_size(node: &Node<'_>) -> Result<PartialShape> {
    let Some(mut shape) = node.facts().partial_shape(0) else { return Ok(None) };
    match node.facts().int(1) {
        Some(axis) => *shape.get_mut(axis as usize).ok_or(MISMATCH)? = UNKNOWN,
        None => shape.fill(UNKNOWN),
    }
    Ok(Some(shape))
}

fn without(sizes: &[i64], dropped: &[usize]) -> Dims {
    (0..sizes.len()).filter(|axis| !dropped.contains(axis)).map(|axis| sizes[axis]).collect()
}

/// The shape that the inputs share, without the axes that are reduced.
fn reduced(node: &Node<'_>) -> Result<PartialShape> {
    let Some(shape) = merged(node, 0..node.op.result_count())? else { return Ok(None) };
    let axes = node.attr(sym!("dimensions_to_reduce"), Attr::as_ints)?.into_iter();
    let axes = axes.map(|axis| dims::axis(axis, shape.len())).collect::<Result<Vec<_>>>()?;
    Ok(Some(without(&shape, &axes)))
}

fn dot(node: &Node<'_>) -> Result<Dims> {
    let numbers = DimensionNumbers::of(node)?;
    let [lhs_summed, rhs_summed, lhs_batch, rhs_batch] = [1, 2, 3, 4].map(|n| numbers.all(n));
    let (lhs, rhs) = node.shape(0).zip(node.shape(1)).ok_or(MISMATCH)?;
    let size = |(&a, &b)| dims::merge_size(size_at(lhs, a)?, size_at(rhs, b)?);
    let batch: Dims = lhs_batch.iter().zip(&rhs_batch).map(size).collect::<Result<_>>()?;
    let rows = without(lhs, &[lhs_batch, lhs_summed].concat());
    Ok(dims::join(&[&batch, &rows, &without(rhs, &[rhs_batch, rhs_summed].concat())]))
}

fn pad(node: &Node<'_>) -> Result<Dims> {
    let input = node.shape(0).ok_or(MISMATCH)?;
    let [low, high, interior] = [2, 3, 4].map(|operand| node.facts().ints(operand));
    let padded = |(axis, &size): (usize, &i64)| {
        let at = |all: &Option<Dims>| all.as_ref()?.get(axis).copied().filter(|_| size != UNKNOWN);
        let gaps = (size - 1).max(0).checked_mul(at(&interior)?)?;
        [at(&low)?, at(&high)?, gaps].into_iter().try_fold(size, i64::checked_add)
    };
    let sizes = input.iter().enumerate().map(padded);
    Ok(sizes.map(|size| size.filter(|&size| size >= 0).unwrap_or(UNKNOWN)).collect())
}

/// Both operands, with the one of lower rank spread over the axes that the third names.
fn aligned(node: &Node<'_>) -> Result<Shapes> {
    let (lhs, rhs) = node.shape(0).zip(node.shape(1)).ok_or(MISMATCH)?;
    let axes = node.facts().ints(2).ok_or(NOT_CONSTANT)?;
    let rank = lhs.len().max(rhs.len());
    let spread = |shape: &[i64]| {
        if shape.len() == rank || axes.is_empty() {
            return Ok(Some(Dims::from_slice(shape)));
        }
        require(axes.len() == shape.len(), "there is not one entry for each axis")?;
        let mut wide = Dims::from_elem(1, rank);
        for (&axis, &size) in axes.iter().zip(shape) {
            wide[dims::axis(axis, rank)?] = size;
        }
        Ok(Some(wide))
    };
    Ok(smallvec![spread(lhs)?, spread(rhs)?])
}
