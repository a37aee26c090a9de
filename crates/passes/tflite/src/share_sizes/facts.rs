//! Follows sizes forward through a block, into shapes and into the integers computed from them.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashMap, Op, Type, Value, sym};
use tfmill_semantics::dims;

use super::symbols::{Size, Symbols};

/// `None` for an entry that cannot be told.
pub type Sizes = Vec<Option<Size>>;

const MAX_ELEMENTS: usize = 16;

#[derive(Default)]
pub struct Facts {
    pub symbols: Symbols,
    shapes: HashMap<Value, Vec<Size>>,
    elements: HashMap<Value, Sizes>,
}

impl Facts {
    pub fn shape(&mut self, value: Value) -> Option<Vec<Size>> {
        if !self.shapes.contains_key(&value) {
            self.settle(value, &[])?;
        }
        self.shapes.get(&value).cloned()
    }

    /// Those of an integer scalar or a short vector.
    pub fn elements(&self, value: Value) -> Option<Sizes> {
        let ty = value.ty();
        let is_index = ty.element() == Type::i32() || ty.element() == Type::i64();
        let count = ty.element_count().filter(|&count| count <= MAX_ELEMENTS)?;
        (is_index && ty.rank()? <= 1).then_some(())?;
        let constant =
            || Some(value.constant_ints()?.into_iter().map(Size::known).map(Some).collect());
        self.elements.get(&value).cloned().or_else(constant).or(Some(vec![None; count]))
    }

    pub fn learn(&mut self, op: Op) {
        let shape = self.shape_of_results(op).unwrap_or_default();
        for result in op.results() {
            let is_alike = result.index() == 0 || matches!(op.kind(), tf::Split | tf::SplitV);
            self.settle(result, if is_alike { &shape } else { &[] });
        }
        let Some(unknown) = op.results().next().and_then(|result| self.elements(result)) else {
            return;
        };
        if let Some(elements) = self.elements_of_result(op).filter(|all| all.len() == unknown.len())
        {
            self.elements.insert(op.result(0), elements);
        }
    }

    fn settle(&mut self, value: Value, found: &[Option<Size>]) -> Option<()> {
        let rank = value.ty().rank()?;
        let size = |axis: usize| {
            let fresh = self.symbols.fresh(value, axis);
            let found = found.get(axis).cloned().flatten().filter(|_| found.len() == rank);
            found
                .filter(|size| !size.may_be_negative() && fresh.as_known().is_none())
                .unwrap_or(fresh)
        };
        self.shapes.insert(value, (0..rank).map(size).collect());
        Some(())
    }

    fn operand_shape(&mut self, op: Op, index: usize) -> Option<Sizes> {
        Some(self.shape(op.operands().get(index)?)?.into_iter().map(Some).collect())
    }

    /// Aligns the shapes with the first `rank` axes of the result.
    fn broadcast(&mut self, op: Op, shapes: &[Sizes], rank: usize) -> Sizes {
        let size = |axis: usize| {
            let own = |shape: &Sizes| Some(shape[(axis + shape.len()).checked_sub(rank)?].clone());
            let mut sizes = shapes.iter().filter_map(own);
            sizes.try_fold(Size::known(1), |all, next| {
                self.symbols.broadcast(&all, &next?, op.result(0), axis)
            })
        };
        (0..rank).map(size).collect()
    }

    fn shape_of_results(&mut self, op: Op) -> Option<Sizes> {
        let rank = op.results().next()?.ty().rank()?;
        let axis_at = |index: usize, rank: usize| {
            dims::axis(op.operands().get(index)?.constant_tensor()?.single_int()?, rank).ok()
        };
        let mut shape = self.operand_shape(op, usize::from(op.is(tf::Split)))?;
        match op.kind() {
            tf::BiasAdd
            | tf::Cast
            | tf::Cumsum
            | tf::FusedBatchNormV3
            | tf::LogSoftmax
            | tf::Softmax => {}
            tf::AvgPool | tf::Conv2D | tf::DepthwiseConv2dNative | tf::MaxPool => {
                shape.get_mut(1..)?.fill(None);
            }
            tf::ConcatV2 => *shape.get_mut(axis_at(op.operand_count() - 1, rank)?)? = None,
            tf::Split => *shape.get_mut(axis_at(0, rank)?)? = None,
            tf::SplitV => *shape.get_mut(axis_at(2, rank)?)? = None,
            tf::ExpandDims => shape.insert(axis_at(1, shape.len() + 1)?, None),
            tf::Squeeze => {
                let axes = op.ints_attr(sym!("squeeze_dims")).filter(|axes| !axes.is_empty())?;
                return without_axes(shape, &axes, false);
            }
            tf::Max | tf::Mean | tf::Min | tf::Prod | tf::Sum => {
                return without_axes(
                    shape,
                    &op.operand(1).constant_ints()?,
                    op.flag(sym!("keep_dims")),
                );
            }
            tf::Transpose => {
                let order = op.operand(1).constant_ints()?;
                return order.into_iter().map(|axis| shape.get(axis as usize).cloned()).collect();
            }
            tf::GatherV2 if op.int_attr(sym!("batch_dims")).unwrap_or(0) == 0 => {
                let axis = axis_at(2, shape.len())?;
                shape.splice(axis..=axis, self.operand_shape(op, 1)?);
            }
            tf::BatchMatMulV2 | tf::MatMul => return self.product(op, shape, rank),
            tf::Reshape => return self.reshaped(op),
            tf::Fill => return self.elements(op.operand(0)),
            tf::BroadcastTo => return self.elements(op.operand(1)),
            tf::Range => {
                let is = |index, number| op.operand(index).constant_ints() == Some(vec![number]);
                return self.elements(op.operand(1)).filter(|_| is(0, 0) && is(2, 1));
            }
            _ if is_elementwise(op) => {
                let shapes = (0..op.operand_count()).map(|index| self.operand_shape(op, index));
                let shapes: Vec<Sizes> = shapes.collect::<Option<_>>()?;
                return shapes
                    .iter()
                    .all(|own| own.len() <= rank)
                    .then(|| self.broadcast(op, &shapes, rank));
            }
            _ => return None,
        }
        Some(shape)
    }

