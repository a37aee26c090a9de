//! Replaces the assets of initializers with constants of their paths, for a model that stays in one folder.
//!
//! With `saved-model-dir=m`, an argument bound to `assets/a.txt` becomes the constant `"m/assets/a.txt"`.

use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{HashSet, Op, Point, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass =
    Pass::on_module("tf-saved-model-asset-sinking", "Replaces assets with constant paths.", run)
        .options(&[PassOption::new(
            "saved-model-dir",
            "",
            "The folder that the paths start with.",
        )]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if !saved_model::has_semantics(module) {
        return Ok(());
    }
    for function in saved_model::initializers(module) {
        let assets = super::asset_arguments(function, cx.text_option("saved-model-dir"));
        let sunk: HashSet<usize> = assets.iter().map(|(argument, _)| argument.index()).collect();
        cx.at(function.entry().map_or(Point::Detached, Point::start));
        for (argument, path) in assets {
            let path = tf::constant(cx, argument.loc(), super::strings(&[], [path.into_bytes()]));
            cx.replace_all_uses(argument, path);
        }
        function.retain_arguments(cx, |index| !sunk.contains(&index));
    }
    let users = module.symbol_users();
    let is_idle = |op: &Op| {
        op.is(saved_model::Asset) && op.symbol_name().is_some_and(|name| !users.contains_key(&name))
    };
    module.body().ops().filter(is_idle).for_each(|asset| cx.erase(asset));
    Ok(())
}
