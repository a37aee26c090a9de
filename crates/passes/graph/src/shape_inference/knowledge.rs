//! The contents of values, as far as shapes may depend on them.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::meaning;
use tfmill_dialect_tensorflow::tf::shapes::Constants;
use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{DType, Editor, HashMap, Op, SmallVec, Tensor, Traits, Type, Value, Values};
use tfmill_semantics::{Dims, UNKNOWN, evaluate};

use super::retype::only_return;

/// Larger floats are weights: no shape depends on them, so they are not worth computing.
const MAX_FLOAT_ELEMENTS: usize = 1 << 12;
/// No shape is longer.
const MAX_PARTIAL_LENGTH: usize = 256;

#[derive(Default)]
pub struct Knowledge {
    /// Results of constant ops are not listed.
    values: HashMap<Value, Tensor>,
    partial_values: HashMap<Value, Dims>,
}

impl Constants for Knowledge {
    fn value(&self, value: Value) -> Option<Tensor> {
        value.constant_tensor().or_else(|| self.values.get(&value).cloned())
    }

    fn partial_value(&self, value: Value) -> Option<Dims> {
        self.partial_values.get(&value).cloned()
    }
}

impl Knowledge {
    fn knows(&self, value: Value) -> bool {
        value.def().is_some_and(|op| op.has(Traits::CONSTANT)) || self.values.contains_key(&value)
    }

    /// Records what can be told about the results of `op`.
    pub fn learn(&mut self, op: Op) {
        let Some(first) = op.results().get(0) else { return };
        match op.kind() {
            tf::Const => {}
            executor::Graph | executor::Island => {
                if let Some(exit) = op.body().last() {
                    self.copy(exit.operands(), op.results());
                }
            }
            tf::Identity | tf::IdentityN => {
                self.copy_whole(op.operands(), op.results());
            }
            tf::PartitionedCall | tf::StatefulPartitionedCall => {
                if let Some(exit) = op.callee().and_then(Function::new).and_then(only_return) {
                    self.copy_whole(exit.operands(), op.results());
                }
            }
            tf::Shape | tf::ShapeN | tf::Rank | tf::Size | tf::VariableShape => {
                for (operand, result) in op.operands().zip(op.results()) {
                    self.learn_from_type(op, operand.ty(), result);
                }
            }
            _ if op.operands().all(|operand| self.knows(operand)) => self.compute(op, first),
            tf::Pack | tf::ConcatV2 | tf::GatherV2 if first.ty().element().is_int() => {
                if let Some(elements) = self.compute_partially(op) {
                    self.partial_values.insert(first, elements);
                }
            }
            tf::StridedSlice => {
                if let Some(sizes) = self.slice_of_shape(op) {
                    self.values.insert(first, sizes);
                }
            }
            _ => {}
        }
    }

    /// Tells a function with one caller its constant arguments. Says whether any is new.
    pub fn pass_to_callee(&mut self, call: Op, callee: Function) -> bool {
        matches!(call.kind(), tf::PartitionedCall | tf::StatefulPartitionedCall)
            && self.copy_whole(call.operands(), callee.arguments())
    }

    /// Puts a commutative op in the order that folding would.
    pub fn move_constants_last(&self, ed: &mut Editor, op: Op) {
        let is_known = |operand: &Value| self.knows(*operand);
        if op.has(Traits::COMMUTATIVE)
            && op.dialect_name() == "tf"
            && !op.operands().is_sorted_by_key(|operand| is_known(&operand))
            && !has_own_fold(ed, op)
        {
            let mut operands = op.operands().to_vec();
            operands.sort_by_key(is_known);
            ed.set_operands(op, operands);
        }
    }

    fn copy_whole(&mut self, from: Values, to: Values) -> bool {
        let count = self.values.len();
        for (from, to) in from.zip(to) {
            if let Some(value) = self.value(from) {
                self.values.insert(to, value);
            }
        }
        self.values.len() > count
    }

    fn copy(&mut self, from: Values, to: Values) {
        for (from, to) in from.clone().zip(to.clone()) {
            if let Some(elements) = self.partial_value(from) {
                self.partial_values.insert(to, elements);
            }
        }
        self.copy_whole(from, to);
    }

    fn compute(&mut self, op: Op, first: Value) {
        let is_weight = |ty: Type| {
            ty.element().is_float() && ty.element_count().is_some_and(|n| n > MAX_FLOAT_ELEMENTS)
        };
        // TensorFlow does not look through ops whose result has the type of their operand.
        if op.operand_count() == 0
            || self.knows(first)
            || op.info().has_tag("same_type")
            || op.operands().types().any(is_weight)
            || !meaning::may_fold(op)
        {
            return;
        }
        let values = meaning::evaluate(op, &|operand| self.value(operand));
        self.values.extend(op.results().zip(values.unwrap_or_default()));
    }

