//! Replaces quantized types with the signed integers that store them, and spells out the arithmetic.
//!
//! ```text
//! uniform_dequantize(x)  =>  (convert(x) - zero_point) * scale
//! dot_general(x, w)      =>  dot_general(x, w) - dot_general(zero points of x, w), in i32
//! ```

use tfmill_dialect_hlo::{Family, chlo, shape, stablehlo as hlo};
use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_tflite::quantization;
use tfmill_ir::{
    Attr, DType, Editor, Loc, Op, OpKind, Result, Tensor, Traits, Type, Value, ensure, sym,
};
use tfmill_rewrite::{Pass, PassContext};

use crate::steps::fuse::retyped;

pub const PASS: Pass = Pass::on_module(
    "mill-unpack-quantized-types",
    "Turns StableHLO on quantized types into StableHLO and CHLO on integers.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    // Users go first, while the types of their operands still hold the parameters.
    for op in module.walk_post_order().rev() {
        let mut quantized =
            op.operands().chain(op.results()).filter(|x| quant::is_quantized(x.ty())).peekable();
        if quantized.peek().is_none() {
            continue;
        }
        let is_supported = |x: Value| {
            x.ty().rank().is_some() && Uniform::of(x.ty()).is_some_and(|u| u.storage.is_signed)
        };
        ensure!(
            op,
            quantized.all(is_supported),
            "needs ranked tensors of signed, uniform integers"
        );
        if !only_moves(op) {
            let result = Math { ed: cx.before(op), loc: op.loc() }.compute(op);
            cx.replace_op(op, [result]);
        }
    }
    for op in module.walk_post_order() {
        let arguments = op.regions().flat_map(|region| region.arguments());
        arguments.chain(op.results()).for_each(|value| cx.set_type(value, stored(value.ty())));
    }
    for function in Function::all_in(module) {
        let all = |types: &[Type]| types.iter().copied().map(stored).collect::<Vec<_>>();
        function.set_signature(cx, &all(function.inputs()), &all(function.outputs()));
    }
    Ok(())
}

fn stored(ty: Type) -> Type {
    quant::storage_of(ty).map_or(ty, |storage| ty.with_element(storage.ty()))
}

/// Whether the op does the same with the integers as with the numbers that they stand for.
fn only_moves(op: Op) -> bool {
    let is_uniform = || op.operands().all(|x| x.ty().element() == op.ty().element());
    let adds_sums = || {
        Uniform::of(op.ty())
            .is_some_and(|u| u.storage.width == 32 && u.zero_points.iter().all(|&zero| zero == 0))
    };
    match op.kind() {
        _ if op.result_count() != 1 || op.region_count() > 0 || op.callee().is_some() => true,
        hlo::Add => is_uniform() && adds_sums(),
        hlo::Clamp | hlo::Maximum | hlo::Minimum => is_uniform(),
        hlo::DynamicBroadcastInDim | hlo::GetDimensionSize | shape::ShapeOf => true,
        _ => op.has(Traits::CONSTANT) || super::keeps_scale(op),
    }
}

struct Math<'a> {
    ed: &'a mut Editor,
    loc: Loc,
}

