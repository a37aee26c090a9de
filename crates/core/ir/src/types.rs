//! Interned types.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use crate::store::interner::{Interner, keep};
use crate::store::table::Table;
use crate::{Attr, DType, FloatKind, Name, Parametric};

/// The size of a dimension that is unknown until run time.
pub const DYNAMIC: i64 = -1;

static TABLE: Table<OnceLock<TypeKind<'static>>> = Table::new();
static TYPES: Interner<TypeKind<'static>> = Interner::new(&TABLE);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    None,
    Index,
    Int {
        width: u32,
        sign: Sign,
    },
    Float(FloatKind),
    Complex(Type),
    /// Unranked without a shape.
    Tensor {
        shape: Option<&'a [i64]>,
        element: Type,
        encoding: Option<Attr>,
    },
    /// `attrs` are the layout and memory space, as written.
    MemRef {
        shape: Option<&'a [i64]>,
        element: Type,
        attrs: &'a [Attr],
    },
    Vector {
        shape: &'a [i64],
        element: Type,
    },
    Tuple(&'a [Type]),
    Function {
        inputs: &'a [Type],
        results: &'a [Type],
    },
    /// A type that a dialect defines. What the parameters mean is up to the dialect.
    Dialect {
        def: &'static Parametric,
        params: &'a [Attr],
    },
    /// A type of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        text: Name,
    },
}

impl TypeKind<'_> {
    fn kept(self) -> TypeKind<'static> {
        use TypeKind::*;
        if matches!(self, Tuple(_)) {
            crate::text::note_aliased_item();
        }
        match self {
            None => None,
            Index => Index,
            Int { width, sign } => Int { width, sign },
            Float(kind) => Float(kind),
            Complex(part) => Complex(part),
            Tensor { shape, element, encoding } => {
                Tensor { shape: shape.map(keep), element, encoding }
            }
            MemRef { shape, element, attrs } => {
                MemRef { shape: shape.map(keep), element, attrs: keep(attrs) }
            }
            Vector { shape, element } => Vector { shape: keep(shape), element },
            Tuple(types) => Tuple(keep(types)),
            Function { inputs, results } => {
                Function { inputs: keep(inputs), results: keep(results) }
            }
            Dialect { def, params } => Dialect { def, params: keep(params) },
            Opaque { dialect, text } => Opaque { dialect, text },
        }
    }
}

macro_rules! common_types {
    ($($name:ident: $kind:expr),* $(,)?) => {
        $(pub fn $name() -> Self {
            static TYPE: OnceLock<Type> = OnceLock::new();
            *TYPE.get_or_init(|| Type::new($kind))
        })*
    };
}

/// Building types.
impl Type {
    pub fn new(kind: TypeKind<'_>) -> Self {
        Self(TYPES.intern(&kind, |known| *known == kind, || kind.kept()))
    }

    common_types! {
        none: TypeKind::None,
        index: TypeKind::Index,
        i1: TypeKind::Int { width: 1, sign: Sign::Signless },
        i8: TypeKind::Int { width: 8, sign: Sign::Signless },
        i16: TypeKind::Int { width: 16, sign: Sign::Signless },
        i32: TypeKind::Int { width: 32, sign: Sign::Signless },
        i64: TypeKind::Int { width: 64, sign: Sign::Signless },
        f16: TypeKind::Float(FloatKind::F16),
        bf16: TypeKind::Float(FloatKind::BF16),
        f32: TypeKind::Float(FloatKind::F32),
        f64: TypeKind::Float(FloatKind::F64),
    }

    pub fn int(width: u32) -> Self {
        Self::new(TypeKind::Int { width, sign: Sign::Signless })
    }

    pub fn uint(width: u32) -> Self {
        Self::new(TypeKind::Int { width, sign: Sign::Unsigned })
    }

    pub fn complex(part: Type) -> Self {
        Self::new(TypeKind::Complex(part))
    }

    pub fn tensor(shape: &[i64], element: Type) -> Self {
        Self::shaped(Some(shape), element)
    }

    pub fn unranked(element: Type) -> Self {
        Self::shaped(None, element)
    }

