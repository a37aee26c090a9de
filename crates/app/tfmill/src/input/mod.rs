//! Takes input as people have it, and tells its format from its content.

mod archive;
mod detect;
mod folder;
mod source;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use detect::Kind;
pub(crate) use folder::{Folder, MODEL_FILES};
pub use source::Source;
use tfmill_wire::tensorflow::{GraphDef, SavedModel};
use tfmill_wire::{Bytes, protobuf};

use crate::error::bail;
use crate::{Error, Result};

/// Files from this size on are mapped.
const MAPPED_FROM: u64 = 1 << 16;

/// A file or folder that has been opened and recognized, but not imported.
#[derive(Clone)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    SavedModel(SavedModel, Folder),
    GraphDef(GraphDef),
    /// In UTF-8.
    Mlir(Bytes, Folder),
    Bytecode(Bytes),
    Tflite(Bytes),
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let (name, content) = if path == Path::new("-") {
            ("<stdin>".to_owned(), read_all(std::io::stdin()).and_then(|bytes| read(bytes, None)))
        } else if path.is_dir() {
            (path.display().to_string(), read_saved_model(Folder::Disk(path.to_owned())))
        } else {
            (path.display().to_string(), read_file(path).and_then(|bytes| read(bytes, Some(path))))
        };
        Ok(Self { content: content.map_err(|error| error.in_file(&name))?, name })
    }

    /// A file that is in memory. MLIR finds its assets in `folder`.
    pub(crate) fn of_file(name: &str, bytes: Bytes, folder: &Folder) -> Result<Self> {
        let content = match read(bytes, None).map_err(|error| error.in_file(name))? {
            Content::Mlir(text, _) => Content::Mlir(text, folder.clone()),
            content => content,
        };
        Ok(Self { name: name.to_owned(), content })
    }

    /// A SavedModel that is in memory.
    pub(crate) fn of_files(name: &str, files: BTreeMap<String, Bytes>) -> Result<Self> {
        let content = read_saved_model(Folder::Archive(files));
        Ok(Self { name: name.to_owned(), content: content.map_err(|error| error.in_file(name))? })
    }

    /// How messages refer to this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Fails for every other format.
    pub fn into_graph_def(self) -> Result<GraphDef> {
        let graph = match self.content {
            Content::GraphDef(graph) => Ok(graph),
            // Whatever is text and nothing else is taken for MLIR.
            Content::Mlir(text, _) => protobuf::parse(&text).map_err(Error::from),
            _ => Err(Error::new("this is not a GraphDef")),
        };
        graph.map_err(|error| error.in_file(self.name))
    }

    /// Fails for every other format.
    pub fn tflite_bytes(&self) -> Result<&Bytes> {
        match &self.content {
            Content::Tflite(bytes) => Ok(bytes),
            _ => Err(Error::new("this is not a .tflite file").in_file(&self.name)),
        }
    }

    /// The text, in UTF-8, if this is MLIR or is empty.
    pub fn mlir_text(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Mlir(text, _) => Some(text),
            _ => None,
        }
    }
}

fn read(bytes: Bytes, path: Option<&Path>) -> Result<Content> {
    let bytes = detect::to_utf8(bytes)?;
    let beside = || Folder::around(path);
    Ok(match detect::kind_of(&bytes)? {
        Kind::Zip => return read_saved_model(archive::unzip(&bytes)?),
        Kind::Tar { is_compressed } => {
            return read_saved_model(archive::untar(&bytes, is_compressed)?);
        }
        Kind::SavedModel => Content::SavedModel(decode(&bytes, "SavedModel")?, beside()),
        Kind::SavedModelText => Content::SavedModel(protobuf::parse(&bytes)?, beside()),
        Kind::GraphDef => Content::GraphDef(decode(&bytes, "GraphDef")?),
        Kind::GraphDefText => Content::GraphDef(protobuf::parse(&bytes)?),
        Kind::Mlir => Content::Mlir(bytes, beside()),
        Kind::Bytecode => Content::Bytecode(bytes),
        Kind::Tflite => Content::Tflite(bytes),
    })
}

fn read_saved_model(folder: Folder) -> Result<Content> {
    let (folder, file) = folder.find_saved_model()?;
    let read = |bytes| {
        let bytes = detect::to_utf8(bytes)?;
        match detect::kind_of(&bytes)? {
            _ if bytes.is_empty() => bail!("the file is empty"),
            Kind::SavedModelText | Kind::GraphDefText | Kind::Mlir => Ok(protobuf::parse(&bytes)?),
            _ => decode(&bytes, "SavedModel"),
        }
    };
    let model = read(folder.read(file)?).map_err(|error: Error| error.in_file(file))?;
    Ok(Content::SavedModel(model, folder))
}

fn decode<M: protobuf::Message + Default>(bytes: &Bytes, what: &str) -> Result<M> {
    protobuf::decode(bytes).map_err(|error| Error::new(format!("not a valid {what}: {error}")))
}

fn read_file(path: &Path) -> Result<Bytes> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() < MAPPED_FROM {
        return read_all(file);
    }
    #[expect(unsafe_code, reason = "mapping is what keeps weights from being copied")]
    // SAFETY: the mapping is only read. We replace files by renaming, which leaves it intact; that
    // no other program rewrites the model while it is being converted has to be assumed.
    let mapping = unsafe { memmap2::Mmap::map(&file) };
    mapping.map(Bytes::from_owner).or_else(|_| read_all(file))
}

fn read_all(mut source: impl Read) -> Result<Bytes> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
