//! Reads the files of a zip or tar archive into memory. Nothing is written to disk, and links and
//! paths that leave the archive are left out.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use tfmill_wire::Bytes;

use super::folder::{Folder, MODEL_FILES, is_inside};
use crate::error::bail;
use crate::{Error, Result};

/// The most that an archive may unpack to.
const MAX_UNPACKED_GIB: u64 = 16;

pub(super) fn unzip(bytes: &[u8]) -> Result<Folder> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut unpacked = Unpacked::default();
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        if member.is_file() {
            let path = String::from_utf8_lossy(member.name_raw()).into_owned();
            unpacked.add(&path, member)?;
        }
    }
    Ok(Folder::Archive(unpacked.files))
}

pub(super) fn untar(bytes: &[u8], is_compressed: bool) -> Result<Folder> {
    let source: Box<dyn Read> = match is_compressed {
        true => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
        false => Box::new(bytes),
    };
    let (mut archive, mut unpacked) = (tar::Archive::new(source), Unpacked::default());
    for member in archive.entries().map_err(damaged)? {
        let member = member.map_err(damaged)?;
        if member.header().entry_type().is_file() {
            let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            unpacked.add(&path, member)?;
        }
    }
    // The checksum of a gzip stream comes at its end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(Folder::Archive(unpacked.files))
}

#[derive(Default)]
struct Unpacked {
    files: BTreeMap<String, Bytes>,
    size: u64,
}

impl Unpacked {
    /// A file that is no part of a SavedModel is listed without its content.
    fn add(&mut self, path: &str, content: impl Read) -> Result {
        let path = path.replace('\\', "/");
        let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if !is_inside(&path) || parts.contains(&"__MACOSX") {
            return Ok(());
        }
        let is_needed =
            |part: &&str| matches!(*part, "variables" | "assets") || MODEL_FILES.contains(part);
        let mut bytes = Vec::new();
        if parts.iter().any(is_needed) {
            let room = (MAX_UNPACKED_GIB << 30) - self.size;
            self.size += content.take(room).read_to_end(&mut bytes).map_err(damaged)? as u64;
            if bytes.len() as u64 == room {
                bail!("the archive holds more than {MAX_UNPACKED_GIB} GiB; unpack it first");
            }
        }
        self.files.insert(parts.join("/"), bytes.into());
        Ok(())
    }
}

fn damaged(error: impl Display) -> Error {
    Error::new(format!("cannot read the archive: {error}"))
}
