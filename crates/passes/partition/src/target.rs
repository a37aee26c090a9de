//! Where and in what precision an op or a subgraph runs, as attributes.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Name, Op, Result, Traits, sym};

use crate::Device;

pub fn device_attr() -> Name {
    sym!("tac.device")
}

/// Shared by the functions that are alternatives for one subgraph, and by the calls of them.
pub fn interface_attr() -> Name {
    sym!("tac.interface_name")
}

pub fn cost_attr() -> Name {
    sym!("tac.cost")
}

pub fn skip_attr() -> Name {
    sym!("tac.skip_target_annotation")
}

/// TAC's inference type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Float,
    Int8,
    Uint8,
    /// Quantized weights, and float activations.
    Hybrid,
}

impl Precision {
    pub fn of(op: Op) -> Self {
        let types = || op.operands().chain(op.results()).map(|value| value.ty());
        let Some(storage) =
            types().filter_map(quant::storage_of).min_by_key(|storage| storage.width)
        else {
            return Self::Float;
        };
        match (types().any(|ty| ty.element().is_float()), storage.is_signed) {
            (true, _) => Self::Hybrid,
            (false, true) => Self::Int8,
            (false, false) => Self::Uint8,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "FLOAT",
            Self::Int8 => "QUANTIZED_INT8",
            Self::Uint8 => "QUANTIZED_UINT8",
            Self::Hybrid => "HYBRID",
        }
    }
}

/// The names need not be known: subgraphs are raised for any device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub device: &'static str,
    pub precision: &'static str,
}

impl Target {
    pub fn new(device: Device, precision: Precision) -> Self {
        Self { device: device.name(), precision: precision.name() }
    }

    pub fn of(op: Op) -> Option<Self> {
        let precision = op.str_attr(sym!("tac.inference_type")).unwrap_or(Precision::Float.name());
        Some(Self { device: op.str_attr(device_attr())?, precision })
    }

    pub fn is_cpu(self) -> bool {
        self.device == Device::Cpu.name()
    }

    /// An unknown device is blamed on `op`.
    pub fn known_device(self, op: Op) -> Result<Device> {
        self.device.parse().map_err(|problem| op.bare_error(problem))
    }

    pub fn attach(self, ed: &mut Editor, op: Op) {
        ed.set_attr(op, device_attr(), self.device);
        ed.set_attr(op, sym!("tac.inference_type"), self.precision);
    }

    pub fn function_name(self, interface: &str) -> String {
        format!("{interface}_{}_{}", self.device, self.precision)
    }
}

pub fn is_constant(op: Op) -> bool {
    op.has(Traits::CONSTANT) || op.is(tfl::QConst)
}

/// Whether the op does work on some device. Loops and conditionals may be `tf` ops.
pub fn is_work(op: Op) -> bool {
    matches!(op.dialect_name(), "tfl" | "tf") && !is_constant(op) && !op.has(Traits::TERMINATOR)
}

/// Conversions sit between subgraphs, and run wherever their neighbours do.
pub fn is_conversion(op: Op) -> bool {
    matches!(op.kind(), tfl::Quantize | tfl::Dequantize)
}
