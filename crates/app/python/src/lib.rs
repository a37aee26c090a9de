//! `tfmill._native`. The package in `python/tfmill` documents these calls and prepares their
//! arguments. Arrays cross as the bytes of `.npz` files, and reports as JSON.

mod arguments;
mod worker;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(
    tfmill,
    Error,
    pyo3::exceptions::PyException,
    "What the command would print."
);

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use pyo3::prelude::*;
    use tfmill::{Arrays, Model, Target};

    #[pymodule_export]
    use super::Error;
    use crate::arguments::{self, Conversion, File, Part, Verification};
    use crate::worker::run_detached;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Gives the model, unless it was saved to `output`, and what the command would say about it.
    #[pyfunction]
    fn convert(
        py: Python<'_>,
        source: File,
        output: Option<PathBuf>,
        part: Part,
        how: Conversion,
        check: Option<Verification>,
    ) -> PyResult<(Option<Vec<u8>>, Vec<String>)> {
        run_detached(py, move || {
            let unnamed = Path::new(if how.to.is_none() { "model.tflite" } else { "model" });
            let target = Target::choose(how.to.as_deref(), output.as_deref().unwrap_or(unnamed))?;
            let (options, mut selection) = (how.into_options()?, part.into_selection());
            selection.allow_unknown_ops = options.allow_custom;
            let (converted, verdict) = match check {
                Some(check) => {
                    let (converted, report) = tfmill::convert_verified(
                        source,
                        &selection,
                        target,
                        &options,
                        &check.into_options()?,
                    )?;
                    (converted, Some(report.summary()))
                }
                None => {
                    (tfmill::convert(Model::load(source, &selection)?, target, &options)?, None)
                }
            };
            let bytes = match output {
                Some(path) => converted.save(path).map(|()| None)?,
                None => Some(converted.to_bytes()?),
            };
            Ok((bytes, converted.summary().map(str::to_owned).into_iter().chain(verdict).collect()))
        })
    }

    #[pyfunction]
    fn inspect(py: Python<'_>, source: File, part: Part) -> PyResult<String> {
        run_detached(py, move || Ok(tfmill::inspect(source, &part.into_selection())?.to_json()))
    }

    #[pyfunction]
    fn run(
        py: Python<'_>,
        source: File,
        part: Part,
        inputs: File,
        max_iterations: Option<u64>,
    ) -> PyResult<Vec<u8>> {
        run_detached(py, move || {
            let model = Model::load(source, &part.into_selection())?;
            let (options, mut file) = (arguments::limited(max_iterations), Vec::new());
            tfmill::run(model, &Arrays::load(inputs)?, &options)?.write_to(&mut file)?;
            Ok(file)
        })
    }

    /// Gives the JSON, and the verdict in words.
    #[pyfunction]
    fn verify(
        py: Python<'_>,
        source: File,
        converted: File,
        part: Part,
        check: Verification,
    ) -> PyResult<(String, String)> {
        run_detached(py, move || {
            let report =
                tfmill::verify(source, converted, &part.into_selection(), &check.into_options()?)?;
            Ok((report.to_json(), report.summary()))
        })
    }

    #[pyfunction]
    fn opt(py: Python<'_>, source: File, part: Part, pipeline: String) -> PyResult<String> {
        run_detached(py, move || {
            let mut model = Model::load(source, &part.into_selection())?;
            model.run_passes(&pipeline)?;
            Ok(model.to_mlir()?)
        })
    }

    /// The `tfmill` command. The first argument is the script that started it.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        _ = tfmill_cli::SCRIPT.set(arguments.first().map(PathBuf::from).unwrap_or_default());
        py.detach(|| tfmill_cli::main(&arguments))
    }
}
