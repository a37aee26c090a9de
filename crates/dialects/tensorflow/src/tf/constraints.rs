//! The type and attribute constraints that `tf` rows name.
//!
//! A type constraint lists the elements that a tensor may have, as in `bf16|f32|i32_64`.
//! `tools/tf_ops/spelling.py` has the same names.

use tfmill_ir::schema::constraint::{confine, list_of, standard_attr};
use tfmill_ir::schema::{AttrConstraint, TypeConstraint, split_top_level};
use tfmill_ir::{Attr, AttrKind, Type, TypeKind};

use super::registry::parse::literal;
use crate::types;

/// A set of element types, as bits at their `DataType` numbers.
type Elements = u64;

const fn set(numbers: &[u32]) -> Elements {
    match numbers {
        [] => 0,
        [first, rest @ ..] => 1 << *first | set(rest),
    }
}

const FLOAT: Elements = set(&[1, 2, 14, 19, 24, 25]);
const SIGNED: Elements = set(&[3, 5, 6, 9, 29]);
const INT: Elements = SIGNED | set(&[4, 17, 22, 23, 30]);
const COMPLEX: Elements = set(&[8, 18]);
const NUMBER: Elements = FLOAT | INT | COMPLEX | set(&[11, 12, 13, 15, 16]);

/// Each name, its description in messages, and what it accepts.
const NAMES: &[(&str, &str, Elements)] = &[
    ("dtype", "tf.dtype", NUMBER | set(&[7, 10, 20, 21])),
    ("number", "number", NUMBER),
    ("float", "floating-point", FLOAT),
    ("int", "integer", INT),
    ("signed", "signed integer", SIGNED),
    ("complex", "complex", COMPLEX),
    ("i32_64", "32/64-bit signed integer", set(&[3, 9])),
    ("f32_64", "32/64-bit float", set(&[1, 2])),
    ("bool", "bool", set(&[10])),
    ("bf16", "bfloat16", set(&[14])),
    ("f16", "16-bit float", set(&[19])),
    ("f32", "32-bit float", set(&[1])),
    ("f64", "64-bit float", set(&[2])),
    ("c64", "64-bit complex", set(&[8])),
    ("c128", "128-bit complex", set(&[18])),
    ("i8", "8-bit integer", set(&[6])),
    ("i16", "16-bit integer", set(&[5])),
    ("i32", "32-bit integer", set(&[3])),
    ("i64", "64-bit integer", set(&[9])),
    ("u8", "8-bit unsigned integer", set(&[4])),
    ("u16", "16-bit unsigned integer", set(&[17])),
    ("u32", "32-bit unsigned integer", set(&[22])),
    ("u64", "64-bit unsigned integer", set(&[23])),
    ("qi8", "8-bit quantized integer", set(&[11])),
    ("qi16", "16-bit quantized integer", set(&[15])),
    ("qi32", "32-bit quantized integer", set(&[13])),
    ("qu8", "8-bit quantized unsigned integer", set(&[12])),
    ("qu16", "16-bit quantized unsigned integer", set(&[16])),
    ("string", "string", set(&[7])),
    ("resource", "resource", set(&[20])),
    ("variant", "variant", set(&[21])),
];

/// The set that holds just this element type. A reference counts as its value.
#[inline]
fn singleton(element: Type) -> Elements {
    types::data_type_of(element).map_or(0, |row| 1 << row.number)
}

/// Also open to the other dialects of this crate, whose rows may use the same names.
pub fn type_constraint(text: &str) -> Option<TypeConstraint> {
    match text {
        "plain_i1" => return Some(signless(1)),
        "plain_i32" => return Some(signless(32)),
        "scalar plain_i1" => {
            let scalar = Type::tensor(&[], Type::i1());
            let description = "0D tensor of 1-bit signless integer values";
            return Some(TypeConstraint::new(description, move |ty| ty == scalar));
        }
        _ => {}
    }
    let rows = text.split('|').map(|name| NAMES.iter().find(|row| row.0 == name));
    let rows = rows.collect::<Option<Vec<_>>>()?;
    let descriptions: Vec<&str> = rows.iter().map(|row| row.1).collect();
    let allowed = rows.iter().fold(0, |all, row| all | row.2);
    let accepts = move |ty: Type| match *ty.kind() {
        TypeKind::Tensor { element, .. } => singleton(element) & allowed != 0,
        _ => false,
    };
    Some(TypeConstraint::new(format!("tensor of {} values", descriptions.join(" or ")), accepts))
}

/// Unlike `bool` and `i32`, it takes no reference type.
fn signless(width: u32) -> TypeConstraint {
    let (element, description) = (Type::int(width), format!("{width}-bit signless integer"));
    let accepts = move |ty: Type| ty.is_tensor() && ty.element() == element;
    TypeConstraint::new(format!("tensor of {description} values"), accepts)
}

pub fn attr_constraint(text: &str) -> Option<AttrConstraint> {
    let mut parts = split_top_level(text, &['&']);
    let base = base_attr(parts.next()?)?;
    parts.try_fold(base, confine)
}

fn base_attr(text: &str) -> Option<AttrConstraint> {
    let shape = |text: &str| literal("shape", text);
    Some(match text {
        "data_format" => AttrConstraint {
            description: "'NHWC' or 'NCHW' convnet data format".into(),
            ..standard_attr("enum(NHWC|NCHW)")?
        },
        "shape" => {
            let accepts = |attr| types::as_shape(attr).is_some();
            AttrConstraint::new("TensorFlow shape attribute", accepts).with_literal(shape)
        }
        "shapes" => {
            AttrConstraint::array_of("tensorflow shape attribute array", base_attr("shape")?)
                .with_literal(|text| list_of(text, |item| literal("shape", item)))
        }
        "functions" => {
            let item = standard_attr("symbol")?;
            AttrConstraint::array_of("tensorflow symbol ref array attribute", item)
        }
        "type" => standard_attr("type")?.with_literal(|text| literal("type", text)),
        "types" => standard_attr("types")?.with_literal(|text| literal("list(type)", text)),
        "bool_array" => AttrConstraint::new(
            "i1 dense array attribute",
            |attr: Attr| matches!(*attr.kind(), AttrKind::DenseArray { element, .. } if element == Type::i1()),
        ),
        _ => return None,
    })
}
