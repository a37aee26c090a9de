//! Carries the shapes of a function's arguments to its results.
//!
//! A module with symbolic sizes computes its shapes as small integer tensors, so those are followed.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Editor, HashMap, Op, Type, Value, shapes_compatible, sym};
use tfmill_semantics::dims;

use crate::{infer, stablehlo as hlo};

/// Each call gets a copy of its callee, which recursion would never stop making.
const MAX_CALL_DEPTH: usize = 32;
const MAX_CALLS: usize = 10_000;
/// Longer integer tensors are no shapes.
const MAX_SIZES: usize = 64;

/// `None` if the shapes contradict the function, which is then left half refined.
pub fn refine_shapes(function: Function, inputs: &[Type]) -> Option<()> {
    let mut refiner = Refiner::default();
    refiner.function(function, inputs, 0)?;
    let module = function.parent()?;
    for _ in 0..MAX_CALL_DEPTH {
        let users = module.symbol_users();
        let is_dead = |other: &Function| !other.is_public() && !users.contains_key(&other.name());
        let dead: Vec<Function> = Function::all_in(module).filter(is_dead).collect();
        if dead.is_empty() {
            break;
        }
        dead.into_iter().for_each(|other| refiner.ed.erase(other.op()));
    }
    Some(())
}

#[derive(Default)]
struct Refiner {
    ed: Editor,
    numbers: HashMap<Value, Vec<i64>>,
    calls: usize,
}

impl Refiner {
    fn function(&mut self, function: Function, inputs: &[Type], depth: usize) -> Option<()> {
        for (argument, ty) in function.arguments().zip(inputs) {
            ty.shape().map_or(Some(()), |shape| self.narrow(argument, shape))?;
        }
        for op in function.region(0).only_block()?.body_ops() {
            if op.is(func::Call) {
                self.call(op, depth)?;
                continue;
            }
            if let Some(shape) = infer::result_shape(op).ok()?.or_else(|| self.given_shape(op)) {
                op.results().try_for_each(|result| self.narrow(result, &shape))?;
            }
            if let Some(numbers) = self.compute(op) {
                self.numbers.insert(op.result(0), numbers);
            }
        }
        function.sync_signature(&mut self.ed);
        Some(())
    }

    fn narrow(&mut self, value: Value, shape: &[i64]) -> Option<()> {
        let known = value.ty().shape().unwrap_or(shape);
        shapes_compatible(Some(known), Some(shape)).then_some(())?;
        self.ed.set_type(value, value.ty().with_shape(&dims::merge_sizes(known, shape).ok()?));
        Some(())
    }

    fn call(&mut self, call: Op, depth: usize) -> Option<()> {
        self.calls += 1;
        let shared = Function::new(call.callee()?)
            .filter(|_| depth < MAX_CALL_DEPTH && self.calls < MAX_CALLS)?;
        let callee = shared.duplicate(&mut self.ed, &shared.name());
        self.ed.set_attr(call, sym!("callee"), callee.symbol());
        self.pass_on(call.operands().zip(callee.arguments()));
        self.function(callee, &call.operands().type_vec(), depth + 1)?;
        self.pass_on(callee.body().last()?.operands().zip(call.results()));
        call.results().zip(callee.outputs()).for_each(|(result, &ty)| self.ed.set_type(result, ty));
        Some(())
    }

    fn pass_on(&mut self, pairs: impl Iterator<Item = (Value, Value)>) {
        for (from, to) in pairs {
            self.numbers.get(&from).cloned().map(|numbers| self.numbers.insert(to, numbers));
        }
    }

    /// The shape that a dynamic op takes from its operands.
    fn given_shape(&self, op: Op) -> Option<Vec<i64>> {
        let operand = |index: usize| self.numbers.get(&op.operand(index));
        let shape: Vec<i64> = match op.kind() {
            hlo::DynamicIota => operand(0)?.clone(),
            hlo::DynamicBroadcastInDim | hlo::DynamicReshape => operand(1)?.clone(),
            hlo::RealDynamicSlice => {
                let bounds = operand(1)?.iter().zip(operand(2)?).zip(operand(3)?);
                let size = |((start, limit), stride): ((&i64, &i64), &i64)| {
                    limit
                        .checked_sub(*start)?
                        .checked_add(stride.checked_sub(1)?)?
                        .checked_div(*stride)
                };
                bounds.map(size).collect::<Option<_>>()?
            }
            _ => return None,
        };
        shape.iter().all(|&size| size >= 0).then_some(shape)
    }

    fn compute(&self, op: Op) -> Option<Vec<i64>> {
        let ty = op.results().next()?.ty();
        let width =
            ty.element().bit_width().filter(|&width| ty.element().is_int() && width >= 32)?;
        let count =
            ty.element_count().filter(|&count| count <= MAX_SIZES && ty.rank() <= Some(1))?;
        let operand = |index: usize| self.numbers.get(&op.operand(index));
        let pairwise = |combine: fn(i64, i64) -> Option<i64>| {
            operand(0)?
                .iter()
                .zip(operand(1)?)
                .map(|(&a, &b)| combine(a, b))
                .collect::<Option<Vec<_>>>()
        };
        let numbers = match op.kind() {
            hlo::Constant => op.result(0).constant_ints()?,
            hlo::GetDimensionSize => {
                vec![
                    op.operand(0)
                        .ty()
                        .dim(op.int_attr(sym!("dimension"))? as usize)
                        .filter(|&size| size >= 0)?,
                ]
            }
            hlo::BroadcastInDim | hlo::Convert | hlo::Reshape => {
                operand(0)?.iter().copied().cycle().take(count).collect()
            }
            hlo::Concatenate => (0..op.operand_count())
                .map(|index| operand(index).cloned())
                .collect::<Option<Vec<_>>>()?
                .concat(),
            hlo::Add => pairwise(i64::checked_add)?,
            hlo::Divide => pairwise(i64::checked_div)?,
            hlo::Maximum => pairwise(|a, b| Some(a.max(b)))?,
            hlo::Minimum => pairwise(|a, b| Some(a.min(b)))?,
            hlo::Multiply => pairwise(i64::checked_mul)?,
            hlo::Remainder => pairwise(i64::checked_rem)?,
            hlo::Subtract => pairwise(i64::checked_sub)?,
            _ => return None,
        };
        let fits = |&number: &i64| {
            (width > 32 || i32::try_from(number).is_ok())
                && (number >= 0 || !ty.element().is_unsigned())
        };
        numbers.iter().all(fits).then_some(numbers)
    }
}
