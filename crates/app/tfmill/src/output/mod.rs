//! Writes results so that a failure leaves the old file whole.

mod folder;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub(crate) use folder::{NewFolder, write_folder};

use crate::{Error, Result, job};

const BUFFER_SIZE: usize = 1 << 16;

type Content<'a> = &'a mut dyn FnMut(&mut (dyn Write + Send)) -> io::Result<()>;

/// Writes to a temporary file and renames it to `path`. `-` is standard output, where a closed pipe
/// is no error.
pub fn write_output(
    path: &Path,
    mut content: impl FnMut(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result {
    let (result, name) = match path == Path::new("-") {
        true => (write_through(io::stdout(), &mut content), Path::new("standard output")),
        false => (write_file(path, &mut content), path),
    };
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(cannot_write(name, error)),
        _ => Ok(()),
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::new(format!("cannot write: {}", Error::from(error))).in_file(path.display())
}

fn write_file(path: &Path, content: Content<'_>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming would replace a device, a pipe, or the file that a shell has opened for us. On a
    // folder this gives the fitting error.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|open| path.starts_with(open));
    if is_stream || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return write_through(File::options().append(true).open(path)?, content);
    }
    // A link that the user made keeps pointing to the result.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (temporary, file) = create_beside(&target, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        // Some file systems have no permissions to set.
        _ = file.set_permissions(existing.permissions());
    }
    let result = write_through(file, content).and_then(|()| fs::rename(&temporary, &target));
    result.inspect_err(|_| _ = fs::remove_file(&temporary))
}

/// Makes a file or folder under a name that is free.
fn create_beside<T>(target: &Path, create: fn(&Path) -> io::Result<T>) -> io::Result<(PathBuf, T)> {
    let mut attempt = 0;
    loop {
        let path = target.with_file_name(format!(".tfmill-{}-{attempt}.tmp", std::process::id()));
        match create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            result => return result.map(|created| (path, created)),
        }
    }
}

fn write_through(sink: impl Write + Send, content: Content<'_>) -> io::Result<()> {
    let mut buffered = BufWriter::with_capacity(BUFFER_SIZE, sink);
    content(&mut buffered)?;
    job::check_interruption().map_err(io::Error::other)?;
    buffered.flush()
}
