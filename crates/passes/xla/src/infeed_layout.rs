//! Gives each infeed a layout, in which longer axes vary faster.
//!
//! An infeed of `tensor<1x100x3xf32>` gets `layout = [[1, 2, 0]]`.

use tfmill_dialect_hlo::{stable_kind, stablehlo};
use tfmill_ir::{Attr, Type, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "infeed-ops-xla-adjust-layout",
    "Chooses the layouts of infeeds.",
    |cx, function| {
        let infeeds = function.walk().filter(|op| stable_kind(op.kind()) == stablehlo::Infeed);
        for op in infeeds.filter(|op| !op.has_attr(sym!("layout"))) {
            cx.set_attr(op, sym!("layout"), Attr::array(op.results().types().filter_map(layout)));
        }
        Ok(())
    },
);

fn layout(ty: Type) -> Option<Attr> {
    let shape = ty.shape()?;
    let mut axes: Vec<usize> = (0..shape.len()).collect();
    axes.sort_by_key(|&axis| shape[axis]);
    Some(Attr::array(axes.into_iter().rev().map(|axis| axis as i64)))
}
