//! Moves a constant factor for each channel from the result of a convolution to its filter.
//!
//! ```text
//! convolution(x, w) * broadcast(c)  =>  convolution(x, w * broadcast(c))
//! ```

use tfmill_dialect_hlo::dimensions::ConvDims;
use tfmill_dialect_hlo::{Family, shape, stablehlo as hlo};
use tfmill_ir::{Editor, Op, Rule, rule};
use tfmill_rewrite::Pass;

use crate::make::{Make, def_of, list};

const SUMMARY: &str = "Moves factors from the results of convolutions to their filters.";

pub const PASS: Pass = Pass::on_functions("stablehlo-fuse-convolution", SUMMARY, |cx, function| {
    crate::apply(cx, function, Family::Stable, RULES)
});

pub const MHLO_PASS: Pass =
    Pass::on_functions("fuse-mhlo-convolution-pass", SUMMARY, |cx, function| {
        crate::apply(cx, function, Family::Mhlo, RULES)
    });

static RULES: &[Rule] = &[rule(hlo::Multiply, fuse)];

fn fuse(ed: &mut Editor, product: Op) -> Option<()> {
    let [result, spread] = product.operand_array()?;
    let convolution = def_of(result, hlo::Convolution)?;
    let spread =
        def_of(spread, hlo::BroadcastInDim).or(def_of(spread, hlo::DynamicBroadcastInDim))?;
    let (filter, factors) = (convolution.operand(1), spread.operand(0));
    let dims = ConvDims::of(convolution)?;
    let fits = filter.constant().and(factors.constant()).is_some()
        && list(spread, "broadcast_dimensions") == [dims.output_feature]
        && filter.ty().element() == factors.ty().element()
        && factors.ty().element().is_float()
        && result.ty() == product.ty()
        && result.users().all(|user| user == product || user.is(shape::ShapeOf));
    fits.then_some(())?;

    let mut make = Make::before(ed, convolution);
    let factors = make.broadcast(factors, &[dims.kernel_output], filter.ty(), None);
    let filter = make.elementwise(hlo::Multiply, &[filter, factors]);
    ed.set_operand(convolution, 1, filter);
    ed.replace_op(product, [result]);
    Some(())
}
