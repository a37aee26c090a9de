//! Writes a checkpoint of one shard.

use std::collections::BTreeMap;
use std::io::{self, Write};

use tfmill_tensor::{DType, Tensor};

use super::{BundleEntry, BundleHeader, VERSION, length_checksum, masked, table};
use crate::protobuf::{Fixed32, encode};
use crate::tensorflow::{DataType, TensorShapeProto, VersionDef};

/// What follows the prefix in the name of the shard.
pub const SHARD_SUFFIX: &str = ".data-00000-of-00001";
pub const INDEX_SUFFIX: &str = ".index";

/// Tensors start at multiples of this, so that a reader can use them where they are mapped.
const ALIGNMENT: u64 = 16;

/// Streams the tensors to `shard`, and gives the content of the index. No key may be empty.
pub fn write(
    tensors: &BTreeMap<String, (DataType, Tensor)>,
    shard: &mut dyn Write,
) -> io::Result<Vec<u8>> {
    let version = Some(VersionDef { producer: VERSION, ..VersionDef::default() });
    let header = BundleHeader { num_shards: 1, is_big_endian: false, version };
    let mut entries = vec![(&b""[..], encode(&header).to_vec())];
    let mut out = Summing { out: shard, position: 0, checksum: 0 };
    for (key, (dtype, tensor)) in tensors {
        let offset = out.position.next_multiple_of(ALIGNMENT);
        out.write_all(&[0; ALIGNMENT as usize][..(offset - out.position) as usize])?;
        out.checksum = 0;
        match tensor.dtype() {
            DType::String => write_strings(tensor, &mut out)?,
            _ => tensor.write_to(&mut out)?,
        }
        let entry = BundleEntry {
            dtype: *dtype,
            shape: Some(TensorShapeProto::new(Some(tensor.shape()))),
            offset,
            size: out.position - offset,
            crc32c: Fixed32(masked(out.checksum)),
            ..BundleEntry::default()
        };
        entries.push((key.as_bytes(), encode(&entry).to_vec()));
    }
    Ok(table::write(&entries))
}

fn write_strings(tensor: &Tensor, out: &mut Summing<'_>) -> io::Result<()> {
    let mut strings = (0..tensor.len()).map(|index| tensor.element(index));
    let lengths = strings.clone().map(|string| string.len() as u64);
    let mut stored = Vec::new();
    lengths.clone().for_each(|length| table::push_varint(&mut stored, length));
    out.write_all(&stored)?;
    out.checksum = length_checksum(lengths);
    out.write_all(&masked(out.checksum).to_le_bytes())?;
    strings.try_for_each(|string| out.write_all(string))
}

struct Summing<'a> {
    out: &'a mut dyn Write,
    position: u64,
    checksum: u32,
}

impl Write for Summing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        /// Small enough to be still in the cache when it is summed.
        const STEP: usize = 1 << 20;
        let written = self.out.write(&bytes[..bytes.len().min(STEP)])?;
        self.checksum = crc32c::crc32c_append(self.checksum, &bytes[..written]);
        self.position += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::checkpoint::Checkpoint;

    #[test]
    fn what_is_written_is_read_back() {
        let words = ["", "tea", &"long".repeat(100)].map(|word| Bytes::from(word.to_owned()));
        let words = Tensor::from_strings(&[3], words.into()).unwrap();
        let mut tensors = BTreeMap::from([("words".to_owned(), (DataType::STRING, words))]);
        let int32 = DataType::from_name("DT_INT32").unwrap();
        // Enough keys for several blocks.
        for size in 0..600 {
            let tensor = Tensor::from_ints(DType::I32, &[size], 0..size);
            tensors.insert(format!("layer/{size}"), (int32, tensor));
        }
        let mut shard = Vec::new();
        let index = write(&tensors, &mut shard).unwrap();
        let open = |name: &str| {
            Ok(Bytes::from(if name.ends_with(INDEX_SUFFIX) { &index } else { &shard }.clone()))
        };
        let checkpoint = Checkpoint::open("variables", &open).unwrap();
        for (key, value) in &tensors {
            assert_eq!(&checkpoint.read(key).unwrap(), value);
        }
    }
}
