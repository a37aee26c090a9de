//! Reads and writes TensorFlow's checkpoints, also called tensor bundles.
//!
//! `PREFIX.index` maps each key to a type, a shape, a checksum and a range of one of the shards
//! `PREFIX.data-00000-of-00002`. A tensor shares the bytes of its shard, unless it was saved in
//! slices.

mod slices;
mod table;
mod write;

use std::collections::BTreeMap;

use bytes::Bytes;
use slices::TensorSliceProto;
use tfmill_tensor::{DType, Tensor};
pub use write::{INDEX_SUFFIX, SHARD_SUFFIX, write};

use crate::protobuf::{Decoder, Fixed32, decode, message};
use crate::tensorflow::{DataType, TensorShapeProto, VersionDef};
use crate::{Error, Result};

const VERSION: i32 = 1;

message! {
    /// The entry with the empty key.
    BundleHeader { 1 num_shards: u32, 2 is_big_endian: bool, 3 version: Option<VersionDef> }

    BundleEntry {
        1 dtype: DataType,
        2 shape: Option<TensorShapeProto>,
        3 shard_id: u32,
        4 offset: u64,
        5 size: u64,
        6 crc32c: Fixed32,
        7 slices: Vec<TensorSliceProto>,
    }
}

pub struct Checkpoint {
    entries: BTreeMap<Vec<u8>, Bytes>,
    /// Each with its file's name, for errors.
    shards: Vec<(String, Bytes)>,
}

impl Checkpoint {
    /// `open` gives the content of a file whose name starts with `prefix`.
    pub fn open(prefix: &str, open: &dyn Fn(&str) -> Result<Bytes>) -> Result<Self> {
        let index = format!("{prefix}{INDEX_SUFFIX}");
        let in_index = |error| Error::new(format!("{index}: {error}"));
        let entries = table::read(&open(&index)?).map_err(in_index)?;
        let header = entries.get(&b""[..]).ok_or_else(|| in_index(Error::new("has no header")))?;
        let BundleHeader { num_shards, is_big_endian, version } =
            decode(header).map_err(in_index)?;
        version.unwrap_or_default().admit(VERSION).map_err(in_index)?;
        if is_big_endian {
            return Err(in_index(Error::new("big-endian checkpoints are not supported")));
        }
        let names = (0..num_shards).map(|id| format!("{prefix}.data-{id:05}-of-{num_shards:05}"));
        let shards = names.map(|name| open(&name).map(|bytes| (name, bytes)));
        Ok(Self { shards: shards.collect::<Result<_>>()?, entries })
    }

    /// The size of all the shards.
    pub fn byte_len(&self) -> usize {
        self.shards.iter().map(|(_, shard)| shard.len()).sum()
    }

    pub fn contains(&self, key: &str) -> bool {
        self.entries.contains_key(key.as_bytes())
    }

    /// The tensor stored under `key`, with its checksum verified.
    pub fn read(&self, key: &str) -> Result<(DataType, Tensor)> {
        self.read_slice(key, "")
    }

    /// The part of a tensor that `spec` asks for, in the text of a `RestoreV2` op. An empty `spec`
    /// asks for all of it.
    pub fn read_slice(&self, key: &str, spec: &str) -> Result<(DataType, Tensor)> {
        if !self.contains(key) {
            return Err(Error::new(format!("the checkpoint has no entry `{key}`")));
        }
        let read = || {
            let entry = self.entry(key.as_bytes())?;
            if spec.is_empty() {
                return Ok((entry.dtype, self.whole(key, &entry)?));
            }
            let slice = TensorSliceProto::from_spec(spec);
            let slice = slice.ok_or_else(|| Error::new(format!("invalid slice `{spec}`")))?;
            if entry.slices.contains(&slice) {
                return Ok((entry.dtype, self.stored(&self.entry(&slice.key(key.as_bytes()))?)?));
            }
            let whole = self.whole(key, &entry)?;
            Ok((entry.dtype, slices::cut(&whole, &slice.within(whole.shape())?)?))
        };
        read().map_err(|error: Error| Error::new(format!("checkpoint entry `{key}`: {error}")))
    }

