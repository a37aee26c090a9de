//! The devices, and the ops that each can run.

use std::str::FromStr;

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Diagnostic, Loc, Op, Result};
use tfmill_rewrite::{PassContext, PassOption};

use crate::target::Precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Cpu,
    Gpu,
    /// Android's interface to accelerators.
    Nnapi,
}

pub const DEVICES_OPTION: PassOption =
    PassOption::new("device-specs", "", "GPU, NNAPI or CPU, in order of preference.");

/// The devices that the option lists. The CPU is always among them.
pub fn listed_devices(cx: &PassContext<'_>) -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    for name in cx.list_option("device-specs").iter().map(String::as_str).chain(["CPU"]) {
        let device = name.parse().map_err(|problem| Diagnostic::error(Loc::UNKNOWN, problem))?;
        if !devices.contains(&device) {
            devices.push(device);
        }
    }
    Ok(devices)
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [Self::Cpu, Self::Gpu, Self::Nnapi]
            .into_iter()
            .find(|d| d.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("unknown device {name:?}; the devices are CPU, GPU and NNAPI"))
    }
}

impl Device {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
            Self::Nnapi => "NNAPI",
        }
    }

    pub(crate) fn supports(self, op: Op) -> bool {
        let is_float = Precision::of(op) == Precision::Float
            && op.results().all(|value| value.ty().element().is_float());
        match self {
            Self::Cpu => true,
            Self::Gpu => is_float && is_accelerated(op),
            Self::Nnapi => {
                is_accelerated(op)
                    || matches!(op.kind(), tfl::Pack | tfl::Split | tfl::Gather | tfl::Squeeze)
            }
        }
    }
}

/// The ops of the GPU delegate.
fn is_accelerated(op: Op) -> bool {
    const NAMES: &str = "abs add average_pool_2d concatenation conv_2d cos depthwise_conv_2d div exp \
        fully_connected hard_swish leaky_relu log logistic max_pool_2d maximum mean minimum mul pad \
        pow prelu relu relu6 reshape resize_bilinear resize_nearest_neighbor rsqrt sin slice softmax \
        sqrt square squared_difference strided_slice sub tanh transpose transpose_conv";
    op.dialect_name() == "tfl" && NAMES.split(' ').any(|name| name == op.info().short_name())
}
