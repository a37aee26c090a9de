//! Spreads quantization parameters from the values that have them to those that kernels tie to
//! them, and spells the outcome as pairs.

mod apply;
mod bias;

pub use bias::bias_params;
use tfmill_dialect_standard::arith;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::quantization;
use tfmill_ir::{Editor, HashMap, HashSet, Mapping, Name, Op, Type, Use, Value};

use super::{Kernels, is_real};

#[derive(Clone, Copy)]
pub struct Settings {
    /// Goes on each new `quantize`.
    pub mark: Name,
    /// Without it, parameters only pass through the ops that keep the scale.
    pub inference: Option<Inference>,
}

/// How to choose the parameters of constants, biases and the results that kernels fix.
#[derive(Clone, Copy)]
pub struct Inference {
    pub width: u32,
    pub is_signed: bool,
    pub is_per_channel: bool,
    pub measures_constants: bool,
    pub fixes_outputs: bool,
}

/// What is known of one value. A real value shares the slot of its quantized form, if it has one.
struct Slot {
    value: Value,
    params: Option<Type>,
    /// The parameters that the value's op insists on, where they are others.
    made_as: Option<Type>,
    /// Likewise for its users.
    wanted_as: Vec<(Use, Type)>,
}

impl Slot {
    fn is_given(&self) -> bool {
        !is_real(self.value)
    }
}

struct Solver<'a> {
    kernels: &'a dyn Kernels,
    settings: Settings,
    slots: Vec<Slot>,
    slot_indices: HashMap<Value, usize>,
    pending: Vec<Op>,
}

pub fn propagate(ed: &mut Editor, function: Op, kernels: &dyn Kernels, settings: Settings) {
    kernels.own_ops(function).into_iter().for_each(|op| unshare_constant(ed, kernels, op));
    let pending = kernels.own_ops(function);
    let mut solver =
        Solver { kernels, settings, slots: Vec::new(), slot_indices: HashMap::default(), pending };
    // The order of the slots is that of the new ops.
    let is_numeric = |x: &Value| is_real(*x) || Uniform::of(x.ty()).is_some();
    function.region(0).arguments().filter(is_numeric).for_each(|x| _ = solver.slot(x));
    let mut settled = HashSet::default();
    while let Some(op) = solver.pending.pop() {
        if !settled.contains(&op) && solver.visit(ed, op) {
            settled.insert(op);
        }
    }
    apply::spell_out(ed, kernels, solver.slots, settings);
}

/// Whether an operand gets its parameters from the op, rather than from its own numbers.
fn is_dictated(kernels: &dyn Kernels, operand: Use) -> bool {
    let user = operand.user();
    user.is(kernels.casts().quantize)
        || kernels.keeps_scale(user, true)
        || kernels.biases(user).contains(&operand.index())
}

/// Each such user gets a constant of its own.
fn unshare_constant(ed: &mut Editor, kernels: &dyn Kernels, op: Op) {
    if !op.is(arith::Constant) || !is_real(op.result(0)) || op.result(0).has_one_use() {
        return;
    }
    let dictated: Vec<Use> =
        op.result(0).uses().filter(|&operand| is_dictated(kernels, operand)).collect();
    for operand in dictated {
        let copy = ed.before(op).clone_op(op, &mut Mapping::new());
        ed.set_use(operand, copy.result(0));
    }
}

