//! Spells out the ranges of fake quantization as `quantize` and `dequantize`, and moves changes of
//! layout in front of them, where they fold into the weights.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, Op, Point, Rule, Value, rule};
use tfmill_rewrite::RuleSet;

use crate::build::Build;
use crate::fake_quant::{self, FakeQuant, KINDS, as_round_trip, round_trip};
use crate::matching::permutation;
use crate::weights::scalar;

static RULES: &[Rule] = &[
    rule(tf::ConcatV2, inherit_range),
    rule(tf::Mean, inherit_range),
    rule(tf::Reshape, before_fake_quant),
    rule(tf::Reshape, before_round_trip),
    rule(tf::Transpose, before_fake_quant),
    rule(tf::Transpose, before_round_trip),
];

pub fn add_rules(rules: RuleSet<'_>, keeps_steps: bool) -> RuleSet<'_> {
    let with_variables = KINDS.into_iter().filter(|&kind| kind != tf::FakeQuantWithMinMaxArgs);
    with_variables.fold(rules.with(RULES), |rules, kind| {
        rules.with_closure(kind, 1, move |ed, op| {
            spell_out(ed, op, keeps_steps).or_else(|| fold(ed, op))
        })
    })
}

/// A constant loses its range this way, unless its fake quantization is wrapped.
pub fn fold_unwrapped(ed: &mut Editor, function: Op) {
    for op in function.walk_post_order().filter(|op| KINDS.contains(&op.kind())) {
        for index in 0..op.operand_count() {
            let source = op.operand(index).def_of(tf::Identity).map(|identity| identity.operand(0));
            if let Some(constant) = source.filter(|source| source.constant().is_some()) {
                ed.set_operand(op, index, constant);
            }
        }
        fold(ed, op);
    }
}

/// `-tfl-raise-custom-ops` wraps these ops to keep them from being folded until now.
pub fn unwrap(ed: &mut Editor, function: Op) {
    for wrapper in function.walk_post_order().filter(|op| op.is(tfl::CustomTf)) {
        let ops: Vec<Op> = wrapper.region(0).ops().collect();
        if let [inner, end] = ops[..]
            && KINDS.contains(&inner.kind())
        {
            ed.inline_block(wrapper.body(), Point::after(wrapper), &wrapper.operands().to_vec());
            ed.replace_op(wrapper, end.operands().to_vec());
            ed.erase(end);
        }
    }
}

fn is_spelled_out(op: Op) -> bool {
    op.users().all(|user| user.is(tfl::Quantize))
}

fn spell_out(ed: &mut Editor, op: Op, keeps_steps: bool) -> Option<()> {
    let fake = FakeQuant::of(op).filter(|_| !is_spelled_out(op))?;
    let b = Build::plain(ed, op);
    let copy = b.typed(b.op(op.kind(), &op.operands().to_vec()).attrs(op.attrs()), op.ty());
    b.replace_all(
        op,
        [round_trip(&b, copy, &if keeps_steps { fake.exact() } else { fake.widened(false) })],
    )
}

fn fold(ed: &mut Editor, op: Op) -> Option<()> {
    let rounded = fake_quant::rounded(op)?;
    let b = Build::plain(ed, op);
    b.replace_all(op, [b.tensor(rounded)])
}

/// A mean or a concatenation stays within the ranges of its operands.
fn inherit_range(ed: &mut Editor, op: Op) -> Option<()> {
    let source = |x: Value| as_round_trip(x)?.0.def_of(tf::FakeQuantWithMinMaxVars);
    let sources: Vec<Op> =
        op.operands().take(op.operand_count() - 1).map(source).collect::<Option<_>>()?;
    (!op.users().any(|user| KINDS.contains(&user.kind()))).then_some(())?;
    let extreme = |index: usize, sign: f64| {
        let bounds = sources
            .iter()
            .map(|fake| Some((scalar(fake.operand(index))? * sign, fake.operand(index))));
        let bounds: Vec<(f64, Value)> = bounds.collect::<Option<_>>()?;
        bounds.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bound)| bound)
    };
    let (min, max, b) = (extreme(1, -1.0)?, extreme(2, 1.0)?, Build::plain(ed, op));
    let copy = b.typed(b.op(op.kind(), &op.operands().to_vec()).attrs(op.attrs()), op.ty());
    b.replace_with(
        op,
        b.op(tf::FakeQuantWithMinMaxVars, &[copy, min, max]).attrs(sources[0].attrs()),
    )
}

fn moved(b: &Build<'_>, op: Op, x: Value) -> Value {
    b.typed(b.op(op.kind(), &[x, op.operand(1)]).attrs(op.attrs()), op.ty())
}

fn moved_before(b: &Build<'_>, op: Op, fake: Op) -> Value {
    let new = b.op(fake.kind(), &[moved(b, op, fake.operand(0))]).operands(fake.operands().skip(1));
    b.typed(new.attrs(fake.attrs()), op.ty())
}

fn before_fake_quant(ed: &mut Editor, op: Op) -> Option<()> {
    let fake = op
        .operand(0)
        .def_of(tf::FakeQuantWithMinMaxVars)
        .filter(|_| op.operand(0).has_one_use())?;
    let b = Build::plain(ed, op);
    b.replace_all(op, [moved_before(&b, op, fake)])
}

fn before_round_trip(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, uniform) = as_round_trip(op.operand(0))?;
    (op.operand(0).has_one_use() || x.constant().is_some()).then_some(())?;
    let uniform = match op.kind() {
        _ if uniform.axis.is_none() => uniform,
        tf::Transpose => quantization::transposed(uniform, &permutation(op)?)?,
        _ => quantization::reshaped(uniform, x.ty().static_shape()?, op.ty().static_shape()?)?,
    };
    // A fake quantization must stay right in front of its round trip, or it would get another.
    let fake = x.def().filter(|source| KINDS.contains(&source.kind()));
    fake.is_none_or(|fake| uniform.axis.is_none() && fake.result(0).has_one_use()).then_some(())?;
    let b = Build::plain(ed, op);
    let x = fake.map_or_else(|| moved(&b, op, x), |fake| moved_before(&b, op, fake));
    b.replace_all(op, [round_trip(&b, x, &uniform)])
}
