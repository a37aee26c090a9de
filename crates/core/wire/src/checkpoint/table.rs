//! The sorted table of a checkpoint's index file, which is LevelDB's format.
//!
//! A footer points to an index block, whose values point to the data blocks. Each block ends with
//! a compression tag and a checksum. A key is stored as a difference from the one before.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::masked;
use crate::protobuf::Decoder;
use crate::{Error, Result};

const FOOTER_SIZE: usize = 48;
const MAGIC: u64 = 0xdb47_7524_8b80_fb57;

pub(super) fn read(file: &Bytes) -> Result<BTreeMap<Vec<u8>, Bytes>> {
    let footer = file.last_chunk::<FOOTER_SIZE>();
    let Some(footer) = footer.filter(|footer| footer.ends_with(&MAGIC.to_le_bytes())) else {
        return Err(Error::new("truncated, or not a checkpoint index"));
    };
    let mut footer = Decoder::within(file, footer);
    let _metadata_block = (footer.varint()?, footer.varint()?);
    let mut table = BTreeMap::new();
    for_each_entry(file, block(file, &mut footer)?, &mut |_, pointer| {
        let data = block(file, &mut Decoder::within(file, pointer))?;
        for_each_entry(file, data, &mut |key, value| {
            table.insert(key.to_vec(), file.slice_ref(value));
            Ok(())
        })
    })?;
    Ok(table)
}

/// The entries of the block whose offset and size come next in `pointer`.
fn block<'a>(file: &'a Bytes, pointer: &mut Decoder<'_>) -> Result<&'a [u8]> {
    let mut from = Decoder::new(file);
    from.take(pointer.varint()?)?;
    let content = from.take(pointer.varint()?.saturating_add(1))?;
    if u32::from_le_bytes(from.array()?) != masked(crc32c::crc32c(content)) {
        return Err(from.error("a block does not match its checksum"));
    }
    let [content @ .., 0] = content else {
        return Err(from.error("compressed checkpoint indexes are not supported"));
    };
    // The entries are followed by places to restart a search from, and the number of those.
    let entries = content.split_last_chunk().and_then(|(rest, restarts)| {
        let restarts_size = (u32::from_le_bytes(*restarts) as usize).checked_mul(4)?;
        rest.get(..rest.len().checked_sub(restarts_size)?)
    });
    entries.ok_or_else(|| from.error("a block is malformed"))
}

type Visit<'v, 'a> = dyn FnMut(&[u8], &'a [u8]) -> Result + 'v;

fn for_each_entry<'a>(file: &'a Bytes, entries: &'a [u8], visit: &mut Visit<'_, 'a>) -> Result {
    let (mut from, mut key) = (Decoder::within(file, entries), Vec::new());
    while !from.is_at_end() {
        let (kept, added, value_size) = (from.varint()?, from.varint()?, from.varint()?);
        key.truncate(kept as usize);
        key.extend(from.take(added)?);
        visit(&key, from.take(value_size)?)?;
    }
    Ok(())
}
