//! The TensorFlow quantizer. Its composites are called by `tf.PartitionedCall`, and end up as calls
//! of functions from a `library` that compute on plain integers.

pub mod before;
pub mod composites;
pub mod depthwise;
pub mod library;
pub mod lift;
mod lower;
pub mod optimize;
pub mod prepare;
mod products;
pub mod quantize;
pub mod shape_constants;
mod summary;
pub mod to_xla;
pub mod units;
pub mod weights;

use std::str::FromStr;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op};
use tfmill_rewrite::PassOption;
use tfmill_wire::protobuf::{self, Message};

/// The ops that the quantized model may use.
#[derive(Clone, Copy, PartialEq)]
enum OpSet {
    Plain,
    Xla,
    Uniform,
}

impl OpSet {
    const NAME: &str = "target-opset";

    const fn option(default: &'static str) -> PassOption {
        PassOption::new(Self::NAME, default, "The ops to use: TF, XLA or UNIFORM_QUANTIZED.")
    }
}

impl FromStr for OpSet {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text {
            "TF" => Ok(Self::Plain),
            "XLA" => Ok(Self::Xla),
            "UNIFORM_QUANTIZED" => Ok(Self::Uniform),
            _ => Err(()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    /// Activations have ranges that were measured or learnt.
    StaticRange,
    /// Activations are measured and quantized as the model runs.
    DynamicRange,
    WeightOnly,
}

impl Scheme {
    const NAME: &str = "quantization-method";

    const fn option(default: &'static str) -> PassOption {
        PassOption::new(
            Self::NAME,
            default,
            "ptq (static ranges), drq (dynamic ones) or weight_only.",
        )
    }
}

impl FromStr for Scheme {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text {
            "ptq" => Ok(Self::StaticRange),
            "drq" => Ok(Self::DynamicRange),
            "weight_only" => Ok(Self::WeightOnly),
            _ => Err(()),
        }
    }
}

const PER_CHANNEL: PassOption = PassOption::new(
    "enable-per-channel-quantization",
    "false",
    "Give the weights of convolutions a scale for each channel.",
);

/// Whether the op only moves, picks or averages numbers, so that it can do so with integers.
#[rustfmt::skip]
fn keeps_scale(op: Op) -> bool {
    matches!(op.kind(),
        tf::AvgPool | tf::Concat | tf::ConcatV2 | tf::ExpandDims | tf::Identity | tf::MaxPool
        | tf::PadV2 | tf::Reshape | tf::SelectV2 | tf::Squeeze | tf::Transpose
    )
}

fn message_attr(message: &dyn Message) -> Attr {
    Attr::string(protobuf::encode(message).to_vec())
}

fn decode<M: Message + Default>(bytes: &'static [u8]) -> Option<M> {
    protobuf::decode(&bytes::Bytes::from_static(bytes)).ok()
}
