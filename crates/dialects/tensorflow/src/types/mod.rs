//! The `tf_type` dialect: TensorFlow's own element types and attributes.
//!
//! Predicates and accessors here look through a tensor type to its elements.

mod attrs;
mod compatible;
mod data_type;
pub(crate) mod syntax;

pub use attrs::*;
pub use compatible::*;
pub use data_type::*;
use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, Parametric, SmallVec, Type, TypeKind};

pub const DIALECT_NAME: &str = "tf_type";

/// Its parameters are the subtypes, as type attributes. So are those of [`VARIANT`].
pub static RESOURCE: Parametric = Parametric::new(DIALECT_NAME, "resource", print_subtypes);
pub static VARIANT: Parametric = Parametric::new(DIALECT_NAME, "variant", print_subtypes);

macro_rules! plain_types {
    ($($def:ident $name:ident),*) => {
        $(
            pub static $def: Parametric = Parametric::simple(DIALECT_NAME, stringify!($name));

            pub fn $name() -> Type {
                static TYPE: std::sync::OnceLock<Type> = std::sync::OnceLock::new();
                *TYPE.get_or_init(|| Type::dialect(&$def, &[]))
            }
        )*

        static VALUE_TYPES: &[&Parametric] = &[&RESOURCE, &VARIANT, $(&$def),*];
    };
}

plain_types!(STRING string, QINT8 qint8, QINT16 qint16, QINT32 qint32, QUINT8 quint8, QUINT16 quint16);

/// The type `!tf_type.<mnemonic>`. Only [`RESOURCE`] and [`VARIANT`] take parameters.
pub fn type_named(mnemonic: &str) -> Option<&'static Parametric> {
    let references = DATA_TYPES.iter().map(|row| &row.reference);
    VALUE_TYPES.iter().copied().chain(references).find(|def| def.mnemonic == mnemonic)
}

fn print_subtypes(out: &mut Writer<'_>, subtypes: &[Attr]) {
    if !subtypes.is_empty() {
        let types = subtypes.iter().filter_map(|subtype| subtype.as_type());
        out.str("<").list(types, |out, ty| _ = out.ty(ty)).str(">");
    }
}

fn with_params(def: &'static Parametric, subtypes: &[Type]) -> Type {
    let params: SmallVec<[Attr; 2]> = subtypes.iter().map(|&ty| ty.into()).collect();
    Type::dialect(def, &params)
}

pub fn resource(subtypes: &[Type]) -> Type {
    with_params(&RESOURCE, subtypes)
}

pub fn variant(subtypes: &[Type]) -> Type {
    with_params(&VARIANT, subtypes)
}

/// The definition of the element type, if it belongs to this dialect.
#[inline]
pub fn definition(ty: Type) -> Option<&'static Parametric> {
    match *ty.element().kind() {
        TypeKind::Dialect { def, .. } if def.dialect == DIALECT_NAME => Some(def),
        _ => None,
    }
}

pub fn is_resource(ty: Type) -> bool {
    ty.element().params(&RESOURCE).is_some()
}

pub fn is_variant(ty: Type) -> bool {
    ty.element().params(&VARIANT).is_some()
}

pub fn is_string(ty: Type) -> bool {
    ty.element().params(&STRING).is_some()
}

/// Whether the elements are `qint8` or one of its kin.
pub fn is_quantized(ty: Type) -> bool {
    definition(ty).is_some_and(|def| [&QINT8, &QINT16, &QINT32, &QUINT8, &QUINT16].contains(&def))
}

/// What a resource or variant is known to hold. Empty for other types.
pub fn subtypes(ty: Type) -> SmallVec<[Type; 2]> {
    let params = ty.element().params(&RESOURCE).or(ty.element().params(&VARIANT));
    params.unwrap_or_default().iter().filter_map(|param| param.as_type()).collect()
}

/// The subtype, if there is exactly one.
pub fn only_subtype(ty: Type) -> Option<Type> {
    match subtypes(ty)[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// `ty` with other subtypes; `ty` itself unless it is a resource or variant.
pub fn with_subtypes(ty: Type, subtypes: &[Type]) -> Type {
    match definition(ty) {
        Some(def) if def == &RESOURCE || def == &VARIANT => {
            ty.with_element(with_params(def, subtypes))
        }
        _ => ty,
    }
}

pub fn drop_subtypes(ty: Type) -> Type {
    with_subtypes(ty, &[])
}

pub fn drop_ref_and_subtypes(ty: Type) -> Type {
    drop_subtypes(drop_ref(ty))
}

/// Whether a TensorFlow tensor can have this element type.
pub fn is_valid_element(element: Type) -> bool {
    element.is_int()
        || element.is_float()
        || element.is_complex()
        || (!element.is_shaped() && definition(element).is_some())
}