    /// A tensor type that is ranked if `shape` is given.
    pub fn shaped(shape: Option<&[i64]>, element: Type) -> Self {
        Self::new(TypeKind::Tensor { shape, element, encoding: None })
    }

    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::new(TypeKind::Function { inputs, results })
    }

    pub fn dialect(def: &'static Parametric, params: &[Attr]) -> Self {
        Self::new(TypeKind::Dialect { def, params })
    }

    /// The element type that `dtype` stores; `None` for strings, which belong to dialects.
    pub fn of_dtype(dtype: DType) -> Option<Self> {
        let width = dtype.size() as u32 * 8;
        Some(match dtype {
            DType::Bool => Self::i1(),
            DType::I8 | DType::I16 | DType::I32 | DType::I64 => Self::int(width),
            DType::U8 | DType::U16 | DType::U32 | DType::U64 => Self::uint(width),
            DType::F16 => Self::f16(),
            DType::BF16 => Self::bf16(),
            DType::F32 => Self::f32(),
            DType::F64 => Self::f64(),
            DType::C64 => Self::complex(Self::f32()),
            DType::C128 => Self::complex(Self::f64()),
            DType::String => return None,
        })
    }

    /// A ranked tensor of this type's elements.
    pub fn with_shape(self, shape: &[i64]) -> Self {
        Self::tensor(shape, self.element())
    }

    /// This container with other elements; `element` itself if this is no container.
    pub fn with_element(self, element: Type) -> Self {
        Self::new(match *self.kind() {
            TypeKind::Tensor { shape, encoding, .. } => {
                TypeKind::Tensor { shape, element, encoding }
            }
            TypeKind::MemRef { shape, attrs, .. } => TypeKind::MemRef { shape, element, attrs },
            TypeKind::Vector { shape, .. } => TypeKind::Vector { shape, element },
            _ => return element,
        })
    }
}

/// Reading types.
impl Type {
    /// A small number for hashing and for indexing side tables. It varies between runs.
    #[inline]
    pub fn id(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        TYPES.get(self.0)
    }

    /// The element type of a tensor, memref or vector; otherwise the type itself.
    #[inline]
    pub fn element(self) -> Type {
        match *self.kind() {
            TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. }
            | TypeKind::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// The sizes, with [`DYNAMIC`] for unknown ones; `None` unless the type is ranked.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
            TypeKind::Vector { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// The shape, if every size is known.
    pub fn static_shape(self) -> Option<&'static [i64]> {
        self.shape().filter(|shape| !shape.contains(&DYNAMIC))
    }

    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The size of `axis`, if it exists and is known.
    pub fn dim(self, axis: usize) -> Option<i64> {
        self.shape()?.get(axis).copied().filter(|&size| size != DYNAMIC)
    }

    pub fn element_count(self) -> Option<usize> {
        tfmill_tensor::element_count(self.shape()?)
    }

    pub fn encoding(self) -> Option<Attr> {
        match *self.kind() {
            TypeKind::Tensor { encoding, .. } => encoding,
            _ => None,
        }
    }

    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    pub fn is_shaped(self) -> bool {
        self.element() != self
    }

    pub fn is_none(self) -> bool {
        matches!(self.kind(), TypeKind::None)
    }

    /// Any integer type, `i1` included.
    pub fn is_int(self) -> bool {
        matches!(self.kind(), TypeKind::Int { .. })
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self.kind(), TypeKind::Int { sign: Sign::Unsigned, .. })
    }

    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }

    pub fn is_complex(self) -> bool {
        matches!(self.kind(), TypeKind::Complex(_))
    }

    pub fn float_kind(self) -> Option<FloatKind> {
        match *self.kind() {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The width in bits of an integer, index or float.
    pub fn bit_width(self) -> Option<u32> {
        match *self.kind() {
            TypeKind::Int { width, .. } => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(&'static [Type], &'static [Type])> {
        match *self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The parameters, if this is the dialect type `def`.
    pub fn params(self, def: &'static Parametric) -> Option<&'static [Attr]> {
        match *self.kind() {
            TypeKind::Dialect { def: own, params } if own == def => Some(params),
            _ => None,
        }
    }

    /// How a constant stores this type's elements. Narrow integers are stored sign-extended, small
    /// floats as their bits, and dialect types as strings. `None` if no constant can hold them.
    pub fn storage(self) -> Option<DType> {
        Some(match *self.element().kind() {
            TypeKind::Index => DType::I64,
            TypeKind::Int { width: 1, sign: Sign::Signless } => DType::Bool,
            TypeKind::Int { width, sign } => {
                let (signed, unsigned) = match width {
                    0..=8 => (DType::I8, DType::U8),
                    9..=16 => (DType::I16, DType::U16),
                    17..=32 => (DType::I32, DType::U32),
                    33..=64 => (DType::I64, DType::U64),
                    _ => return None,
                };
                if sign == Sign::Unsigned { unsigned } else { signed }
            }
            TypeKind::Float(FloatKind::F16) => DType::F16,
            TypeKind::Float(FloatKind::BF16) => DType::BF16,
            TypeKind::Float(FloatKind::F32) => DType::F32,
            TypeKind::Float(FloatKind::F64) => DType::F64,
            TypeKind::Float(FloatKind::TF32) => DType::U32,
            TypeKind::Float(kind) if kind.width() <= 8 => DType::U8,
            TypeKind::Complex(part) if part == Self::f32() => DType::C64,
            TypeKind::Complex(part) if part == Self::f64() => DType::C128,
            TypeKind::Dialect { .. } | TypeKind::Opaque { .. } => DType::String,
            _ => return None,
        })
    }
}

/// Whether two shapes could be the same at run time. An unranked one matches any.
pub fn shapes_compatible(a: Option<&[i64]>, b: Option<&[i64]>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return true };
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}
