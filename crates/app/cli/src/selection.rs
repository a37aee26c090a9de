//! The flags that every command takes wherever it reads a model.

use tfmill::{Feed, Selection};

use crate::exit::Failure;

pub const USAGE: &str = "  --signature NAME       Use only this signature; may be repeated
  --tags A,B             Use the SavedModel's graph with these tags
  --input NAME[=1x8x8x3] Name an input, and fix its shape; may be repeated
  --output NAME          Name an output; may be repeated
";

pub const FLAGS: [&str; 4] = ["signature", "tags", "input", "output"];

/// `flag` is one of [`FLAGS`].
pub fn set(selection: &mut Selection, flag: &str, value: String) -> Result<(), Failure> {
    let is_repeated = match flag {
        "input" => {
            let feed = feed(&value)?;
            let is_repeated = selection.inputs.iter().any(|other| other.name == feed.name);
            selection.inputs.push(feed);
            is_repeated
        }
        "tags" => {
            selection.tags.extend(value.split(',').map(|tag| tag.trim().to_owned()));
            false
        }
        _ => {
            let names =
                if flag == "output" { &mut selection.outputs } else { &mut selection.signatures };
            let is_repeated = names.contains(&value);
            names.push(value.clone());
            is_repeated
        }
    };
    match is_repeated {
        true => Err(Failure::usage(format_args!("--{flag} names {value:?} twice"))),
        false => Ok(()),
    }
}

/// `name`, or `name=1x?x3`. Nothing after the `=` is a scalar.
fn feed(text: &str) -> Result<Feed, Failure> {
    let Some((name, shape)) = text.rsplit_once('=') else {
        return Ok(Feed { name: text.to_owned(), shape: None });
    };
    let size = |size: &str| match size {
        "?" | "None" => Some(-1),
        _ => size.parse().ok().filter(|&size: &i64| size >= -1),
    };
    let sizes = shape.split(['x', ',']).filter(|_| !shape.is_empty()).map(size).collect();
    match sizes {
        Some(shape) => Ok(Feed { name: name.to_owned(), shape: Some(shape) }),
        None => Err(Failure::usage(format_args!(
            "{shape:?} is not a shape; write one as in --input {name}=1x224x224x3, with ? for an open size"
        ))),
    }
}
