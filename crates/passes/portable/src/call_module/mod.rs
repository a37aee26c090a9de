//! `tf.XlaCallModule`, which holds a StableHLO module as a portable artifact.

pub mod deserialization;
pub mod serialization;
pub mod to_calls;

use tfmill_dialect_hlo::stablehlo;
use tfmill_ir::{Attr, Dict, Editor, Name, Op, sym};

/// On a call whose module has been opened: its main function, its attributes and its version.
fn entry_function() -> Name {
    sym!("_entry_function")
}

fn module_attrs() -> Name {
    sym!("_stablehlo_module_attrs")
}

fn version() -> Name {
    sym!("_stablehlo_version")
}

/// Marks the functions that came out of a module.
fn origin_mark() -> Name {
    sym!("_from_xla_call_module")
}

/// Changes how each call from StableHLO back into TensorFlow names its function.
fn edit_callbacks(ed: &mut Editor, root: Op, mut edit: impl FnMut(Dict) -> Option<Dict>) {
    let key = sym!("tf.backend_config");
    for op in root.walk().filter(|op| op.is(stablehlo::CustomCall)) {
        if let Some(config) = op.attr(key).and_then(Attr::as_dict).and_then(&mut edit) {
            ed.set_attr(op, key, config.as_attr());
        }
    }
}
