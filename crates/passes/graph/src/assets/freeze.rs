//! Turns asset arguments that only initialize tables into constant paths.
//!
//! `"tf.InitializeTableFromTextFileV2"(%table, %asset)` becomes
//! `"tf.InitializeTableFromTextFileV2"(%table, "assets/words.txt")`, and the argument goes.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Dict, HashSet, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-freeze-assets",
    "Turns the assets of tables into constant paths.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module) {
        let mut assets = super::asset_arguments(function, "");
        assets.retain(|(argument, _)| {
            argument.users().all(|user| user.is(tf::InitializeTableFromTextFileV2))
        });
        let frozen: HashSet<usize> = assets.iter().map(|(argument, _)| argument.index()).collect();
        for (argument, path) in assets {
            for user in argument.users() {
                let spelled = user
                    .info()
                    .attrs
                    .iter()
                    .filter_map(|spec| Some((spec.name, user.attr_or_default(spec.name)?)));
                cx.set_attrs(user, Dict::new(spelled));
            }
            let path = tf::constant(
                cx.at_start(function.body()),
                argument.loc(),
                super::strings(&[1], [path.into_bytes()]),
            );
            cx.replace_all_uses(argument, path);
        }
        function.retain_arguments(cx, |index| !frozen.contains(&index));
    }
    Ok(())
}