    fn product(&mut self, op: Op, left: Sizes, rank: usize) -> Option<Sizes> {
        let right =
            self.operand_shape(op, 1).filter(|right| right.len().max(left.len()) == rank)?;
        let (left_batch, left) = left.split_last_chunk::<2>()?;
        let (right_batch, right) = right.split_last_chunk::<2>()?;
        let mut shape = self.broadcast(op, &[left_batch.to_vec(), right_batch.to_vec()], rank - 2);
        shape.push(
            left[usize::from(op.flag(sym!("adj_x")) || op.flag(sym!("transpose_a")))].clone(),
        );
        shape.push(
            right[usize::from(!op.flag(sym!("adj_y")) && !op.flag(sym!("transpose_b")))].clone(),
        );
        Some(shape)
    }

    fn reshaped(&mut self, op: Op) -> Option<Sizes> {
        let mut shape = self.elements(op.operand(1))?;
        let Some(open) = shape.iter().position(|size| *size == Some(Size::known(-1))) else {
            return Some(shape);
        };
        shape[open] = Some(Size::known(1));
        let others =
            shape.iter().all(Option::is_some).then(|| Size::product(shape.iter().flatten()));
        let total = Size::product(&self.shape(op.operand(0))?);
        shape[open] = total.zip(others.flatten()).and_then(|(total, others)| total.over(&others));
        Some(shape)
    }

    fn elements_of_result(&mut self, op: Op) -> Option<Sizes> {
        if op.is(tf::Shape) {
            return self.operand_shape(op, 0);
        }
        let first = self.elements(op.operands().next()?)?;
        let at = |index: i64| first.get(usize::try_from(index).ok()?).cloned();
        match op.kind() {
            tf::Cast if op.ty().element() == Type::i64() => Some(first),
            tf::ExpandDims | tf::Reshape | tf::Squeeze => Some(first),
            tf::ConcatV2 | tf::Pack => {
                let parts =
                    op.operands().take(op.operand_count() - usize::from(op.is(tf::ConcatV2)));
                Some(parts.map(|part| self.elements(part)).collect::<Option<Vec<_>>>()?.concat())
            }
            tf::GatherV2 => op.operand(1).constant_ints()?.into_iter().map(at).collect(),
            tf::StridedSlice => sliced_positions(op, first.len())?.map(at).collect(),
            tf::Mul | tf::Prod => {
                let other = if op.is(tf::Mul) { self.elements(op.operand(1))? } else { Vec::new() };
                let factors: Vec<Size> = first.into_iter().chain(other).collect::<Option<_>>()?;
                Some(vec![Size::product(&factors)])
            }
            _ => None,
        }
    }
}

fn is_elementwise(op: Op) -> bool {
    let is_unary = || op.operand_count() == 1 && op.info().has_tag("same_type");
    matches!(op.kind(), tf::SelectV2 | tf::Equal | tf::NotEqual | tfmill_dialect_tflite::Gelu)
        || op.dialect_name() == "tf" && (op.info().has_tag("broadcasts") || is_unary())
}

fn without_axes(mut shape: Sizes, axes: &[i64], keeps_axes: bool) -> Option<Sizes> {
    let axes = axes.iter().map(|&axis| dims::axis(axis, shape.len()).ok());
    let axes: Vec<usize> = axes.collect::<Option<_>>()?;
    axes.iter().for_each(|&axis| shape[axis] = None);
    let is_kept = |(axis, _): &(usize, _)| keeps_axes || !axes.contains(axis);
    Some(shape.into_iter().enumerate().filter(is_kept).map(|(_, size)| size).collect())
}

fn sliced_positions(op: Op, length: usize) -> Option<impl Iterator<Item = i64>> {
    let mask = |name: &str| op.int_attr(name.into()).unwrap_or(0);
    let masks = tfmill_semantics::SliceMasks {
        begin: mask("begin_mask"),
        end: mask("end_mask"),
        ellipsis: mask("ellipsis_mask"),
        new_axis: mask("new_axis_mask"),
        shrink: mask("shrink_axis_mask"),
    };
    let [begin, end, strides] = [1, 2, 3].map(|index| op.operand(index).constant_ints());
    let plan = tfmill_semantics::SlicePlan::new(
        &[length as i64],
        Some(&begin?),
        Some(&end?),
        &strides?,
        masks,
    );
    let axis = *plan.ok()?.axes.first()?;
    Some((0..axis.count).map(move |index| axis.start + index * axis.step))
}
