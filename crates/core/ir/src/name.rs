//! Interned identifiers: attribute names, symbol names, file names.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::OnceLock;

use crate::store::{interner::Interner, table::Table};

static TABLE: Table<OnceLock<&'static str>> = Table::new();
static NAMES: Interner<&'static str> = Interner::new(&TABLE);

/// A string that compares in one instruction. Write literal ones as `sym!("padding")`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) NonZeroU32);

impl Name {
    pub fn new(text: &str) -> Self {
        Self(NAMES.intern(text, |known| *known == text, || Box::leak(text.into())))
    }

    #[inline]
    pub fn as_str(self) -> &'static str {
        NAMES.get(self.0)
    }
}

/// The [`Name`] of a literal, looked up once per call site.
#[macro_export]
macro_rules! sym {
    ($text:expr) => {{
        static NAME: $crate::text::LazyName = $crate::text::LazyName::new($text);
        NAME.get()
    }};
}

#[doc(hidden)]
pub struct LazyName(&'static str, OnceLock<Name>);

impl LazyName {
    pub const fn new(text: &'static str) -> Self {
        Self(text, OnceLock::new())
    }

    #[inline]
    pub fn get(&self) -> Name {
        self.1.get().copied().unwrap_or_else(|| self.intern())
    }

    #[cold]
    fn intern(&self) -> Name {
        *self.1.get_or_init(|| Name::new(self.0))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
