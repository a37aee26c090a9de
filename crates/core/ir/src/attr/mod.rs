//! Interned attributes.

mod dict;
mod elements;

use std::num::NonZeroU32;
use std::sync::OnceLock;

pub use dict::{Dict, NamedAttr};
pub use elements::Elements;

use crate::store::interner::{Interner, keep};
use crate::store::table::Table;
use crate::{Loc, LocKind, Name, Parametric, Sign, Type, TypeKind};

static TABLE: Table<OnceLock<AttrKind<'static>>> = Table::new();
static ATTRS: Interner<AttrKind<'static>> = Interner::new(&TABLE);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attr(pub(crate) NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrKind<'a> {
    Unit,
    /// Sign-extended, but zero-extended for unsigned types. A boolean is an `i1` of 0 or 1.
    Int {
        value: i64,
        ty: Type,
    },
    /// In the format of `ty`.
    Float {
        bits: u64,
        ty: Type,
    },
    String(&'a [u8]),
    Type(Type),
    Array(&'a [Attr]),
    /// Sorted by name.
    Dict(&'a [NamedAttr]),
    /// `@root::@nested`; never empty.
    Symbol(&'a [Name]),
    /// `dense<...>`. Build it with [`Attr::dense`].
    Dense {
        ty: Type,
        elements: &'a Elements,
    },
    /// `array<i32: ...>`. Floats are held as their bits.
    DenseArray {
        element: Type,
        values: &'a [i64],
    },
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    /// `dense_resource<name>`, whose data is not in the IR.
    Resource {
        ty: Type,
        name: Name,
    },
    Location(LocKind<'a>),
    /// `affine_map<...>`, kept as the text between the brackets.
    AffineMap(Name),
    /// An attribute that a dialect defines. What the parameters mean is up to the dialect.
    Dialect {
        def: &'static Parametric,
        params: &'a [Attr],
    },
    /// An attribute of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        text: Name,
        ty: Option<Type>,
    },
}

impl AttrKind<'_> {
    fn kept(self) -> AttrKind<'static> {
        use AttrKind::*;
        if matches!(self, AffineMap(_)) {
            crate::text::note_aliased_item();
        }
        match self {
            Unit => Unit,
            Int { value, ty } => Int { value, ty },
            Float { bits, ty } => Float { bits, ty },
            String(bytes) => String(keep(bytes)),
            Type(ty) => Type(ty),
            Array(items) => Array(keep(items)),
            Dict(entries) => Dict(keep(entries)),
            Symbol(path) => Symbol(keep(path)),
            Dense { ty, elements } => Dense { ty, elements: elements.kept() },
            DenseArray { element, values } => DenseArray { element, values: keep(values) },
            Sparse { ty, indices, values } => Sparse { ty, indices, values },
            Resource { ty, name } => Resource { ty, name },
            Location(kind) => Location(kind.kept()),
            AffineMap(text) => AffineMap(text),
            Dialect { def, params } => Dialect { def, params: keep(params) },
            Opaque { dialect, text, ty } => Opaque { dialect, text, ty },
        }
    }
}

/// Building attributes. `From` covers the common ones: `bool`, `i32`, `i64`, `f32`, `&str`, `Type`.
impl Attr {
    pub fn new(kind: AttrKind<'_>) -> Self {
        Self(ATTRS.intern(&kind, |known| *known == kind, || kind.kept()))
    }

    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    /// Wraps `value` to the width of `ty`.
    pub fn int(value: i64, ty: Type) -> Self {
        let value = match *ty.kind() {
            TypeKind::Int { width: 0, .. } => 0,
            TypeKind::Int { width: 1, sign: Sign::Signless } => value & 1,
            TypeKind::Int { width: width @ ..64, sign: Sign::Unsigned } => {
                value & (u64::MAX >> (64 - width)) as i64
            }
            TypeKind::Int { width: width @ ..64, .. } => value << (64 - width) >> (64 - width),
            _ => value,
        };
        Self::new(AttrKind::Int { value, ty })
    }

    /// Rounds `value` to `ty`, which must be a float type.
    pub fn float(value: f64, ty: Type) -> Self {
        let bits = ty.float_kind().expect("a float type").encode(value);
        Self::new(AttrKind::Float { bits, ty })
    }

    pub fn string(bytes: impl AsRef<[u8]>) -> Self {
        Self::new(AttrKind::String(bytes.as_ref()))
    }

    pub fn symbol(name: Name) -> Self {
        Self::new(AttrKind::Symbol(&[name]))
    }

    /// `[a, b]`, of anything that converts to an attribute.
    pub fn array<T: Into<Attr>>(items: impl IntoIterator<Item = T>) -> Self {
        let items: crate::SmallVec<[Attr; 8]> = items.into_iter().map(Into::into).collect();
        Self::new(AttrKind::Array(&items))
    }

    /// `array<element: ...>`.
    pub fn dense_array(element: Type, values: &[i64]) -> Self {
        Self::new(AttrKind::DenseArray { element, values })
    }

    pub fn dialect(def: &'static Parametric, params: &[Attr]) -> Self {
        Self::new(AttrKind::Dialect { def, params })
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr),* $(,)?) => {
        $(impl From<$from> for Attr {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        })*
    };
}

conversions! {
    bool => |value| Attr::int(i64::from(value), Type::i1()),
    i32 => |value| Attr::int(i64::from(value), Type::i32()),
    i64 => |value| Attr::int(value, Type::i64()),
    f32 => |value: f32| Attr::new(AttrKind::Float { bits: value.to_bits().into(), ty: Type::f32() }),
    f64 => |value| Attr::float(value, Type::f64()),
    &str => Attr::string,
    String => Attr::string,
    Name => |name: Name| Attr::string(name.as_str()),
    Type => |ty| Attr::new(AttrKind::Type(ty)),
    Dict => Dict::as_attr,
    Loc => |loc: Loc| {
        crate::text::note_aliased_item();
        Attr::new(AttrKind::Location(loc.kind()))
    },
}

/// Reading attributes. Each `as_` method gives `None` for another kind.
impl Attr {
    /// A small number for hashing and for indexing side tables. It varies between runs.
    #[inline]
    pub fn id(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub fn kind(self) -> &'static AttrKind<'static> {
        ATTRS.get(self.0)
    }

    /// The type of a number or of elements.
    pub fn ty(self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Int { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::Sparse { ty, .. }
            | AttrKind::Resource { ty, .. } => Some(ty),
            AttrKind::Opaque { ty, .. } => ty,
            AttrKind::Dialect { def, params } if def.is_typed => params.first()?.as_type(),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match *self.kind() {
            AttrKind::Int { value, ty } if ty == Type::i1() => Some(value != 0),
            _ => None,
        }
    }

    pub fn as_int(self) -> Option<i64> {
        match *self.kind() {
            AttrKind::Int { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn as_float(self) -> Option<f64> {
        match *self.kind() {
            AttrKind::Float { bits, ty } => Some(ty.float_kind()?.decode(bits)),
            _ => None,
        }
    }

    pub fn as_bytes(self) -> Option<&'static [u8]> {
        match *self.kind() {
            AttrKind::String(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// A string that is valid UTF-8.
    pub fn as_str(self) -> Option<&'static str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    pub fn as_type(self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn as_array(self) -> Option<&'static [Attr]> {
        match *self.kind() {
            AttrKind::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_dict(self) -> Option<Dict> {
        matches!(self.kind(), AttrKind::Dict(_)).then_some(Dict(self))
    }

    /// The root name of a symbol reference.
    pub fn as_symbol(self) -> Option<Name> {
        match *self.kind() {
            AttrKind::Symbol(path) => path.first().copied(),
            _ => None,
        }
    }

    pub fn as_loc(self) -> Option<Loc> {
        match *self.kind() {
            AttrKind::Location(kind) => Some(Loc::new(kind)),
            _ => None,
        }
    }

    /// The integers of `[1, 2]`, `array<i64: 1, 2>` or `dense<[1, 2]>`.
    pub fn as_ints(self) -> Option<Vec<i64>> {
        match *self.kind() {
            AttrKind::Array(items) => items.iter().map(|item| item.as_int()).collect(),
            AttrKind::DenseArray { element, values } if element.is_int() => Some(values.to_vec()),
            AttrKind::Dense { ty, .. } if !ty.element().is_float() => self.as_tensor()?.to_ints(),
            _ => None,
        }
    }

    /// The parameters, if this is the dialect attribute `def`.
    pub fn params(self, def: &'static Parametric) -> Option<&'static [Attr]> {
        match *self.kind() {
            AttrKind::Dialect { def: own, params } if own == def => Some(params),
            _ => None,
        }
    }

    /// Visits the attributes directly inside this one.
    pub fn for_each_child(self, mut visit: impl FnMut(Attr)) {
        match *self.kind() {
            AttrKind::Array(items) | AttrKind::Dialect { params: items, .. } => {
                items.iter().copied().for_each(visit);
            }
            AttrKind::Dict(entries) => entries.iter().for_each(|entry| visit(entry.value)),
            AttrKind::Sparse { indices, values, .. } => {
                [indices, values].into_iter().for_each(visit)
            }
            _ => {}
        }
    }

    /// This attribute with every part for which `replace` answers replaced, outermost first.
    pub fn replace_nested(self, replace: &mut dyn FnMut(Attr) -> Option<Attr>) -> Attr {
        if let Some(new) = replace(self) {
            return new;
        }
        let mut nested = |attr: &Attr| attr.replace_nested(replace);
        match *self.kind() {
            AttrKind::Array(items) => Self::array(items.iter().map(nested)),
            AttrKind::Dialect { def, params } => {
                Self::dialect(def, &params.iter().map(nested).collect::<Vec<_>>())
            }
            AttrKind::Dict(entries) => {
                Dict::new(entries.iter().map(|entry| (entry.name, nested(&entry.value)))).into()
            }
            _ => self,
        }
    }
}
