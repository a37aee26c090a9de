//! What makes two handles from different ops refer to the same resource.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Value, sym};

/// The shared name with which TensorFlow asks for a new resource each time.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ResourceIdentity {
    pub device: &'static str,
    pub container: &'static str,
    pub shared_name: &'static str,
}

impl ResourceIdentity {
    /// `None` unless `handle` comes straight from an op that looks a resource up by name.
    pub fn of(handle: Value) -> Option<Self> {
        let op = handle.def()?;
        if !op.info().has_tag("allocates_handle") || op.info().has_tag("unique_resource") {
            return None;
        }
        let text = |name| {
            let attr = op.attr(name)?;
            let own: Attr = match op.kind() {
                tf::_TfrtGetResource => *attr.as_array()?.get(handle.index())?,
                _ => attr,
            };
            own.as_str()
        };
        let shared_name = text(sym!("shared_name")).unwrap_or_default();
        (shared_name != ANONYMOUS).then(|| Self {
            device: op.str_attr(sym!("device")).unwrap_or_default(),
            container: text(sym!("container")).unwrap_or_default(),
            shared_name,
        })
    }
}
