//! The whole partitioning, from a module of `tfl` ops to one whose ops have devices.

use tfmill_ir::Result;
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::device::{DEVICES_OPTION, listed_devices};

pub const PASS: Pass = Pass::pipeline("mill-partition", "Divides a model among devices.", expand)
    .options(&[
        DEVICES_OPTION,
        PassOption::new("dequantize", "false", "Let quantized subgraphs run in float."),
        PassOption::new("record", "true", "Give every op its device and its costs."),
    ]);

fn expand(cx: &PassContext<'_>) -> Result<String> {
    let names: Vec<&str> = listed_devices(cx)?.into_iter().map(|device| device.name()).collect();
    let devices = format!("device-specs={}", names.join(","));
    let (dequantize, record): (bool, bool) = (cx.option("dequantize")?, cx.option("record")?);
    let passes = [
        &format!("func.func(tfl-target-annotation{{{devices}}})"),
        "tfl-raise-target-subgraphs",
        "tfl-fold-constants-to-subgraph{fold-all-constants=true}",
        &format!("tfl-get-alternative-subgraph{{{devices} dequantize={dequantize}}}"),
        "tfl-compute-cost",
        "tfl-pick-subgraphs",
        &format!("mill-inline-subgraphs{{{devices} record={record}}}"),
    ];
    Ok(passes.join(","))
}
