//! Attribute dictionaries.

use std::sync::OnceLock;

use crate::{Attr, AttrKind, Name, SmallVec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttr {
    pub name: Name,
    pub value: Attr,
}

/// An immutable, interned dictionary, sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dict(pub(crate) Attr);

type Entries = SmallVec<[NamedAttr; 12]>;

impl Dict {
    /// Where a name repeats, its last value counts.
    pub fn new(entries: impl IntoIterator<Item = (Name, Attr)>) -> Self {
        Self::sorted(entries.into_iter().map(|(name, value)| NamedAttr { name, value }).collect())
    }

    fn sorted(mut entries: Entries) -> Self {
        entries.sort_by_key(|entry| entry.name.as_str());
        entries.dedup_by(|later, earlier| {
            let repeats = later.name == earlier.name;
            if repeats {
                earlier.value = later.value;
            }
            repeats
        });
        Self(Attr::new(AttrKind::Dict(&entries)))
    }

    pub fn empty() -> Self {
        static EMPTY: OnceLock<Dict> = OnceLock::new();
        *EMPTY.get_or_init(|| Self(Attr::new(AttrKind::Dict(&[]))))
    }

    pub fn as_attr(self) -> Attr {
        self.0
    }

    #[inline]
    pub fn entries(self) -> &'static [NamedAttr] {
        match self.0.kind() {
            AttrKind::Dict(entries) => entries,
            _ => &[],
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = (Name, Attr)> + ExactSizeIterator + Clone {
        self.entries().iter().map(|entry| (entry.name, entry.value))
    }

    pub fn is_empty(self) -> bool {
        self.entries().is_empty()
    }

    #[inline]
    pub fn get(self, name: Name) -> Option<Attr> {
        self.entries().iter().find(|entry| entry.name == name).map(|entry| entry.value)
    }

    pub fn contains(self, name: Name) -> bool {
        self.get(name).is_some()
    }

    #[must_use]
    pub fn with(self, name: Name, value: impl Into<Attr>) -> Self {
        let value = value.into();
        if self.get(name) == Some(value) { self } else { self.with_all([(name, value)]) }
    }

    /// This dictionary with `entries` added, replacing those of the same name.
    #[must_use]
    pub fn with_all(self, entries: impl IntoIterator<Item = (Name, Attr)>) -> Self {
        Self::new(self.iter().chain(entries))
    }

    #[must_use]
    pub fn without(self, name: Name) -> Self {
        self.filtered(|other, _| other != name)
    }

    #[must_use]
    pub fn filtered(self, mut keep: impl FnMut(Name, Attr) -> bool) -> Self {
        let kept: Entries =
            self.entries().iter().copied().filter(|entry| keep(entry.name, entry.value)).collect();
        if kept.len() == self.entries().len() {
            self
        } else {
            Self(Attr::new(AttrKind::Dict(&kept)))
        }
    }
}

impl Default for Dict {
    fn default() -> Self {
        Self::empty()
    }
}
