//! Where an op came from.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::store::interner::keep;
use crate::{Attr, AttrKind, HashSet, Name};

/// A location. The common `file:line:column` is packed into the word itself; any other holds the
/// id of an interned attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Loc(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocKind<'a> {
    Unknown,
    File { file: Name, line: u32, column: u32 },
    Name { name: Name, child: Loc },
    CallSite { callee: Loc, caller: Loc },
    Fused { parts: &'a [Loc], metadata: Option<Attr> },
}

static TRACKS_CALL_SITES: AtomicBool = AtomicBool::new(true);

const COLUMN_BITS: u32 = 16;
const LINE_BITS: u32 = 26;
const FILE_BITS: u32 = 64 - LINE_BITS - COLUMN_BITS;

impl LocKind<'_> {
    pub(crate) fn kept(self) -> LocKind<'static> {
        match self {
            Self::Unknown => LocKind::Unknown,
            Self::File { file, line, column } => LocKind::File { file, line, column },
            Self::Name { name, child } => LocKind::Name { name, child },
            Self::CallSite { callee, caller } => LocKind::CallSite { callee, caller },
            Self::Fused { parts, metadata } => LocKind::Fused { parts: keep(parts), metadata },
        }
    }
}

impl Loc {
    pub const UNKNOWN: Self = Self(0);

    #[inline]
    pub fn new(kind: LocKind<'_>) -> Self {
        match kind {
            LocKind::Unknown => Self::UNKNOWN,
            LocKind::File { file, line, column }
                if file.0.get() >> FILE_BITS | line >> LINE_BITS | column >> COLUMN_BITS == 0 =>
            {
                let file_and_line = u64::from(file.0.get()) << LINE_BITS | u64::from(line);
                Self(file_and_line << COLUMN_BITS | u64::from(column))
            }
            _ => Self(Attr::new(AttrKind::Location(kind)).0.get().into()),
        }
    }

    #[inline]
    pub fn file(file: Name, line: u32, column: u32) -> Self {
        Self::new(LocKind::File { file, line, column })
    }

    pub fn named(name: Name) -> Self {
        Self::new(LocKind::Name { name, child: Self::UNKNOWN })
    }

    pub fn call_site(callee: Loc, caller: Loc) -> Self {
        Self::new(LocKind::CallSite { callee, caller })
    }

    /// Whether inlining records the calls that an op came through. That costs memory for each op at
    /// each level, so a driver that will never show them turns it off.
    pub fn tracks_call_sites() -> bool {
        TRACKS_CALL_SITES.load(Ordering::Relaxed)
    }

    pub fn track_call_sites(on: bool) {
        TRACKS_CALL_SITES.store(on, Ordering::Relaxed);
    }

    /// One location for several. Unknown and repeated ones drop out, and nested fusions flatten.
    pub fn fused(locs: impl IntoIterator<Item = Loc>) -> Self {
        Self::fused_with(locs, None)
    }

    pub fn fused_with(locs: impl IntoIterator<Item = Loc>, metadata: Option<Attr>) -> Self {
        let mut parts = crate::SmallVec::<[Loc; 8]>::new();
        for loc in locs {
            match loc.kind() {
                LocKind::Unknown => {}
                LocKind::Fused { parts: inner, metadata: own } if own == metadata => {
                    parts.extend_from_slice(inner);
                }
                _ => parts.push(loc),
            }
        }
        let mut seen = HashSet::default();
        parts.retain(|part| seen.insert(*part));
        match (&parts[..], metadata) {
            ([], None) => Self::UNKNOWN,
            ([only], None) => *only,
            ([], _) => Self::new(LocKind::Fused { parts: &[Self::UNKNOWN], metadata }),
            (parts, _) => Self::new(LocKind::Fused { parts, metadata }),
        }
    }

    pub fn kind(self) -> LocKind<'static> {
        if let Some(file) = NonZeroU32::new((self.0 >> (LINE_BITS + COLUMN_BITS)) as u32) {
            let line = (self.0 >> COLUMN_BITS) as u32 % (1 << LINE_BITS);
            return LocKind::File {
                file: Name(file),
                line,
                column: self.0 as u32 % (1 << COLUMN_BITS),
            };
        }
        match NonZeroU32::new(self.0 as u32).map(|id| Attr(id).kind()) {
            Some(AttrKind::Location(kind)) => *kind,
            _ => LocKind::Unknown,
        }
    }

    /// This location and those inside it, outermost first and callees before callers.
    pub fn walk(self) -> impl Iterator<Item = LocKind<'static>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let kind = pending.pop()?.kind();
            match kind {
                LocKind::Name { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { parts, .. } => pending.extend(parts.iter().rev()),
                LocKind::Unknown | LocKind::File { .. } => {}
            }
            Some(kind)
        })
    }

    /// The first file, line and column inside this location.
    pub fn position(self) -> Option<(Name, u32, u32)> {
        self.walk().find_map(|kind| match kind {
            LocKind::File { file, line, column } => Some((file, line, column)),
            _ => None,
        })
    }

    /// The name of the node or layer. Imports put the op's type first, as `"Conv2D:"`; skip that.
    pub fn layer_name(self) -> Option<Name> {
        self.walk().find_map(|kind| match kind {
            LocKind::Name { name, .. } if !name.ends_with(':') => Some(name),
            _ => None,
        })
    }
}
