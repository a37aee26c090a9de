//! The flags of `convert` that are about quantizing.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use lexopt::prelude::*;
use tfmill::{Arrays, IoType, Quantization, Scheme};

use crate::exit::{self, Failure};

pub const USAGE: &str = "\
  --quantize SCHEME      float16, dynamic, int8, or int16 for activations of 16 bits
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
            "quantize" => self.scheme = Some(scheme(&value.string()?)?),
            "calibration" => self.calibration.push(value.into()),
            "keep-float" => self.keep_float.push(value.string()?),
            _ => {
                let text = value.string()?;
                let (inputs, outputs) = text.split_once(',').unwrap_or((&text, &text));
                self.io_types = [io_type(inputs)?, io_type(outputs)?];
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Option<Quantization>, Failure> {
        let has_integer_flags = self.integer_only
            || !self.calibration.is_empty()
            || self.io_types != Self::default().io_types;
        let scheme = match self.scheme {
            None if self == Self::default() => return Ok(None),
            Some(scheme) if scheme.needs_calibration() || !has_integer_flags => scheme,
            None if !has_integer_flags => {
                return Err(Failure::usage("--keep-float needs --quantize"));
            }
            _ => {
                return Err(Failure::usage(
                    "--calibration, --io-type and --integer-only need --quantize int8 or int16",
                ));
            }
        };
        if scheme == Scheme::Int16 && self.io_types.contains(&IoType::Uint8) {
            return Err(Failure::usage(
                "the runtime cannot turn int16 into uint8; use int8 or int16",
            ));
        }
        let mut how = Quantization::new(scheme);
        how.calibration =
            self.calibration.iter().map(|x| Arrays::load(x)).collect::<Result<_, _>>()?;
        (how.keep_float, how.io_types) = (self.keep_float, self.io_types);
        how.integer_only = self.integer_only;
        how.progress = io::stderr().is_terminal().then_some(show_progress);
        Ok(Some(how))
    }
}

fn scheme(name: &str) -> Result<Scheme, Failure> {
    match name {
        "float16" => Ok(Scheme::Float16),
        "dynamic" => Ok(Scheme::Dynamic),
        "int8" => Ok(Scheme::Int8),
        "int16" => Ok(Scheme::Int16),
        _ => Err(Failure::usage(format_args!(
            "unknown scheme {name:?}; --quantize takes float16, dynamic, int8 or int16"
        ))),
    }
}

fn io_type(name: &str) -> Result<IoType, Failure> {
    IoType::ALL.into_iter().find(|ty| ty.name() == name).ok_or_else(|| {
        let choices = IoType::ALL.map(IoType::name).join(", ");
        Failure::usage(format_args!("unknown type {name:?}; --io-type takes {choices}"))
    })
}

/// Redraws one line, and clears it at the end.
fn show_progress(done: usize, total: usize) {
    const WIDTH: usize = 30;
    exit::report("\r\x1b[K");
    if done < total {
        let bar = "#".repeat(done * WIDTH / total);
        exit::report(format_args!("calibrating [{bar:WIDTH$}] {done}/{total}"));
    }
}
