//! Types, attributes and locations as MLIR prints them. Ops are printed by `tfmill-syntax`.

mod attrs;
mod floats;
mod types;

use std::fmt::{self, Display};
use std::io::Write as _;
use std::sync::atomic::{AtomicBool, Ordering};

pub use floats::write_float;

#[doc(hidden)]
pub use crate::name::LazyName;
use crate::{Attr, HashMap, Loc, Type};

/// How to print. The default is what diagnostics use.
#[derive(Default)]
pub struct Style {
    pub attr_aliases: HashMap<Attr, String>,
    pub type_aliases: HashMap<Type, String>,
    pub loc_aliases: HashMap<Loc, String>,
    /// Constants with more elements print as `dense_resource<__elided__>`.
    pub elide_above: Option<usize>,
    /// Constants with more elements print in hexadecimal. `None` means 100.
    pub hex_above: Option<usize>,
}

static ALIASED_ITEM_EXISTS: AtomicBool = AtomicBool::new(false);

/// False until an affine map, a tuple or a location attribute is made. Most modules have none,
/// and are then printed without a search for them.
pub fn may_need_aliases() -> bool {
    ALIASED_ITEM_EXISTS.load(Ordering::Relaxed)
}

pub(crate) fn note_aliased_item() {
    ALIASED_ITEM_EXISTS.store(true, Ordering::Relaxed);
}

/// A buffer of MLIR text.
pub struct Writer<'a> {
    pub out: Vec<u8>,
    pub style: &'a Style,
    /// If set, the hexadecimal digits of large constants are left out of `out` and listed here,
    /// with the offset where they belong, for the caller to stream.
    pub deferred: Option<Vec<(usize, crate::Tensor)>>,
}

impl<'a> Writer<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self { out: Vec::new(), style, deferred: None }
    }

    #[inline]
    pub fn str(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub fn int(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.str(itoa::Buffer::new().format(value))
    }

    pub fn display(&mut self, value: impl Display) -> &mut Self {
        write!(self.out, "{value}").expect("writing to memory");
        self
    }

    /// Each item, with `", "` between.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(", ");
            }
            write(self, item);
        }
        self
    }

    /// `bytes` in quotes, with `\0A` escapes.
    pub fn quoted(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.extend(b"\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => {
                    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
                    self.out.extend([b'\\', digit(byte >> 4), digit(byte & 15)]);
                }
            }
        }
        self.str("\"")
    }

    /// `name` as it is if it is an identifier, otherwise quoted.
    pub fn keyword_or_quoted(&mut self, name: &str) -> &mut Self {
        let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte));
        if is_bare { self.str(name) } else { self.quoted(name.as_bytes()) }
    }

    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.str("@").keyword_or_quoted(name)
    }

    /// `!dialect.body` or `#dialect.body`, or `!dialect<body>` where the body is not a plain name
    /// with optional `<...>`.
    fn dialect_symbol(&mut self, sigil: &str, dialect: &str, body: impl FnOnce(&mut Self)) {
        self.str(sigil).str(dialect).str(".");
        let start = self.out.len();
        body(self);
        let text = &self.out[start..];
        let name_end =
            text.iter().position(|&b| !(b.is_ascii_alphanumeric() || b == b'.' || b == b'_'));
        let is_pretty = text.first().is_some_and(u8::is_ascii_alphabetic)
            && name_end.is_none_or(|end| text[end] == b'<' && text.ends_with(b">"));
        if !is_pretty {
            self.out[start - 1] = b'<';
            self.str(">");
        }
    }
}

fn show(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Writer<'_>)) -> fmt::Result {
    let style = Style::default();
    let mut writer = Writer::new(&style);
    write(&mut writer);
    f.write_str(&String::from_utf8_lossy(&writer.out))
}

macro_rules! shown_as_mlir {
    ($($owner:ty: $method:ident),*) => {$(
        impl Display for $owner {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                show(f, |writer| _ = writer.$method(*self))
            }
        }

        impl fmt::Debug for $owner {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Display::fmt(self, f)
            }
        }
    )*};
}

shown_as_mlir!(Type: ty, Attr: attr, Loc: loc);
