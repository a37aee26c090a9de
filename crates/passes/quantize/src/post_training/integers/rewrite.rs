//! Changes the types of the chosen values, and converts each operand to what its op wants.

use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tensorflow::{Interface, saved_model};
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_tflite::quantization::{self, Affine, Range};
use tfmill_ir::{Editor, HashMap, Loc, Op, Point, Result, Tensor, Type, Use, Value, sym};

use super::Settings;
use super::choice::Choice;
use super::scales::{Scales, known_range};
use crate::post_training::constants::{self, Quantized, is_real};

/// It is made in full before anything changes, since it reads the float types.
struct Plan<'a> {
    scales: &'a Scales,
    settings: &'a Settings,
    types: HashMap<Value, Uniform>,
    /// By op and position. The float operands that are not here stay floats.
    operands: HashMap<(Op, usize), Uniform>,
}

pub fn apply(
    ed: &mut Editor,
    module: Op,
    choice: &Choice,
    scales: &Scales,
    settings: &Settings,
) -> Result {
    let (types, operands) = Default::default();
    let mut plan = Plan { scales, settings, types, operands };
    for tie in &choice.ties {
        let uniform = scales.of(tie.members[0], tie.bits);
        plan.types.extend(tie.members.iter().map(|&member| (member, uniform.clone())));
        tie.feeds.iter().for_each(|&used| plan.want(used, uniform.clone()));
    }
    choice.rescaling.iter().for_each(|&(op, bits)| plan.add_op(op, bits));
    let is_signature =
        |f: &Function| f.is_public() && !f.has_attr(saved_model::attr::initializer_type());
    Function::all_in(module).filter(is_signature).try_for_each(|f| plan.add_signature(f))?;
    for &(op, bits) in &choice.reading {
        let given = plan.types.get(&op.operand(0)).cloned();
        let given = given.filter(|given| given.storage.width <= bits);
        given.into_iter().for_each(|given| plan.want(op.operand_use(0), given));
    }
    plan.carry_out(ed, module);
    Ok(())
}

