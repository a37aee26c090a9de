//! Named arrays, as NumPy's `.npz` files hold them.

mod npy;

use std::io::{self, Read, Write};
use std::path::Path;

use tfmill_ir::Tensor;
use tfmill_tensor::{Element, element_count};
use zip::write::SimpleFileOptions;

use crate::error::bail;
use crate::output::write_output;
use crate::run::dtype_name;
use crate::{Error, Result, Source};

/// Elements of one type, in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array(pub(crate) Tensor);

impl Array {
    /// `None` unless there is one value for each element of the shape.
    pub fn new<T: Element>(shape: &[i64], values: Vec<T>) -> Option<Self> {
        (element_count(shape) == Some(values.len())).then(|| Self(Tensor::from_vec(shape, values)))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[i64] {
        self.0.shape()
    }

    /// As NumPy spells it, such as `float32`.
    pub fn dtype(&self) -> String {
        dtype_name(self.0.dtype())
    }

    /// `None` if the elements are of another type.
    pub fn to_vec<T: Element>(&self) -> Option<Vec<T>> {
        (self.0.dtype() == T::DTYPE).then(|| self.0.values().into_owned())
    }
}

/// Named arrays. Collect them from pairs, or load them from an `.npz` file.
#[derive(Clone, Debug, Default)]
pub struct Arrays {
    /// How messages refer to them.
    pub(crate) file: String,
    pub(crate) items: Vec<(String, Tensor)>,
}

impl Arrays {
    /// Reads an `.npz` file.
    pub fn load(source: impl Into<Source>) -> Result<Self> {
        let (file, bytes) = source.into().read();
        let items = bytes.and_then(|bytes| unzip(&bytes));
        Ok(Self { items: items.map_err(|error| error.in_file(&file))?, file })
    }

    /// Replaces what is at `path` only once all is written. `-` is standard output.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        write_output(path.as_ref(), |out| self.write_to(out))
    }

    /// Writes an `.npz` file.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        // A zip is written by going back to its headers, which a pipe does not allow.
        let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
        for (name, array) in &self.items {
            let options = SimpleFileOptions::default()
                .compression_method(zip::CompressionMethod::Stored)
                .large_file(array.byte_len() > i32::MAX as usize);
            archive.start_file(format!("{name}.npy"), options)?;
            npy::write(array, &mut archive)?;
        }
        out.write_all(archive.finish()?.get_ref())
    }
}

fn unzip(file: &[u8]) -> Result<Vec<(String, Tensor)>> {
    /// The most that compressed arrays may unpack to.
    const MAX_GIB: u64 = 16;
    let Ok(mut archive) = zip::ZipArchive::new(io::Cursor::new(file)) else {
        bail!("this is not a whole .npz file; write one with numpy.savez(path, NAME=array)");
    };
    let (mut items, mut room) = (Vec::new(), MAX_GIB << 30);
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(Error::new)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let name = name.strip_suffix(".npy").unwrap_or(&name).to_owned();
        let (size, mut bytes) = (member.size(), Vec::new());
        if size > room {
            bail!("the arrays take more than {MAX_GIB} GiB");
        }
        room -= size;
        // Reading past the end checks the checksum.
        let read = member.take(size + 1).read_to_end(&mut bytes);
        let array = read.map_err(|error| format!("is damaged: {error}"));
        match array.and_then(|_| npy::read(&bytes.into())) {
            Ok(array) => items.push((name, array)),
            Err(cause) => bail!("`{name}` {cause}"),
        }
    }
    Ok(items)
}

impl FromIterator<(String, Array)> for Arrays {
    fn from_iter<I: IntoIterator<Item = (String, Array)>>(items: I) -> Self {
        let items = items.into_iter().map(|(name, array)| (name, array.0)).collect();
        Self { file: "the inputs".to_owned(), items }
    }
}

impl IntoIterator for Arrays {
    type Item = (String, Array);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.items.into_iter().map(|(name, x)| (name, Array(x)))).into_iter()
    }
}
