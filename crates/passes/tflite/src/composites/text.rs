//! The functions of TF.Text that have a custom op. Ragged tensors come as values and row splits.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::types::is_string;
use tfmill_ir::{Attr, Dict, Editor, Name, Type};
use tfmill_wire::flexbuffer::Flex;

use super::custom::become_custom;
use super::{Fused, require};

pub fn fuse(ed: &mut Editor, function: Function, name: &str, options: Dict) -> Fused {
    let (inputs, outputs) = (function.inputs(), function.outputs());
    let (fits, bytes) = match name {
        // Each axis of the input gives the tokens a list of row splits.
        "tftext:WhitespaceTokenizer" => {
            let splits = inputs.first().and_then(|text| text.rank());
            let counts_agree = inputs.len() == 1 && splits.map(|n| n + 1) == Some(outputs.len());
            (counts_agree && is_ragged_text(outputs), Some(Vec::new()))
        }
        "tftext:Ngrams" => {
            (inputs.len() == outputs.len() && is_ragged_text(outputs), ngram_options(options))
        }
        "tftext:custom:SgnnProjection" => {
            (inputs.len() == 2 && outputs.len() == 1, projection_options(options))
        }
        _ => return Ok(()),
    };
    require(fits && is_ragged_text(inputs), format!("the signature does not fit {name}"))?;
    let bytes = bytes.ok_or(format!("an attribute of {name} is missing or has the wrong type"))?;
    become_custom(ed, function, name, &bytes);
    Ok(())
}

fn is_ragged_text(types: &[Type]) -> bool {
    types.split_first().is_some_and(|(&values, splits)| {
        is_string(values) && splits.iter().all(|ty| ty.element().is_int())
    })
}

fn integer(options: Dict, key: &'static str) -> Option<(&'static str, Flex)> {
    Some((key, Flex::Int(options.get(Name::new(key))?.as_int()?)))
}

fn ngram_options(options: Dict) -> Option<Vec<u8>> {
    let string = |key: &'static str| {
        Some((key, Flex::String(options.get(Name::new(key))?.as_bytes()?.to_vec())))
    };
    let entries = [
        integer(options, "width")?,
        string("string_separator")?,
        integer(options, "axis")?,
        string("reduction_type")?,
    ];
    Some(Flex::map(entries).encode())
}

fn projection_options(options: Dict) -> Option<Vec<u8>> {
    let seeds = options.get(Name::new("hash_seed")).and_then(Attr::as_ints)?;
    let seeds = Flex::TypedVector(seeds.into_iter().map(Flex::Int).collect());
    Some(Flex::map([("hash_seed", seeds), integer(options, "buckets")?]).encode())
}
