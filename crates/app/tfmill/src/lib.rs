//! TensorFlow's graph compiler as a library.
//!
//! ```ignore
//! let model = Model::load("saved_model".as_ref(), &Selection::default())?;
//! convert(model, Target::GraphDef)?.save("frozen.pb".as_ref())?;
//! ```
//!
//! Only the documented items of this crate are stable. The `tfmill-*` crates behind it are not.

mod arrays;
mod convert;
mod cut;
mod error;
mod flex;
mod input;
mod inspect;
mod model;
mod output;
mod registry;
mod run;
mod selection;
mod verify;

pub use arrays::Arrays;
pub use convert::{
    Converted, IoType, Options, Quantization, Scheme, Target, convert, convert_with,
};
pub use error::{Error, Result};
pub use inspect::{Signature, Summary, TensorInfo, Weight, inspect};
pub use model::{Format, Model};
pub use run::{RunOptions, run};
pub use selection::{Feed, Selection};
pub use tfmill_model_tflite::Release;
pub use tfmill_passes_partition::Device;
pub use tfmill_tensor::{DType, Tensor};
pub use verify::{Check, Layer, Measure, Report, VerifyOptions, convert_verified, verify};

/// For the `tfmill` command only. Anything here may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::convert::foreign;
    pub use crate::convert::lite_hlo::{Resizes, lower_to_stablehlo};
    pub use crate::convert::tflite::lower_for_tflite;
    pub use crate::input::Input;
    pub use crate::model::{import, import_unverified};
    pub use crate::output::write_output;
    pub use crate::registry::{PASSES, register_dialects};
}
