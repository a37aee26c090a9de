//! Folds what placement has decided, and merges samplers that draw the same numbers.
//!
//! `"tf.DeviceIndex"() {device = "/device:CPU:0", device_names = ["GPU", "CPU"]}` becomes 1.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_ir::{Attr, Editor, Op, Result, Tensor, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "optimize-tf-for-tfrt",
    "Folds device indices and merges equal samplers.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order() {
        match op.kind() {
            tf::DeviceIndex => fold_device_index(cx, op),
            tf::Multinomial => merge_with_previous(cx, op),
            _ => None,
        };
    }
    Ok(())
}

fn fold_device_index(ed: &mut Editor, op: Op) -> Option<()> {
    let kind = DeviceName::parse(op.str_attr(sym!("device"))?)?.kind?;
    let names = op.attr(sym!("device_names"))?.as_array()?;
    let index = names.iter().position(|name| name.as_str() == Some(kind)).unwrap_or(names.len());
    (tf::Const.at(op.loc()).attr(sym!("value"), Attr::tensor(Tensor::scalar(index as i32))))
        .optional_attr(sym!("device"), op.attr(sym!("device")))
        .replace(ed, op);
    Some(())
}

/// Two samplers with one seed draw the same numbers. Without a seed they are independent.
fn merge_with_previous(ed: &mut Editor, op: Op) -> Option<()> {
    let mut earlier = std::iter::successors(op.prev(), |op| op.prev());
    let twin = earlier.find(|op| !op.has_no_effects())?;
    let is_seeded = [sym!("seed"), sym!("seed2")].iter().any(|&name| op.int_attr(name) != Some(0));
    let is_same = twin.kind() == op.kind()
        && twin.attrs() == op.attrs()
        && twin.operands().eq(op.operands())
        && twin.ty() == op.ty();
    (is_same && (is_seeded || op.is_unused())).then(|| ed.replace_op(op, twin.results()))
}
