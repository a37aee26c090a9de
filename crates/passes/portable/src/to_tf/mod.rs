//! Rewrites `stablehlo`, `mhlo` and `chlo` ops with `tf` ops, from which every target follows.
//!
//! ```text
//! stablehlo.add(%x, stablehlo.broadcast_in_dim(%bias))  =>  tf.AddV2(%x, %bias)
//! stablehlo.reduce(%x, 0) applies stablehlo.add         =>  tf.Sum(%x)
//! ```
//!
//! Ops go in the order of their blocks, so each sees its operands already in `tf` form. An op that
//! has no such form stays.

mod control;
mod elementwise;
mod indexing;
mod layers;
mod movement;
mod recognition;
mod reductions;

use tfmill_dialect_hlo::{chlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Result, Value};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

pub const PASS: Pass =
    Pass::on_functions("mill-hlo-to-tf", "Turns StableHLO ops into tf ops.", run).options(&[
        PassOption::new("xla-ops", "true", "May use tf ops that have only an XLA kernel."),
    ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let allows_xla_ops = cx.option("xla-ops")?;
    let mut pending: Vec<Op> = function.region(0).ops().collect();
    pending.reverse();
    while let Some(op) = pending.pop() {
        let regions: Vec<_> = op.regions().collect();
        let is_hlo = matches!(op.dialect_name(), "chlo" | "mhlo" | "stablehlo");
        if is_hlo {
            cx.attempt(|ed| lower(ed, op, allows_xla_ops));
        }
        // The body of a reduction is read by its op, and control flow takes its regions along.
        let live = regions
            .into_iter()
            .filter(|region| region.parent().is_some_and(|owner| owner.dialect_name() == "tf"));
        let inner: Vec<Op> = live.flat_map(|region| region.ops()).collect();
        pending.extend(inner.into_iter().rev());
    }
    apply_greedily(cx, function, &RuleSet::new().with(recognition::RULES), Greedy::TOP_DOWN);
    Ok(())
}

fn lower(ed: &mut Editor, op: Op, allows_xla_ops: bool) -> Option<()> {
    if matches!(stable_kind(op.kind()), hlo::Case | hlo::If | hlo::While) {
        return control::with_regions(ed, op);
    }
    let is_plain = |value: Value| {
        let element = value.ty().element();
        value.ty().rank().is_some()
            && (element.is_int() || element.is_float() || element.is_complex())
    };
    let b = &Build::before(ed, op);
    let values = match stable_kind(op.kind()) {
        hlo::GetTupleElement => control::tuple_element(op)?,
        _ if !op.operands().chain(op.results()).all(is_plain) => return None,
        hlo::OptimizationBarrier => op.operands().to_vec(),
        hlo::Composite | hlo::CustomCall => control::named(b, op)?,
        hlo::Reduce => reductions::reduce(b, op)?,
        hlo::Sort => reductions::sort(b, op)?,
        chlo::TopK => reductions::top(b, op.operand(0), op.int_attr("k".into())?),
        kind => vec![match kind {
            hlo::Constant | chlo::Constant => b.constant(op.attr("value".into())?),
            hlo::BatchNormInference => layers::batch_norm(b, op)?,
            hlo::Convolution | hlo::DynamicConv => layers::convolution(b, op)?,
            hlo::Dot | hlo::DotGeneral | hlo::Einsum => layers::product(b, op)?,
            hlo::DynamicGather | hlo::Gather => indexing::gather(b, op)?,
            hlo::DynamicUpdateSlice => movement::update_slice(b, op, allows_xla_ops),
            hlo::Fft => layers::fourier(b, op)?,
            hlo::ReduceWindow => reductions::window(b, op)?,
            hlo::Scatter => indexing::scatter(b, op)?,
            _ => elementwise::lower(b, op).or_else(|| movement::lower(b, op))?,
        }],
    };
    (values.len() == op.result_count()).then_some(())?;
    for (new, old) in
        values.iter().zip(op.results()).filter(|(new, _)| new.is_unused() && new.def().is_some())
    {
        b.edit(|ed| ed.set_type(*new, tf::shapes::meet(old.ty(), new.ty())));
    }
    b.replace_all(op, values)
}
