//! `tfmill links`.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use super::Command;
use crate::exit::{self, Failure};
use crate::{SCRIPT, TOOLS};

pub const COMMAND: Command = Command {
    name: "links",
    arguments: "FOLDER",
    summary: "Makes a link to tfmill under the name of each of TensorFlow's tools",
    details: &["A file that already has such a name is left as it is.\n"],
    example: "tfmill links bin",
    run,
};

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let folder = match arguments {
        [flag] if flag == "--help" || flag == "-h" => return COMMAND.print_help(),
        [folder] if !folder.to_string_lossy().starts_with('-') => Path::new(folder),
        _ => return Err(COMMAND.needs("a folder")),
    };
    let at = |path: &Path, error| Failure::error(format_args!("{}: {error}", path.display()));
    let program = SCRIPT.get().cloned().map_or_else(std::env::current_exe, Ok);
    let program = program.and_then(fs::canonicalize).map_err(|x| at("tfmill".as_ref(), x))?;
    fs::create_dir_all(folder).map_err(|error| at(folder, error))?;
    for (name, _) in TOOLS {
        let path = folder.join(format!("{name}{EXE_SUFFIX}"));
        match link(&program, &path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(at(&path, error));
            }
            Err(_) if fs::canonicalize(&path).ok().as_ref() != Some(&program) => {
                exit::report(format_args!("{} is something else, and stays\n", path.display()));
            }
            _ => exit::print(format_args!("{}\n", path.display()))?,
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, path)
}

/// Symbolic links need a privilege on Windows.
#[cfg(not(unix))]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    fs::hard_link(program, path)
}
