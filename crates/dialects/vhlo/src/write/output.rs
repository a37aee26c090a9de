//! Bytes in the making. Weights among them stay where they are until the end.

use std::io::{self, Write};

use tfmill_ir::Tensor;

#[derive(Default)]
pub struct Output {
    bytes: Vec<u8>,
    /// Each with the position in `bytes` where it belongs.
    tensors: Vec<(usize, Tensor)>,
    tensor_bytes: usize,
}

impl Output {
    pub fn len(&self) -> usize {
        self.bytes.len() + self.tensor_bytes
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        match (1..=8).find(|length| number >> (7 * length) == 0) {
            Some(length) => {
                self.bytes(&((number << 1 | 1) << (length - 1)).to_le_bytes()[..length])
            }
            None => self.bytes(&[0]).bytes(&number.to_le_bytes()),
        }
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.number(count as u64)
    }

    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.number((number << 1 ^ number >> 63) as u64)
    }

    pub fn flagged(&mut self, count: usize, flag: bool) -> &mut Self {
        self.count(count << 1 | usize::from(flag))
    }

    pub fn list(&mut self, numbers: &[u64]) -> &mut Self {
        numbers.iter().fold(self.count(numbers.len()), |out, &number| out.number(number))
    }

    pub fn signed_list(&mut self, numbers: &[i64]) -> &mut Self {
        numbers.iter().fold(self.count(numbers.len()), |out, &number| out.signed(number))
    }

    pub fn blob(&mut self, tensor: Tensor) -> &mut Self {
        self.count(tensor.byte_len());
        self.tensor_bytes += tensor.byte_len();
        self.tensors.push((self.bytes.len(), tensor));
        self
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        let start = self.bytes.len();
        self.tensors.extend(other.tensors.into_iter().map(|(at, tensor)| (start + at, tensor)));
        self.tensor_bytes += other.tensor_bytes;
        self.bytes(&other.bytes)
    }

    pub fn section(&mut self, id: u8, content: Self) -> &mut Self {
        self.bytes(&[id]).count(content.len()).append(content)
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut written = 0;
        for (at, tensor) in &self.tensors {
            out.write_all(&self.bytes[written..*at])?;
            tensor.write_to(out)?;
            written = *at;
        }
        out.write_all(&self.bytes[written..])
    }
}
