//! The dialects of MLRT, the interpreter that serves TensorFlow programs. `mlrt` has its control
//! flow and threads, `tf_mlrt` runs TensorFlow's kernels, and `tf_mlrt_tpu` runs TPU programs.

mod format;
pub mod interface;
pub mod mlrt;
pub mod tf_mlrt;
pub mod tf_mlrt_tpu;

/// Makes every dialect of this crate known.
pub fn register() {
    for dialect in [&mlrt::DIALECT, &tf_mlrt::DIALECT, &tf_mlrt_tpu::DIALECT] {
        tfmill_ir::schema::register(dialect);
    }
    for syntax in [&mlrt::SYNTAX, &tf_mlrt::SYNTAX, &tf_mlrt_tpu::SYNTAX] {
        tfmill_syntax::register(syntax);
    }
}
