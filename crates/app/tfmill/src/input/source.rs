//! Where the caller says that an input is.

use std::path::{Path, PathBuf};

use tfmill_wire::Bytes;

use super::{Folder, Input, read_all, read_file};
use crate::Result;

/// Where a model or a set of arrays is. A reference to a path turns into this.
#[derive(Clone, Debug)]
pub struct Source(Place);

#[derive(Clone, Debug)]
enum Place {
    Path(PathBuf),
    Memory(Bytes),
}

const IN_MEMORY: &str = "<bytes>";

impl Source {
    /// The content of a file. A SavedModel may be given as a `.zip` or `.tar.gz`.
    pub fn bytes(content: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self(Place::Memory(Bytes::from_owner(content)))
    }

    pub(crate) fn open(&self) -> Result<Input> {
        match &self.0 {
            Place::Path(path) => Input::open(path),
            Place::Memory(bytes) => Input::of_file(IN_MEMORY, bytes.clone(), &Folder::around(None)),
        }
    }

    /// The name for messages, and the content.
    pub(crate) fn read(&self) -> (String, Result<Bytes>) {
        match &self.0 {
            Place::Path(path) if path == Path::new("-") => {
                ("-".to_owned(), read_all(std::io::stdin()))
            }
            Place::Path(path) => (path.display().to_string(), read_file(path)),
            Place::Memory(bytes) => (IN_MEMORY.to_owned(), Ok(bytes.clone())),
        }
    }

    /// In bytes, with all that a folder holds.
    pub(crate) fn size(&self) -> u64 {
        fn of(path: &Path) -> u64 {
            let Ok(entries) = std::fs::read_dir(path) else {
                return path.metadata().map_or(0, |metadata| metadata.len());
            };
            let is_linked_folder = |path: &PathBuf| path.is_symlink() && path.is_dir();
            let paths = entries.flatten().map(|entry| entry.path());
            paths.filter(|path| !is_linked_folder(path)).map(|path| of(&path)).sum()
        }
        match &self.0 {
            Place::Path(path) => of(path),
            Place::Memory(bytes) => bytes.len() as u64,
        }
    }
}

/// `-` is standard input.
impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(path: &P) -> Self {
        Self(Place::Path(path.as_ref().to_owned()))
    }
}