impl Math<'_> {
    fn compute(&mut self, op: Op) -> Value {
        if let Some(sums) = self.integer_product(op) {
            return sums;
        }
        let reals: Vec<Value> = op.operands().map(|x| self.dequantize(x)).collect();
        let uniform = Uniform::of(op.ty());
        let real = match op.kind() {
            hlo::UniformQuantize | hlo::UniformDequantize => reals[0],
            _ => {
                let ty = uniform
                    .as_ref()
                    .map_or(op.ty(), |uniform| op.ty().with_element(uniform.expressed));
                retyped(self.ed, op, &reals, ty).result(0)
            }
        };
        uniform.map_or(real, |uniform| self.quantize(real, &uniform))
    }

    /// `(x - p) . (w - q)` as up to four products of bytes. Padding is zero in all, and so cancels.
    fn integer_product(&mut self, op: Op) -> Option<Value> {
        let [x, w] = op.operand_array().filter(|_| super::is_product(op))?;
        let [input, weights, result] = [x.ty(), w.ty(), op.ty()].map(Uniform::of);
        let (input, weights, result) = (input?, weights?, result?);
        let sums = Uniform { axis: result.axis, ..quantization::for_bias(&input, &weights) };
        let only_zero_point =
            |all: &[i64]| all.first().copied().filter(|first| all.iter().all(|zero| zero == first));
        let zero_points =
            [only_zero_point(&input.zero_points)?, only_zero_point(&weights.zero_points)?];
        (input.axis.is_none() && sums == result).then_some(())?;

        let [p, q] = [(x, zero_points[0]), (w, zero_points[1])].map(|(like, zero)| {
            let (ty, fill) = (stored(like.ty()), chlo::ConstantLike.at(self.loc).operand(like));
            (zero != 0).then(|| {
                fill.attr(sym!("value"), Attr::int(zero, ty.element())).result(ty).value(self.ed)
            })
        });
        let ty = stored(op.ty());
        let mut total = retyped(self.ed, op, &[x, w], ty).result(0);
        for (sign, left, right) in
            [(hlo::Subtract, p, Some(w)), (hlo::Subtract, Some(x), q), (hlo::Add, p, q)]
        {
            if let Some((left, right)) = left.zip(right) {
                let term = retyped(self.ed, op, &[left, right], ty).result(0);
                total = self.op(sign, &[total, term], ty);
            }
        }
        Some(total)
    }

    fn dequantize(&mut self, x: Value) -> Value {
        let Some(uniform) = Uniform::of(x.ty()) else { return x };
        let ty = x.ty().with_element(uniform.expressed);
        let [scales, zero_points] = self.parameters(&uniform, ty);
        let levels = self.op(hlo::Convert, &[x], ty);
        let centered = self.op(chlo::BroadcastSubtract, &[levels, zero_points], ty);
        self.op(chlo::BroadcastMultiply, &[centered, scales], ty)
    }

    fn quantize(&mut self, x: Value, uniform: &Uniform) -> Value {
        let ty = x.ty();
        let [scales, zero_points] = self.parameters(uniform, ty);
        let [low, high] = [uniform.storage.min, uniform.storage.max]
            .map(|bound| self.constant(ty, &[], [bound as f64]));
        let steps = self.op(chlo::BroadcastDivide, &[x, scales], ty);
        let shifted = self.op(chlo::BroadcastAdd, &[steps, zero_points], ty);
        let clamped = self.op(hlo::Clamp, &[low, shifted, high], ty);
        let rounded = self.op(hlo::RoundNearestEven, &[clamped], ty);
        self.op(hlo::Convert, &[rounded], ty.with_element(uniform.storage.ty()))
    }

    /// The scales and zero points, as floats that broadcast to `ty`.
    fn parameters(&mut self, uniform: &Uniform, ty: Type) -> [Value; 2] {
        let rank = uniform.axis.and(ty.rank()).unwrap_or(0);
        let size = |axis| if Some(axis) == uniform.axis { uniform.scales.len() as i64 } else { 1 };
        let shape: Vec<i64> = (0..rank).map(size).collect();
        let zero_points = uniform.zero_points.iter().map(|&zero| zero as f64);
        [
            self.constant(ty, &shape, uniform.scales.iter().copied()),
            self.constant(ty, &shape, zero_points),
        ]
    }

    fn constant(
        &mut self,
        like: Type,
        shape: &[i64],
        values: impl IntoIterator<Item = f64>,
    ) -> Value {
        let tensor = Tensor::from_floats(like.storage().unwrap_or(DType::F32), shape, values);
        Family::Stable.constant(self.ed, self.loc, Attr::tensor(tensor))
    }

    fn op(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        kind.at(self.loc).operands(operands.iter().copied()).result(ty).value(self.ed)
    }
}
