//! TensorFlow's `DataType` numbers, and the reference type that goes with each.

use std::sync::LazyLock;

use tfmill_ir::{FloatKind, Parametric, Type, TypeKind};

use super::{
    DIALECT_NAME, RESOURCE, VARIANT, definition, qint8, qint16, qint32, quint8, quint16, resource,
    string, variant,
};

/// The `DataType` of a reference is that of its value plus this.
pub const REF_OFFSET: i32 = 100;

pub struct DataType {
    pub number: i32,
    /// The enum's name without `DT_`, in lower case.
    pub name: &'static str,
    pub element: fn() -> Type,
    pub reference: Parametric,
}

const fn row(
    number: i32,
    name: &'static str,
    reference: &'static str,
    element: fn() -> Type,
) -> DataType {
    DataType { number, name, element, reference: Parametric::simple(DIALECT_NAME, reference) }
}

fn float(kind: FloatKind) -> Type {
    Type::new(TypeKind::Float(kind))
}

pub static DATA_TYPES: [DataType; 32] = [
    row(1, "float", "f32ref", Type::f32),
    row(2, "double", "f64ref", Type::f64),
    row(3, "int32", "int32ref", Type::i32),
    row(4, "uint8", "uint8ref", || Type::uint(8)),
    row(5, "int16", "int16ref", Type::i16),
    row(6, "int8", "int8ref", Type::i8),
    row(7, "string", "stringref", string),
    row(8, "complex64", "complex64ref", || Type::complex(Type::f32())),
    row(9, "int64", "int64ref", Type::i64),
    row(10, "bool", "boolref", Type::i1),
    row(11, "qint8", "qint8ref", qint8),
    row(12, "quint8", "quint8ref", quint8),
    row(13, "qint32", "qint32ref", qint32),
    row(14, "bfloat16", "bfloat16ref", Type::bf16),
    row(15, "qint16", "qint16ref", qint16),
    row(16, "quint16", "quint16ref", quint16),
    row(17, "uint16", "uint16ref", || Type::uint(16)),
    row(18, "complex128", "complex128ref", || Type::complex(Type::f64())),
    row(19, "half", "halfref", Type::f16),
    row(20, "resource", "resourceref", || resource(&[])),
    row(21, "variant", "variantref", || variant(&[])),
    row(22, "uint32", "uint32ref", || Type::uint(32)),
    row(23, "uint64", "uint64ref", || Type::uint(64)),
    row(24, "float8_e5m2", "float8e5m2ref", || float(FloatKind::F8E5M2)),
    row(25, "float8_e4m3fn", "float8e4m3fnref", || float(FloatKind::F8E4M3FN)),
    row(26, "float8_e4m3fnuz", "float8e4m3fnuzref", || float(FloatKind::F8E4M3FNUZ)),
    row(27, "float8_e4m3b11fnuz", "float8e4m3b11fnuzref", || float(FloatKind::F8E4M3B11FNUZ)),
    row(28, "float8_e5m2fnuz", "float8e5m2fnuzref", || float(FloatKind::F8E5M2FNUZ)),
    row(29, "int4", "int4ref", || Type::int(4)),
    row(30, "uint4", "uint4ref", || Type::uint(4)),
    row(31, "int2", "int2ref", || Type::int(2)),
    row(32, "uint2", "uint2ref", || Type::uint(2)),
];

/// The element type of a `DataType` number, references included.
pub fn from_data_type(number: i32) -> Option<Type> {
    let is_ref = number > REF_OFFSET;
    let plain = if is_ref { number - REF_OFFSET } else { number };
    let row = DATA_TYPES.iter().find(|row| row.number == plain)?;
    Some(if is_ref { Type::dialect(&row.reference, &[]) } else { (row.element)() })
}

/// The element type that TensorFlow calls `name`, such as `float` or `int32`.
pub fn from_data_type_name(name: &str) -> Option<Type> {
    DATA_TYPES.iter().find(|row| row.name == name).map(|row| (row.element)())
}

/// The `DataType` number of a type's elements.
pub fn to_data_type(ty: Type) -> Option<i32> {
    match referenced(ty) {
        Some(row) => Some(row.number + REF_OFFSET),
        None => Some(data_type_of(ty)?.number),
    }
}

/// The row for a type's elements, whether or not they are references.
#[inline]
pub fn data_type_of(ty: Type) -> Option<&'static DataType> {
    static ELEMENTS: LazyLock<[Type; 32]> =
        LazyLock::new(|| DATA_TYPES.each_ref().map(|row| (row.element)()));
    let element = ty.element();
    let row_of = |element| Some(&DATA_TYPES[ELEMENTS.iter().position(|&known| known == element)?]);
    row_of(element).or_else(|| match definition(element)? {
        def if def == &RESOURCE || def == &VARIANT => {
            DATA_TYPES.iter().find(|row| row.name == def.mnemonic)
        }
        _ => referenced(element),
    })
}

#[inline]
fn referenced(ty: Type) -> Option<&'static DataType> {
    let def = definition(ty).filter(|def| def.mnemonic.ends_with("ref"))?;
    DATA_TYPES.iter().find(|row| &row.reference == def)
}

#[inline]
pub fn is_ref(ty: Type) -> bool {
    referenced(ty).is_some()
}

/// `tensor<2x!tf_type.f32ref>` becomes `tensor<2xf32>`; other types stay.
#[inline]
pub fn drop_ref(ty: Type) -> Type {
    referenced(ty).map_or(ty, |row| ty.with_element((row.element)()))
}

/// `tensor<2xf32>` becomes `tensor<2x!tf_type.f32ref>`.
pub fn to_ref(ty: Type) -> Option<Type> {
    Some(ty.with_element(Type::dialect(&data_type_of(ty)?.reference, &[])))
}