impl Plan<'_> {
    fn want(&mut self, used: Use, uniform: Uniform) {
        self.operands.insert((used.user(), used.index()), uniform);
    }

    fn add_op(&mut self, op: Op, bits: u32) {
        for result in op.results().filter(|&result| is_real(result)) {
            self.types.insert(result, self.scales.of(result, bits));
        }
        let affine = quantization::affine(op);
        let is_activation = |used: &Use| affine.is_none_or(|affine| affine.input == used.index());
        for used in op.operand_uses().filter(|used| is_real(used.value()) && is_activation(used)) {
            self.want(used, self.scales.of(used.value(), bits));
        }
        if let Some(affine) = affine {
            self.add_weights(op, affine, bits);
        }
    }

    fn add_weights(&mut self, op: Op, affine: Affine, bits: u32) {
        let input = self.scales.of(op.operand(affine.input), bits);
        let (weights, bias) =
            (op.operand(affine.weights), constants::floats(op.operand(affine.bias)));
        let stored = weights.def_of(tfl::Dequantize).map_or(weights, |op| op.operand(0));
        let is_usable =
            |x: &Uniform| x.storage.is_signed && x.zero_points.iter().all(|&zero| zero == 0);
        let has_channels = self.settings.per_channel_dense || !op.is(tfl::FullyConnected);
        let axis = Some(affine.channel_axis).filter(|_| has_channels);
        let of_constant = || {
            let mut uniform = constants::for_weights(&constants::floats(weights)?, axis)?;
            bias.iter().for_each(|bias| leave_room(&mut uniform, bias, &input));
            Some(uniform)
        };
        let of_activation = || {
            let range = known_range(weights).unwrap_or(Range::ZERO).symmetric();
            quantization::for_range(range, quantization::storage(8, true, true))
        };
        let uniform = Uniform::of(stored.ty()).filter(is_usable).or_else(of_constant);
        let uniform = uniform.unwrap_or_else(of_activation);
        if bias.is_some() {
            let mut for_bias = quantization::for_bias(&input, &uniform);
            // With a narrow bias, the kernels for 16 bits would also sum in 32.
            if bits == 16 {
                for_bias.storage =
                    Storage { width: 64, is_signed: true, min: i64::MIN, max: i64::MAX };
            }
            self.want(op.operand_use(affine.bias), for_bias);
        }
        if is_real(weights) {
            self.want(op.operand_use(affine.weights), uniform);
        }
    }

    fn add_signature(&mut self, function: Function) -> Result {
        let interface = Interface::of(function);
        let scales = self.scales;
        let at_edge = |value: Value, storage: Storage, name: &str| {
            if !known_range(value).is_some_and(|range| (range.max - range.min).is_finite()) {
                let signature = &interface.name;
                let problem = format!("calibration gave `{name}` of `{signature}` no finite range");
                return Err(function.bare_error(problem));
            }
            let signed = scales.of(value, storage.width);
            let zero = signed.zero_points[0] + storage.min - signed.storage.min;
            Ok(Uniform { storage, zero_points: vec![zero], ..signed })
        };
        if let Some(storage) = self.settings.inputs {
            for (input, name) in
                function.arguments().zip(&interface.inputs).filter(|x| is_real(x.0))
            {
                self.types.insert(input, at_edge(input, storage, name)?);
            }
        }
        if let Some(storage) = self.settings.outputs {
            let outputs =
                function.returns().flat_map(|op| op.operand_uses().zip(&interface.outputs));
            for (used, name) in outputs.filter(|(used, _)| is_real(used.value())) {
                self.want(used, at_edge(used.value(), storage, name)?);
            }
        }
        Ok(())
    }

    fn carry_out(self, ed: &mut Editor, module: Op) {
        let uses = module.walk().flat_map(Op::operand_uses);
        let uses: Vec<Use> = uses.filter(|used| is_real(used.value())).collect();
        for (value, uniform) in &self.types {
            ed.set_type(*value, value.ty().with_element(uniform.to_type()));
        }
        let mut converter = Converter::default();
        for used in uses {
            let (user, value) = (used.user(), used.value());
            // What the model already quantized needs no detour through floats.
            if user.is(tfl::Quantize) && self.types.contains_key(&value) {
                if value.ty() == user.ty() {
                    ed.replace_all_uses(user.result(0), value);
                }
                continue;
            }
            let converted = converter.convert(ed, value, self.operands.get(&(user, used.index())));
            ed.set_use(used, converted);
        }
        Function::all_in(module).filter(|f| f.entry().is_some()).for_each(|f| f.sync_signature(ed));
    }
}

/// A channel of tiny weights would get so fine a scale that its bias overflows.
fn leave_room(weights: &mut Uniform, bias: &Tensor, input: &Uniform) {
    const LARGEST_BIAS: f64 = (1 << 30) as f64;
    let count = weights.scales.len();
    for (channel, bias) in bias.to_floats().unwrap_or_default().into_iter().enumerate() {
        let scale = &mut weights.scales[channel % count];
        let steps = LARGEST_BIAS * f64::from(1 << (input.storage.width - 8));
        *scale = scale.max(bias.abs() / steps / input.scales[0]);
    }
}

/// Makes each conversion once.
#[derive(Default)]
struct Converter {
    constants: Quantized,
    made: HashMap<(Value, Type), Value>,
}

impl Converter {
    /// To floats, unless something else is wanted.
    fn convert(&mut self, ed: &mut Editor, value: Value, wanted: Option<&Uniform>) -> Value {
        if let Some(constant) = wanted.and_then(|to| self.constants.get(ed, value, to)) {
            return constant;
        }
        let element = wanted.map_or(Type::f32(), Uniform::to_type);
        let stored = value.def_of(tfl::Dequantize).map(|op| op.operand(0));
        let is_usable = |x: &Value| {
            let has_one_scale = Uniform::of(x.ty()).is_some_and(|uniform| uniform.axis.is_none());
            wanted.is_some() && (has_one_scale || x.ty().element() == element)
        };
        let value = stored.filter(is_usable).unwrap_or(value);
        if value.ty().element() == element {
            return value;
        }
        *self.made.entry((value, element)).or_insert_with(|| {
            let ty = value.ty().with_element(element);
            let new = tfl::Quantize.at(Loc::UNKNOWN).operand(value).attr(sym!("qtype"), ty);
            match wanted {
                Some(_) => new.result(ty).value(ed.at(Point::after_value(value))),
                None => constants::dequantized(ed, value),
            }
        })
    }
}
