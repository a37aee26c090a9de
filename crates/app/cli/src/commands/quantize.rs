//! The flags of `convert` that are about quantizing.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::{Arrays, IoType, Options, Quantization, Scheme};

use crate::exit::Failure;

pub const USAGE: &str =
    "  --quantize SCHEME      float16, dynamic, int8, or int16 for activations of 16 bits
  --calibration DATA.npz Typical inputs for int8 and int16, stacked along a first axis
  --keep-float PATTERN   Leave the layers or ops with such a name as they are; may be repeated
  --io-type TYPE[,TYPE]  int8, uint8, int16 or float32, for inputs and then outputs
  --integer-only         Fail if any op would stay in float
";

/// Those that take a value.
pub const FLAGS: [&str; 4] = ["quantize", "calibration", "keep-float", "io-type"];

#[derive(Default, PartialEq)]
pub struct Flags {
    scheme: Option<Scheme>,
    calibration: Vec<PathBuf>,
    keep_float: Vec<String>,
    io_types: [IoType; 2],
    pub integer_only: bool,
}

impl Flags {
    /// `flag` is one of [`FLAGS`].
    pub fn set(&mut self, flag: &str, value: OsString) -> Result<(), Failure> {
        match flag {
            "quantize" => self.scheme = Some(value.string()?.parse().map_err(Failure::usage)?),
            "calibration" => self.calibration.push(value.into()),
            "keep-float" => self.keep_float.push(value.string()?),
            _ => {
                let text = value.string()?;
                let (inputs, outputs) = text.split_once(',').unwrap_or((&text, &text));
                let parse = |name: &str| name.parse().map_err(Failure::usage);
                self.io_types = [parse(inputs)?, parse(outputs)?];
            }
        }
        Ok(())
    }

    /// The calibration files are not read yet, so that wrong usage is told first.
    pub fn finish(&self) -> Result<Option<Quantization>, Failure> {
        let Some(scheme) = self.scheme else {
            let problem =
                "--calibration, --keep-float, --io-type and --integer-only need --quantize";
            return if *self == Self::default() { Ok(None) } else { Err(Failure::usage(problem)) };
        };
        let mut how = Quantization::new(scheme);
        how.calibration = vec![Arrays::default(); self.calibration.len()];
        (how.keep_float, how.io_types) = (self.keep_float.clone(), self.io_types);
        how.integer_only = self.integer_only;
        Ok(Some(how))
    }

    pub fn load_calibration(&self, options: &mut Options) -> Result<(), Failure> {
        if let Some(how) = &mut options.quantization {
            how.calibration =
                self.calibration.iter().map(Arrays::load).collect::<Result<_, _>>()?;
        }
        Ok(())
    }
}