    fn entry(&self, key: &[u8]) -> Result<BundleEntry> {
        decode(self.entries.get(key).ok_or_else(|| Error::new("a slice of it is missing"))?)
    }

    fn whole(&self, key: &str, entry: &BundleEntry) -> Result<Tensor> {
        if entry.slices.is_empty() {
            return self.stored(entry);
        }
        let (shape, _) = TensorShapeProto::of_tensor(entry.shape.as_ref())?;
        let dtype = storage(entry)?;
        let part = |slice: &TensorSliceProto| {
            let part = slice.within(&shape)?;
            let tensor = self.stored(&self.entry(&slice.key(key.as_bytes()))?)?;
            if (tensor.dtype(), tensor.shape()) != (dtype, &part.shape[..]) {
                return Err(Error::new("a slice has the wrong type or shape"));
            }
            Ok((part, tensor))
        };
        slices::join(dtype, &shape, &entry.slices.iter().map(part).collect::<Result<Vec<_>>>()?)
    }

    fn stored(&self, entry: &BundleEntry) -> Result<Tensor> {
        let (shape, count) = TensorShapeProto::of_tensor(entry.shape.as_ref())?;
        let shard = self.shards.get(entry.shard_id as usize);
        let (name, shard) = shard.ok_or_else(|| Error::new("its shard does not exist"))?;
        let mut from = Decoder::new(shard);
        let Ok(bytes) = from.take(entry.offset).and_then(|_| from.take(entry.size)) else {
            return Err(Error::new(format!("{name} is truncated")));
        };
        let verify = |checksum| match masked(checksum) == entry.crc32c.0 {
            true => Ok(()),
            false => Err(Error::new(format!("{name} is damaged: the checksum does not match"))),
        };
        let tensor = match storage(entry)? {
            DType::String => {
                let (strings, checksum) = read_strings(shard, bytes, count)?;
                verify(checksum)?;
                Tensor::from_strings(&shape, strings)
            }
            dtype => {
                verify(crc32c::crc32c(bytes))?;
                Tensor::from_bytes(dtype, &shape, shard.slice_ref(bytes))
            }
        };
        tensor.map_err(Error::new)
    }
}

fn storage(entry: &BundleEntry) -> Result<DType> {
    let unsupported = || Error::new(format!("values of type {} are not supported", entry.dtype));
    entry.dtype.storage().ok_or_else(unsupported)
}

/// All the lengths come first, then their own checksum, then all the text. The checksum of the
/// whole sees the lengths at a fixed width.
fn read_strings(shard: &Bytes, bytes: &[u8], count: usize) -> Result<(Vec<Bytes>, u32)> {
    let mut from = Decoder::within(shard, bytes);
    let lengths = (0..count).map(|_| from.varint()).collect::<Result<Vec<_>>>()?;
    let mut checksum =
        crc32c::crc32c_append(length_checksum(lengths.iter().copied()), from.take(4)?);
    let mut strings = Vec::with_capacity(count);
    for length in lengths {
        let string = from.take(length)?;
        checksum = crc32c::crc32c_append(checksum, string);
        strings.push(shard.slice_ref(string));
    }
    Ok((strings, checksum))
}

fn length_checksum(lengths: impl Iterator<Item = u64>) -> u32 {
    lengths.fold(0, |checksum, length| {
        let width = if length <= u32::MAX.into() { 4 } else { 8 };
        crc32c::crc32c_append(checksum, &length.to_le_bytes()[..width])
    })
}

/// Checksums are stored scrambled, so that data which contains checksums sums well.
fn masked(checksum: u32) -> u32 {
    checksum.rotate_right(15).wrapping_add(0xa282_ead8)
}
