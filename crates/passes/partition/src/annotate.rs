//! Gives each op the first listed device that can run it, and its precision:
//! `tfl.add %a, %b` becomes `tfl.add %a, %b {tac.device = "GPU", tac.inference_type = "FLOAT"}`.

use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use crate::device::{DEVICES_OPTION, Device, listed_devices};
use crate::target::{Precision, Target, is_conversion, is_work, skip_attr};

pub const PASS: Pass =
    Pass::on_functions("tfl-target-annotation", "Gives each op a device that can run it.", run)
        .options(&[DEVICES_OPTION]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let devices = listed_devices(cx)?;
    for op in
        function.walk().filter(|&op| is_work(op) && !is_conversion(op) && !op.has_attr(skip_attr()))
    {
        let device =
            devices.iter().copied().find(|device| device.supports(op)).unwrap_or(Device::Cpu);
        Target::new(device, Precision::of(op)).attach(cx, op);
    }
    Ok(())
}
