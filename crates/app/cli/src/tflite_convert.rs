//! `tflite_convert`: TensorFlow's flags, turned into those of `tfmill convert`.

use std::collections::BTreeMap;
use std::ffi::OsString;

use lexopt::prelude::*;

use crate::commands::convert;
use crate::exit::{self, Failure};

const USAGE: &str = "\
tflite_convert --output_file=MODEL.tflite --saved_model_dir=FOLDER

Converts a model to TensorFlow Lite, as `tfmill convert` does.

  --saved_model_dir, --graph_def_file, --keras_model_file
  --saved_model_tag_set=A,B  --saved_model_signature_key=KEY
  --input_arrays=A,B  --input_shapes=1,224,224,3:1,10  --output_arrays=C,D
  --post_training_quantize  --quantize_weights  --quantize_to_float16
  --allow_custom_ops  --target_ops=TFLITE_BUILTINS,SELECT_TF_OPS
  --enable_v1_converter  --experimental_new_converter  --output_format=TFLITE
  --inference_type=FLOAT  --inference_input_type=FLOAT
";

const SOURCES: [&str; 3] = ["saved_model_dir", "graph_def_file", "keras_model_file"];

const SWITCHES: [&str; 7] = [
    "allow_custom_ops",
    "enable_v1_converter",
    "experimental_new_converter",
    "experimental_new_quantizer",
    "post_training_quantize",
    "quantize_to_float16",
    "quantize_weights",
];

/// Those that have not been used yet.
struct Flags(BTreeMap<String, String>);

impl Flags {
    fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    fn list(&mut self, name: &str, separator: char) -> Vec<String> {
        let text = self.take(name);
        text.iter()
            .flat_map(|text| text.split(separator))
            .map(|item| item.trim().to_owned())
            .collect()
    }

    fn switch(&mut self, name: &str) -> Result<bool, Failure> {
        self.take(name).map_or(Ok(false), |text| crate::opt::parse_switch(name, Some(&text)))
    }
}

pub fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let mut flags = Flags(BTreeMap::new());
    let mut parser = lexopt::Parser::from_args(arguments);
    while let Some(argument) = parser.next()? {
        let name = match argument {
            Short('h') | Long("help") => return exit::print(USAGE),
            Long(name) => name.to_owned(),
            other => return Err(other.unexpected().into()),
        };
        let value = match parser.values().ok().and_then(|mut values| values.next()) {
            Some(value) => value.string()?,
            None if SWITCHES.contains(&&*name) => "true".to_owned(),
            None => String::new(),
        };
        flags.0.insert(name, value);
    }
    let translated = translate(&mut flags)?;
    match flags.0.keys().next() {
        Some(name) => Err(Failure::usage(format_args!("--{name} is not supported; see --help"))),
        None => (convert::COMMAND.run)(&Vec::from_iter(translated.into_iter().map(OsString::from))),
    }
}

fn translate(flags: &mut Flags) -> Result<Vec<String>, Failure> {
    let sources = Vec::from_iter(SOURCES.into_iter().filter_map(|name| flags.take(name)));
    let ([source], Some(output)) = (&sources[..], flags.take("output_file")) else {
        let sources = SOURCES.join(", --");
        return Err(Failure::usage(format_args!("give --output_file, and one of --{sources}")));
    };
    let mut result = vec!["--to=tflite".to_owned(), "-o".to_owned(), output];
    result.extend(flags.take("saved_model_tag_set").map(|tags| format!("--tags={tags}")));
    result.extend(flags.take("saved_model_signature_key").map(|key| format!("--signature={key}")));

    let (inputs, shapes) = (flags.list("input_arrays", ','), flags.list("input_shapes", ':'));
    if !shapes.is_empty() && shapes.len() != inputs.len() {
        return Err(Failure::usage("--input_shapes needs a shape for each of --input_arrays"));
    }
    for (index, name) in inputs.iter().enumerate() {
        let shape = shapes.get(index).map_or(String::new(), |shape| format!("={shape}"));
        result.push(format!("--input={name}{shape}"));
    }
    result.extend(flags.list("output_arrays", ',').iter().map(|name| format!("--output={name}")));

    let shrinks = flags.switch("post_training_quantize")? | flags.switch("quantize_weights")?;
    match (shrinks, flags.switch("quantize_to_float16")?) {
        (true, halves) => {
            result.push(format!("--quantize={}", if halves { "float16" } else { "dynamic" }))
        }
        (false, true) => {
            return Err(Failure::usage("--quantize_to_float16 needs --post_training_quantize"));
        }
        (false, false) => {}
    }
    result.extend(flags.switch("allow_custom_ops")?.then(|| "--allow-custom".to_owned()));
    for set in flags.list("target_ops", ',') {
        match &*set {
            "TFLITE_BUILTINS" => {}
            "SELECT_TF_OPS" => result.push("--allow-flex".to_owned()),
            _ => return Err(needs_integers(&format!("--target_ops={set}"))),
        }
    }
    for name in ["inference_type", "inference_input_type"] {
        if let Some(ty) = flags.take(name).filter(|ty| !ty.eq_ignore_ascii_case("FLOAT")) {
            return Err(needs_integers(&format!("--{name}={ty}")));
        }
    }
    if flags.take("output_format").is_some_and(|format| !format.eq_ignore_ascii_case("TFLITE")) {
        return Err(Failure::usage(
            "--output_format can only be TFLITE; `tfmill view` draws a model",
        ));
    }
    // These choose between TensorFlow's own implementations.
    for name in ["enable_v1_converter", "experimental_new_converter", "experimental_new_quantizer"]
    {
        flags.switch(name)?;
    }
    result.extend(["--".to_owned(), source.clone()]);
    Ok(result)
}

fn needs_integers(flag: &str) -> Failure {
    let advice = "tfmill convert --quantize int8 --io-type int8 --calibration DATA.npz";
    Failure::usage(format_args!("{flag} is not supported; for integers, use `{advice}`"))
}
