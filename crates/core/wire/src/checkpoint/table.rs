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
    for_each_entry(&block(file, &mut footer)?, &mut |_, pointer| {
        for_each_entry(&block(file, &mut Decoder::new(&pointer))?, &mut |key, value| {
            table.insert(key.to_vec(), value);
            Ok(())
        })
    })?;
    Ok(table)
}

/// The entries of the block whose offset and size come next in `pointer`.
fn block(file: &Bytes, pointer: &mut Decoder<'_>) -> Result<Bytes> {
    let mut from = Decoder::new(file);
    from.take(pointer.varint()?)?;
    let stored = from.take(pointer.varint()?.saturating_add(1))?;
    if u32::from_le_bytes(from.array()?) != masked(crc32c::crc32c(stored)) {
        return Err(from.error("a block does not match its checksum"));
    }
    let content = match stored {
        [plain @ .., 0] => Some(file.slice_ref(plain)),
        [compressed @ .., 1] => decompress(compressed),
        _ => None,
    };
    // The entries are followed by places to restart a search from, and the number of those.
    let entries = content.and_then(|content| {
        let (rest, restarts) = content.split_last_chunk()?;
        let restarts_size = (u32::from_le_bytes(*restarts) as usize).checked_mul(4)?;
        Some(content.slice(..rest.len().checked_sub(restarts_size)?))
    });
    entries.ok_or_else(|| from.error("a block is malformed"))
}

fn decompress(snappy: &[u8]) -> Option<Bytes> {
    /// More than the format can achieve, so a larger stated size is false.
    const MAX_RATIO: usize = 32;
    snap::raw::decompress_len(snappy).ok().filter(|size| size / MAX_RATIO <= snappy.len())?;
    snap::raw::Decoder::new().decompress_vec(snappy).ok().map(Bytes::from)
}

fn for_each_entry(entries: &Bytes, visit: &mut dyn FnMut(&[u8], Bytes) -> Result) -> Result {
    let (mut from, mut key) = (Decoder::new(entries), Vec::new());
    while !from.is_at_end() {
        let (kept, added, value_size) = (from.varint()?, from.varint()?, from.varint()?);
        key.truncate(kept as usize);
        key.extend(from.take(added)?);
        visit(&key, entries.slice_ref(from.take(value_size)?))?;
    }
    Ok(())
}

/// The file for `entries`, which must be sorted by key.
pub(super) fn write(entries: &[(&[u8], Vec<u8>)]) -> Vec<u8> {
    const ENTRIES_PER_BLOCK: usize = 256;
    let mut file = Vec::new();
    let mut index = Vec::new();
    for chunk in entries.chunks(ENTRIES_PER_BLOCK) {
        index.push((chunk[chunk.len() - 1].0, push_block(&mut file, chunk)));
    }
    let mut footer = [push_block(&mut file, &[]), push_block(&mut file, &index)].concat();
    footer.resize(FOOTER_SIZE - size_of_val(&MAGIC), 0);
    file.extend(footer.into_iter().chain(MAGIC.to_le_bytes()));
    file
}

/// Gives the pointer to the block. Keys are stored whole, so a search can start from any of them.
fn push_block(file: &mut Vec<u8>, entries: &[(&[u8], Vec<u8>)]) -> Vec<u8> {
    let (start, mut restarts) = (file.len(), Vec::new());
    for (key, value) in entries {
        restarts.push((file.len() - start) as u32);
        [0, key.len(), value.len()].into_iter().for_each(|size| push_varint(file, size as u64));
        file.extend(key.iter().chain(value));
    }
    restarts.resize(entries.len().max(1), 0);
    restarts.push(restarts.len() as u32);
    file.extend(restarts.into_iter().flat_map(u32::to_le_bytes));

    let mut pointer = Vec::new();
    push_varint(&mut pointer, start as u64);
    push_varint(&mut pointer, (file.len() - start) as u64);
    const UNCOMPRESSED: u8 = 0;
    file.push(UNCOMPRESSED);
    file.extend(masked(crc32c::crc32c(&file[start..])).to_le_bytes());
    pointer
}

pub(super) fn push_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
