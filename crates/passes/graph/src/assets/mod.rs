//! Passes over the files that a model refers to.

pub mod freeze;
pub mod sink;
pub mod text_file_to_import;

use std::path::Path;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::{Asset, bound_input};
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Op, Type, Value, sym};

/// Each argument that is bound to an asset, with the asset's path under `folder`.
fn asset_arguments(function: Function, folder: &str) -> Vec<(Value, String)> {
    let path = |asset: Op| {
        Some(
            Path::new(folder)
                .join(asset.str_attr(sym!("filename"))?)
                .to_string_lossy()
                .into_owned(),
        )
    };
    let bound = |argument: Value| {
        Some((argument, path(bound_input(function, argument.index()).filter(|op| op.is(Asset))?)?))
    };
    function.arguments().filter_map(bound).collect()
}

fn strings(shape: &[i64], strings: impl IntoIterator<Item = Vec<u8>>) -> Attr {
    let tensor =
        tfmill_ir::Tensor::from_strings(shape, strings.into_iter().map(Into::into).collect());
    Attr::dense(Type::tensor(shape, types::string()), tensor.expect("the strings fill the shape"))
}
