//! The blobs at the end of a file, which `dense_resource<name>` refers to.

use memchr::memmem;
use tfmill_ir::{Attr, AttrKind, Editor, HashMap, Op, Result, Tensor};

/// A blob starts with its alignment.
const HEADER_BYTES: usize = 4;

/// Replaces each `dense_resource` whose blob is in `text` with a plain constant.
pub fn inline_resources(module: Op, text: &[u8]) -> Result {
    let Some(start) = memmem::rfind(text, b"{-#") else { return Ok(()) };
    let blobs = blobs(&text[start..]);
    let ed = &mut Editor::new();
    for op in module.walk() {
        for (key, attr) in op.attrs().iter() {
            let &AttrKind::Resource { ty, name } = attr.kind() else { continue };
            let Some(digits) = blobs.get(name.as_bytes()) else { continue };
            let tensor = const_hex::decode(digits).ok().and_then(|bytes| {
                Tensor::from_bytes(ty.storage()?, ty.static_shape()?, bytes.into()).ok()
            });
            let misfit = || op.error(format_args!("has a resource '{name}' that is no {ty}"));
            ed.set_attr(op, key, Attr::dense(ty, tensor.ok_or_else(misfit)?));
        }
    }
    Ok(())
}

/// The hexadecimal digits of each `name: "0x..."`, without the header.
fn blobs(section: &[u8]) -> HashMap<&[u8], &[u8]> {
    let blob = |quote: usize| {
        let key = section[..quote].trim_ascii_end().strip_suffix(b":")?.trim_ascii_end();
        let name = match key.strip_suffix(b"\"") {
            Some(quoted) => quoted.rsplit(|&byte| byte == b'"').next(),
            None => key.rsplit(|byte| byte.is_ascii_whitespace() || b"{,".contains(byte)).next(),
        };
        let digits = section.get(quote + 3 + 2 * HEADER_BYTES..)?;
        Some((name?, &digits[..memchr::memchr(b'"', digits)?]))
    };
    memmem::find_iter(section, b"\"0x").filter_map(blob).collect()
}
