//! The steps that both quantizers take.

mod adapt;
pub mod composite;
pub mod fuse;
pub mod lift;
pub mod prepare;

pub use adapt::adapt;
use tfmill_passes_lowering::quantization::Casts;

pub const CASTS: Casts = Casts::QUANTIZER;
