//! Versions of StableHLO.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub [u16; 3]);

pub(crate) const PRODUCER_PREFIX: &str = "StableHLO_v";

impl Version {
    pub const OLDEST: Self = Self([0, 9, 0]);
    /// The last whose ops are all in `ops.txt`. A later artifact is read if it needs no others.
    pub const NEWEST: Self = Self([1, 13, 7]);

    pub fn parse(text: &str) -> Option<Self> {
        let parts: Vec<u16> =
            text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        parts.try_into().ok().map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}