impl Solver<'_> {
    fn slot(&mut self, value: Value) -> &mut Slot {
        let index = *self.slot_indices.entry(value).or_insert(self.slots.len());
        if index == self.slots.len() {
            let params = (!is_real(value)).then(|| value.ty().element());
            self.slots.push(Slot { value, params, made_as: None, wanted_as: Vec::new() });
        }
        &mut self.slots[index]
    }

    fn operand_slot(&mut self, real: Value) -> &mut Slot {
        self.slot(self.kernels.casts().levels_behind(real).unwrap_or(real))
    }

    fn result_slot(&mut self, real: Value) -> &mut Slot {
        self.slot(
            self.kernels.casts().only_quantizer(real).map_or(real, |quantize| quantize.result(0)),
        )
    }

    fn operand_params(&mut self, value: Value) -> Option<Uniform> {
        Uniform::of(is_real(value).then(|| self.operand_slot(value).params)??)
    }

    fn want(&mut self, operand: Use, params: Type) {
        let slot = self.operand_slot(operand.value());
        match slot.params {
            Some(known) if known != params => slot.wanted_as.push((operand, params)),
            Some(_) => {}
            None => {
                slot.params = Some(params);
                self.pending.extend(operand.value().def());
            }
        }
    }

    fn make(&mut self, result: Value, params: Type) {
        let slot = self.result_slot(result);
        match slot.params {
            Some(known) => slot.made_as = Some(params).filter(|_| known != params),
            None => {
                slot.params = Some(params);
                self.pending.extend(result.users());
            }
        }
    }

    /// Says whether the op is settled. If not, it comes again when a neighbour learns more.
    fn visit(&mut self, ed: &mut Editor, op: Op) -> bool {
        if self.kernels.keeps_scale(op, true) {
            return self.share_scale(op).is_some();
        }
        let Some(inference) = self.settings.inference else { return true };
        if op.is(arith::Constant) {
            self.measure_constant(op.result(0), inference);
        } else if let Some(fixed) = self.fixed_output(op, inference) {
            self.make(op.result(0), fixed.to_type());
        }
        self.settle_biases(ed, op)
    }

    fn share_scale(&mut self, op: Op) -> Option<()> {
        let operands: Vec<Use> = op.operand_uses().filter(|x| is_real(x.value())).collect();
        let results: Vec<Value> = op.results().filter(|&x| is_real(x)).collect();
        let params = self.leading_params(op, &operands, &results)?;
        let uniform = Uniform::of(params)?;
        if uniform.axis.is_some() {
            let from = self.operand_params(operands.first()?.value())?;
            self.make(*results.first()?, self.kernels.carried_through(op, from)?.to_type());
            return Some(());
        }
        let is_strict = self.settings.inference.is_none()
            || self.kernels.keeps_scale(op, uniform.storage.is_signed);
        for operand in operands {
            if is_strict || self.operand_slot(operand.value()).params.is_none() {
                self.want(operand, params);
            }
        }
        results.into_iter().for_each(|result| self.make(result, params));
        Some(())
    }

    /// Parameters that were given beat those that were derived. Among equals a lone operand
    /// leads, then a lone result, then the first.
    fn leading_params(&mut self, op: Op, operands: &[Use], results: &[Value]) -> Option<Type> {
        let mut candidates = Vec::new();
        for operand in operands {
            let slot = self.operand_slot(operand.value());
            let rank = if op.operand_count() == 1 { 0 } else { 2 };
            candidates.extend(slot.params.map(|params| ((!slot.is_given(), rank), params)));
        }
        for &result in results {
            let slot = self.result_slot(result);
            let rank = if op.result_count() == 1 { 1 } else { 2 };
            candidates.extend(slot.params.map(|params| ((!slot.is_given(), rank), params)));
        }
        candidates.into_iter().min_by_key(|&(rank, _)| rank).map(|(_, params)| params)
    }

    fn measure_constant(&mut self, constant: Value, inference: Inference) -> Option<()> {
        inference.measures_constants.then_some(())?;
        let is_free =
            is_real(constant) && constant.uses().any(|operand| !is_dictated(self.kernels, operand));
        (is_free && self.result_slot(constant).params.is_none()).then_some(())?;
        let as_weights = constant.uses().find_map(|operand| self.kernels.as_weights(operand));
        let axis = as_weights.flatten().filter(|_| inference.is_signed && inference.is_per_channel);
        let storage = quantization::storage(8, inference.is_signed, as_weights.is_some());
        let uniform = quantization::for_weights(&constant.constant_tensor()?, axis, storage)?;
        self.make(constant, uniform.to_type());
        Some(())
    }

    fn fixed_output(&self, op: Op, inference: Inference) -> Option<Uniform> {
        let fixed = self.kernels.fixed_output(op, inference.width, inference.is_signed)?;
        (inference.fixes_outputs && is_real(op.result(0))).then_some(fixed)
    }
}
