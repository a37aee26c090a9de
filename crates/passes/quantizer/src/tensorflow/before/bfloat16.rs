//! Computes in `f32` what a model computes in `bf16`.
//!
//! ```text
//! Cast(MatMul(Cast(x) : bf16, w)) : f32  =>  MatMul(x, Cast(w) : f32)
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule};
use tfmill_rewrite::Pass;

use crate::steps::adapt;

pub const PASS: Pass = Pass::on_module(
    "quant-cast-bf16-ops-to-f32",
    "Computes in f32 instead of bf16.",
    |cx, module| {
        crate::apply(cx, module, &[rule(tf::Cast, skip_rounding), Rule::for_any_op(widen)])
    },
);

fn is_narrow(x: Value) -> bool {
    x.ty().element() == Type::bf16()
}

fn widen(ed: &mut Editor, op: Op) -> Option<()> {
    // The types of these are fixed by something else: a function, a variable, or bits.
    let mut names_function = false;
    op.for_each_symbol_ref(&mut |_| names_function = true);
    let is_tied = names_function
        || op.region_count() > 0
        || matches!(op.kind(), tf::Bitcast | tf::Cast | tf::Const);
    let is_free =
        op.dialect_name() == "tf" && !is_tied && op.has_no_effects() && op.result_count() > 0;
    let has_handle = op.operands().chain(op.results()).any(|x| x.ty().storage().is_none());
    (is_free && !has_handle && op.operands().any(is_narrow)).then_some(())?;

    let wide = |x: Value| if is_narrow(x) { x.ty().with_element(Type::f32()) } else { x.ty() };
    let [inputs, outputs] =
        [op.operands(), op.results()].map(|all| all.map(wide).collect::<Vec<_>>());
    adapt(ed, op, &inputs, &outputs, |ed, x, ty| tf::cast(ed, op.loc(), x, ty));
    Some(())
}

fn skip_rounding(ed: &mut Editor, cast: Op) -> Option<()> {
    let x = cast.operand(0).def_of(tf::Cast).filter(|inner| is_narrow(inner.result(0)))?.operand(0);
    (x.ty() == cast.ty() && x.ty().element() == Type::f32()).then(|| ed.replace_op(cast, [x]))
}
