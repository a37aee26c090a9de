//! Writes a SavedModel's folder beside its destination, and then swaps the two.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::{cannot_write, create_beside, write_through};
use crate::Result;
use crate::input::MODEL_FILES;

/// A folder that is being filled.
pub(crate) enum NewFolder {
    Disk(PathBuf),
    Memory(RefCell<BTreeMap<String, Bytes>>),
}

impl NewFolder {
    /// `name` must not leave the folder.
    pub fn write(
        &self,
        name: &str,
        mut content: impl FnMut(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Disk(root) => {
                let path = root.join(name);
                fs::create_dir_all(path.parent().unwrap_or(root))?;
                write_through(File::create(path)?, &mut content)
            }
            Self::Memory(files) => {
                let mut bytes = Vec::new();
                content(&mut bytes)?;
                files.borrow_mut().insert(name.to_owned(), bytes.into());
                Ok(())
            }
        }
    }
}

pub(crate) fn write_folder(path: &Path, fill: &dyn Fn(&NewFolder) -> io::Result<()>) -> Result {
    replace(path, fill).map_err(|error| cannot_write(path, error))
}

fn replace(path: &Path, fill: &dyn Fn(&NewFolder) -> io::Result<()>) -> io::Result<()> {
    // A link that the user made keeps pointing to the result.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
    let exists = target.exists();
    if exists {
        check_replaceable(&target)?;
    }
    let (work, ()) = create_beside(&target, |path| fs::create_dir(path))?;
    let (new, old) = (work.join("new"), work.join("old"));
    let mut result = fill(&NewFolder::Disk(new.clone()));
    if result.is_ok() && !(exists && exchange(&new, &target)) {
        if exists {
            result = fs::rename(&target, &old);
        }
        result = result.and_then(|()| fs::rename(&new, &target));
    }
    // If the old folder cannot go back, it must not be deleted.
    if result.is_err() && old.exists() && fs::rename(&old, &target).is_err() {
        return Err(io::Error::other(format!("the old folder is now {}", old.display())));
    }
    _ = fs::remove_dir_all(work);
    result
}

/// Swaps two folders in one step, so that a kill at any moment leaves one of them in place.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

fn check_replaceable(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        return Err(io::Error::other("a SavedModel is a folder, and this is a file"));
    }
    let is_model = MODEL_FILES.iter().any(|file| folder.join(file).is_file());
    match is_model || folder.read_dir()?.next().is_none() {
        true => Ok(()),
        false => Err(io::Error::other(
            "the folder is neither empty nor a SavedModel, so it is not replaced",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_old_folder_and_nothing_else() {
        let parent = std::env::temp_dir().join(format!("tfmill-folder-{}", std::process::id()));
        fs::create_dir(&parent).unwrap();
        let model = parent.join("model");
        let save = |text: &'static str, outcome: fn() -> io::Result<()>| {
            write_folder(&model, &|new| {
                new.write("saved_model.pb", |out| out.write_all(text.as_bytes())).and(outcome())
            })
        };
        save("old", || Ok(())).unwrap();
        save("new", || Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        assert_eq!(fs::read_to_string(model.join("saved_model.pb")).unwrap(), "old");
        assert_eq!(parent.read_dir().unwrap().count(), 1);
        fs::remove_dir_all(parent).unwrap();
    }
}
