//! `tf-resource-analyzer-test`: says of each variable handle whether its variable may be written.

use tfmill_analysis::{ResourceIdentity, WrittenResources};
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-resource-analyzer-test", "Remarks on which variables may be written.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let written = cx.analysis::<WrittenResources>(module);
    for op in module.walk() {
        for handle in op.results() {
            let Some(identity) = ResourceIdentity::of(handle) else { continue };
            let ResourceIdentity { device, container, shared_name } = identity;
            cx.emit(op.remark(format_args!(
                "device: \"{device}\", container: \"{container}\", \
                 shared_name: \"{shared_name}\", is_potentially_written: {}",
                written.may_be_written(handle)
            )));
        }
    }
    Ok(())
}
