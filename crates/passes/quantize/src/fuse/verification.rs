//! Keeps the float op beside each quantized one, with a `NumericVerify` that compares their results.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, HashMap, Mapping, Op, Result, Traits, Value, sym};
use tfmill_rewrite::PassContext;

use crate::pairs::{is_real, levels_behind};

pub struct Verification {
    tolerance: f32,
    logs_failures: bool,
    /// Whether the float ops form a model of their own, so that errors add up.
    is_whole_model: bool,
    /// The value of the float model for each of the quantized one.
    twins: HashMap<Value, Value>,
}

impl Verification {
    pub fn new(cx: &PassContext<'_>) -> Result<Self> {
        Ok(Self {
            tolerance: cx.option("error-tolerance")?,
            logs_failures: cx.option("log-if-failed")?,
            is_whole_model: cx.option("whole-model-verify")?,
            twins: HashMap::default(),
        })
    }

    fn twin(&self, real: Value) -> Option<Value> {
        let levels = levels_behind(real).unwrap_or(real);
        let source = levels.def_of(tfl::Quantize).map_or(levels, |quantize| quantize.operand(0));
        self.twins.get(&source).copied()
    }

    pub fn compare(&mut self, ed: &mut Editor, float: Op, fused: Op) {
        for operand in float.operand_uses() {
            let source =
                levels_behind(operand.value()).and_then(|levels| levels.def_of(tfl::Quantize));
            let constant =
                source.map(|quantize| quantize.operand(0)).filter(|x| x.constant().is_some());
            constant
                .or(self.twin(operand.value()))
                .into_iter()
                .for_each(|x| ed.set_use(operand, x));
        }
        for (real, levels) in
            float.results().zip(fused.results()).filter(|&(real, _)| is_real(real))
        {
            (tfl::NumericVerify.at(float.loc()).operands([levels, real]).result(levels.ty()))
                .attr(sym!("log_if_failed"), self.logs_failures)
                .attr(sym!("tolerance"), self.tolerance)
                .create(ed.after(fused));
            if self.is_whole_model {
                self.twins.insert(levels, real);
            }
        }
    }

    /// An op that stays in float runs in both models. The function returns the float model's results.
    pub fn shadow(&mut self, ed: &mut Editor, op: Op) {
        let has_twins = op.operands().any(|x| is_real(x) && self.twin(x).is_some());
        let is_terminator = op.has(Traits::TERMINATOR);
        if !has_twins
            || matches!(op.kind(), tfl::Dequantize | tfl::Quantize)
            || !(is_terminator || op.has_no_effects())
        {
            return;
        }
        let copy = if is_terminator { op } else { ed.before(op).clone_op(op, &mut Mapping::new()) };
        let twin = |x: Value| self.twin(x).filter(|_| is_real(x)).unwrap_or(x);
        let operands: Vec<Value> = op.operands().map(twin).collect();
        ed.set_operands(copy, operands);
        self.twins.extend(op.results().zip(copy.results()));
    }
}
