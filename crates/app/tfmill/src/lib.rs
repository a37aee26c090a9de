//! TensorFlow's graph compiler as a library.
//!
//! ```no_run
//! use tfmill::{Model, Options, Selection, Target};
//!
//! let model = Model::load("saved_model", &Selection::default())?;
//! tfmill::convert(model, Target::Tflite, &Options::default())?.save("model.tflite")?;
//! # Ok::<(), tfmill::Error>(())
//! ```
//!
//! Each command has a function: [`convert`], [`inspect`], [`run`], [`verify`], [`view`], [`diff`]
//! and [`reduce`]. [`Model::run_passes`] runs TensorFlow's passes, and [`pass`] one of your own.
//!
//! Only the documented items of this crate are stable. The `tfmill-*` crates behind it are not.

mod arrays;
mod convert;
mod cut;
mod diff;
mod error;
mod flex;
mod input;
mod inspect;
mod job;
mod model;
mod output;
pub mod pass;
mod reduce;
mod registry;
mod run;
mod selection;
mod verify;
mod view;
mod weights;

pub use arrays::{Array, Arrays};
pub use convert::{Converted, IoType, Options, Quantization, Scheme, Target, convert};
pub use diff::{Difference, diff};
pub use error::{Error, Result};
pub use input::Source;
pub use inspect::{Signature, Summary, TensorInfo, Weight, inspect};
pub use model::{Format, Model};
pub use reduce::{Reduced, reduce};
pub use run::{RunOptions, run};
pub use selection::{Feed, Selection};
pub use tfmill_model_tflite::Release;
pub use tfmill_passes_partition::Device;
pub use tfmill_tensor::Element;
pub use verify::{Check, Layer, Measure, Report, VerifyOptions, convert_verified, verify};
pub use view::{ViewOptions, view};

/// For the `tfmill` command and the Python package only. Anything here may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::convert::foreign;
    pub use crate::convert::lite_hlo::{Resizes, lower_to_stablehlo};
    pub use crate::convert::tflite::lower_for_tflite;
    pub use crate::input::Input;
    pub use crate::job::{Progress, Watcher, watching};
    pub use crate::model::{import, import_unverified};
    pub use crate::output::write_output;
    pub use crate::registry::{PASSES, register_dialects};
}
