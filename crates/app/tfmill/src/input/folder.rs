//! The files of a SavedModel, on disk or from an archive.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use tfmill_wire::Bytes;

use super::detect::{KERAS_ADVICE, refuse_stand_in};
use super::read_file;
use crate::error::{bail, list};
use crate::{Error, Result};

pub(crate) const MODEL_FILES: [&str; 2] = ["saved_model.pb", "saved_model.pbtxt"];
/// How many levels of enclosing or numbered folders to look through.
const MAX_DEPTH: usize = 8;

#[derive(Clone)]
pub(crate) enum Folder {
    Disk(PathBuf),
    /// Files by their path, with `/` between its parts.
    Archive(BTreeMap<String, Bytes>),
}

impl Folder {
    /// The folder that holds a file. Standard input is in none, so that gives an empty one.
    pub fn around(file: Option<&Path>) -> Self {
        match file.and_then(Path::parent) {
            Some(parent) => Self::Disk(parent.to_owned()),
            None => Self::Archive(BTreeMap::new()),
        }
    }

    /// The content of a file. `name` may come from the model, so it must stay inside the folder.
    pub fn read(&self, name: &str) -> Result<Bytes> {
        let read = || {
            if !is_inside(name) {
                bail!("the path leaves the model's folder");
            }
            let bytes = match self {
                Self::Disk(root) => read_file(&root.join(name))?,
                Self::Archive(files) => {
                    files.get(name).cloned().ok_or(Error::new("no such file"))?
                }
            };
            refuse_stand_in(&bytes).map(|()| bytes)
        };
        read().map_err(|error| error.in_file(name))
    }

    /// The folder that holds the model, and the name of its main file. That is this folder, its
    /// highest numbered version, or in an archive the one folder that has a model.
    pub(super) fn find_saved_model(mut self) -> Result<(Self, &'static str)> {
        for _ in 0..MAX_DEPTH {
            let names = self.names()?;
            if let Some(file) = MODEL_FILES.into_iter().find(|&file| names.contains(file)) {
                return Ok((self, file));
            }
            let versions = names.iter().filter_map(|name| Some((name.parse::<u64>().ok()?, name)));
            let holders: Vec<String> =
                names.iter().filter(|name| self.holds_model(name)).cloned().collect();
            self = match (versions.max(), &holders[..], &self) {
                (Some((_, newest)), ..) => self.enter(newest),
                (_, [only], Self::Archive(_)) => self.enter(only),
                (_, [_, ..], _) => {
                    bail!("there is no saved_model.pb here, but there is in {}", list(&holders))
                }
                _ if names.contains("config.json") && names.contains("model.weights.h5") => {
                    bail!("this is a Keras model; {KERAS_ADVICE}")
                }
                _ => break,
            };
        }
        bail!("saved_model.pb is missing, so this is not a SavedModel")
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        match self {
            Self::Disk(root) => {
                let entries = root.read_dir()?;
                entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
            }
            Self::Archive(files) => {
                Ok(files.keys().filter_map(|path| path.split('/').next()).map(Into::into).collect())
            }
        }
    }

    fn holds_model(&self, name: &str) -> bool {
        match self {
            Self::Disk(root) => MODEL_FILES.iter().any(|file| root.join(name).join(file).exists()),
            Self::Archive(files) => {
                let prefix = format!("{name}/");
                let inside =
                    files.range(prefix.clone()..).take_while(|file| file.0.starts_with(&prefix));
                inside
                    .filter_map(|file| file.0.rsplit('/').next())
                    .any(|file| MODEL_FILES.contains(&file))
            }
        }
    }

    fn enter(self, name: &str) -> Self {
        match self {
            Self::Disk(root) => Self::Disk(root.join(name)),
            Self::Archive(files) => {
                let inside = |(path, bytes): (String, Bytes)| {
                    Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), bytes))
                };
                Self::Archive(files.into_iter().filter_map(inside).collect())
            }
        }
    }
}

/// Whether a path is relative and never climbs.
pub(super) fn is_inside(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive(paths: &[&'static str]) -> Folder {
        Folder::Archive(paths.iter().map(|&path| (path.to_owned(), Bytes::from(path))).collect())
    }

    #[test]
    fn the_highest_version_is_found_inside_an_enclosing_folder() {
        let files = archive(&["README", "m/99/saved_model.pb", "m/0123/saved_model.pb"]);
        let (folder, file) = files.find_saved_model().unwrap();
        assert_eq!(folder.read(file).unwrap(), "m/0123/saved_model.pb");
    }

    #[test]
    fn paths_that_leave_the_folder_are_not_opened() {
        let folder = Folder::Disk(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(folder.read("lib.rs").is_ok());
        for path in ["../Cargo.toml", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")] {
            assert!(folder.read(path).unwrap_err().to_string().contains("leaves"));
        }
    }
}