    fn learn_from_type(&mut self, op: Op, ty: Type, result: Value) {
        let ty = if op.is(tf::VariableShape) { types::only_subtype(ty) } else { Some(ty) };
        let Some((ty, shape)) = ty.and_then(|ty| Some((ty, ty.shape()?))) else { return };
        let value = match op.kind() {
            tf::Rank => integers(result, &[], &[shape.len() as i64]),
            tf::Size => ty.element_count().and_then(|n| integers(result, &[], &[n as i64])),
            _ if !shape.contains(&UNKNOWN) => integers(result, &[shape.len() as i64], shape),
            tf::Shape => {
                self.partial_values.insert(result, Dims::from_slice(shape));
                None
            }
            _ => None,
        };
        self.values.extend(value.map(|value| (result, value)));
    }

    /// The elements of a short integer scalar or vector, with gaps where they are unknown.
    fn elements(&self, value: Value) -> Option<Tensor> {
        let shape = value.ty().static_shape().filter(|shape| shape.len() <= 1)?;
        let count = value.ty().element_count().filter(|&count| count <= MAX_PARTIAL_LENGTH)?;
        // TensorFlow picks elements out of a computed vector only if one of these made it.
        let is_open = |op: Op| {
            op.has(Traits::CONSTANT)
                || matches!(op.kind(), tf::Shape | tf::Pack | tf::ConcatV2 | tf::GatherV2)
                || matches!(op.kind(), executor::Island | executor::Graph)
        };
        let known =
            self.value(value).filter(|_| shape.is_empty() || value.def().is_some_and(is_open));
        let known = known.and_then(|value| value.to_ints()).map(Dims::from_vec);
        let elements = known.or_else(|| self.partial_value(value));
        let elements = elements.unwrap_or_else(|| Dims::from_elem(UNKNOWN, count));
        (elements.len() == count).then(|| Tensor::from_ints(DType::I64, shape, elements))
    }

    /// Runs an op that only moves elements, with a marker in place of those that are unknown.
    fn compute_partially(&self, op: Op) -> Option<Dims> {
        let moved = match op.kind() {
            tf::Pack => op.operand_count(),
            tf::ConcatV2 => op.operand_count() - 1,
            _ => 1,
        };
        let operands = op.operands().enumerate().map(|(index, operand)| match index < moved {
            true => self.elements(operand),
            false => self.value(operand).filter(|value| value.len() <= MAX_PARTIAL_LENGTH),
        });
        let operands: SmallVec<[Tensor; 4]> = operands.collect::<Option<_>>()?;
        let result = evaluate(&meaning::decode(op)?.prim, &operands).ok()?.pop()?;
        result.to_ints().filter(|_| result.rank() == 1).map(Dims::from_vec)
    }

    /// A slice of a partly known shape, if it takes only sizes that are known.
    fn slice_of_shape(&self, op: Op) -> Option<Tensor> {
        let shape = op.operand(0).def_of(tf::Shape)?.operand(0).ty().shape()?;
        let bounds = op.operands().slice(1..).map(|bound| self.value(bound));
        let operands = [Some(Tensor::vector(shape))].into_iter().chain(bounds);
        let operands: SmallVec<[Tensor; 4]> = operands.collect::<Option<_>>()?;
        let slice = evaluate(&meaning::decode(op)?.prim, &operands).ok()?.pop()?;
        let sizes = slice.to_ints().filter(|sizes| !sizes.contains(&UNKNOWN))?;
        integers(op.result(0), slice.shape(), &sizes)
    }
}

/// Whether a fold for this very kind of op applies, which then takes the place of reordering.
fn has_own_fold(ed: &mut Editor, op: Op) -> bool {
    let before = ed.checkpoint();
    let applies = op.info().folders.iter().any(|fold| fold(ed, op).is_some());
    ed.roll_back(before);
    applies
}

/// Sizes in the element type of `result`, if they fit it.
fn integers(result: Value, shape: &[i64], sizes: &[i64]) -> Option<Tensor> {
    let dtype = result.ty().storage().filter(|dtype| dtype.is_integer())?;
    let tensor = Tensor::from_ints(dtype, shape, sizes.iter().copied());
    sizes.iter().enumerate().all(|(i, &size)| tensor.int_at(i) == Some(size)).then_some(tensor)
}
