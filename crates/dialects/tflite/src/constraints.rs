//! The type and attribute constraints that `tfl` rows name.
//!
//! A type constraint is a choice, as in `1D f32|qi8 / none`. After a `~`, the verifier takes
//! any tensor, and only the runtime check is strict. `tools/tf_ops/spelling.py` has the same names.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::schema::constraint::{confine, standard_attr};
use tfmill_ir::schema::{AttrConstraint, TypeConstraint, split_top_level};
use tfmill_ir::{Attr, FloatKind, Parametric, Type};

use crate::attrs;

pub fn type_constraint(text: &str) -> Option<TypeConstraint> {
    let strict = any_of(text.trim_start_matches('~').split(" / ").map(choice))?;
    if !text.starts_with('~') {
        return Some(strict);
    }
    Some(TypeConstraint::new(strict.description, move |ty| ty.is_tensor() || (strict.accepts)(ty)))
}

fn any_of(choices: impl Iterator<Item = Option<TypeConstraint>>) -> Option<TypeConstraint> {
    let choices: Vec<TypeConstraint> = choices.collect::<Option<_>>()?;
    let descriptions: Vec<&str> = choices.iter().map(|choice| &*choice.description).collect();
    let description = descriptions.join(" or ");
    Some(TypeConstraint::new(description, move |ty| choices.iter().any(|one| (one.accepts)(ty))))
}

fn choice(text: &str) -> Option<TypeConstraint> {
    Some(match text {
        "anything" => TypeConstraint::new("any type", |_| true),
        "none" => TypeConstraint::new("none type", Type::is_none),
        "control" => TypeConstraint::new("control", |ty| ty == attrs::control()),
        "state" => TypeConstraint::new("stateful tensor", Type::is_tensor),
        "int" => TypeConstraint::new("tensor of any integer type", |ty| {
            ty.is_tensor() && ty.element().is_int()
        }),
        _ => {
            let (rank, elements) = match text.split_once("D ") {
                Some((rank, elements)) => (Some(rank.parse().ok()?), elements),
                None => (None, text),
            };
            let TypeConstraint { description, accepts } = any_of(elements.split('|').map(element))?;
            let prefix = rank.map_or_else(String::new, |rank: usize| format!("{rank}D "));
            TypeConstraint::new(format!("{prefix}tensor of {description} values"), move |ty| {
                ty.is_tensor() && (rank.is_none() || ty.rank() == rank) && accepts(ty.element())
            })
        }
    })
}

fn element(name: &str) -> Option<TypeConstraint> {
    let exactly =
        |description: &str, wanted: Type| TypeConstraint::new(description, move |ty| ty == wanted);
    Some(match name {
        "any" => TypeConstraint::new("any type", |_| true),
        "bool" => exactly("1-bit signless integer", Type::i1()),
        "i32_64" => TypeConstraint::new("32/64-bit signless integer", |ty| {
            ty == Type::i32() || ty == Type::i64()
        }),
        "bf16" => {
            TypeConstraint::new("bfloat16 type", |ty| ty.float_kind() == Some(FloatKind::BF16))
        }
        "f16" => TypeConstraint::new("16-bit float", |ty| ty.float_kind() == Some(FloatKind::F16)),
        "f32" => exactly("32-bit float", Type::f32()),
        "f64" => exactly("64-bit float", Type::f64()),
        "c64" => exactly("complex type with 32-bit float elements", Type::complex(Type::f32())),
        "c128" => exactly("complex type with 64-bit float elements", Type::complex(Type::f64())),
        "string" => exactly("TFLite string type", types::string()),
        "quint8" => exactly("TFLite quint8 type", types::from_data_type_name("quint8")?),
        "resource" => TypeConstraint::new("resource", types::is_resource),
        _ => {
            let (family, width) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
            let width: u32 = width.parse().ok()?;
            let quantized = |letters: &str, is_signed: bool| {
                TypeConstraint::new(format!("{letters}{width} type"), move |ty| {
                    // Four bits have no name for the unsigned kind.
                    quant::storage_of(ty).is_some_and(|s| {
                        s.width == width && (s.is_signed == is_signed || width == 4)
                    })
                })
            };
            match family {
                "i" => exactly(&format!("{width}-bit signless integer"), Type::int(width)),
                "u" => exactly(&format!("{width}-bit unsigned integer"), Type::uint(width)),
                "qi" => quantized("QI", true),
                "qu" => quantized("QUI", false),
                _ => return None,
            }
        }
    })
}

pub fn attr_constraint(text: &str) -> Option<AttrConstraint> {
    let mut parts = split_top_level(text, &['&']);
    let base = base_attr(parts.next()?)?;
    parts.try_fold(base, narrow)
}

fn base_attr(text: &str) -> Option<AttrConstraint> {
    let of = |description: &str, def: &'static Parametric| {
        AttrConstraint::new(description, move |attr| attr.params(def).is_some())
    };
    let kernel = |case: &'static str| {
        let description =
            format!("lstm_kernel_type whose value is mlir::TFL::LSTMKernelType::{case}");
        AttrConstraint::new(description, move |attr| attr == attrs::case(&attrs::LSTM_KERNEL, case))
    };
    Some(match text {
        "const_bytes" => {
            of("A string attribute representation of compiled bytes", &attrs::CONST_BYTES)
        }
        "external_buffer" => of("Flatbuffer external buffer metadata.", &attrs::EXTERNAL_BUFFER),
        "kernel(BASIC)" => kernel("BASIC"),
        "kernel(FULL)" => kernel("FULL"),
        "mirror_pad" => of("mirror_pad_enum", &attrs::MIRROR_PAD),
        "sparsity" => of("Sparsity parameter.", &attrs::SPARSITY),
        "tensor_type" => AttrConstraint::new("Tensor type attribute", |attr| {
            attr.as_type().is_some_and(Type::is_tensor)
        }),
        _ => return standard_attr(text),
    })
}

fn narrow(base: AttrConstraint, text: &str) -> Option<AttrConstraint> {
    fn number(attr: Attr) -> Option<f64> {
        attr.as_float().or(attr.as_int().map(|value| value as f64))
    }
    if let Some(most) = text.strip_prefix("max_count(") {
        let most: usize = most.strip_suffix(')')?.parse().ok()?;
        let fits = move |attr: Attr| attr.as_array().is_some_and(|items| items.len() <= most);
        return Some(base.and(&format!(" whose size is at most {most}"), fits));
    }
    Some(match text {
        "positive" => base.and(" whose value is positive", |attr| number(attr) > Some(0.0)),
        "non_negative" => {
            base.and(" whose value is non-negative", |attr| number(attr) >= Some(0.0))
        }
        "false" => base.and(" whose value is false", |attr| attr.as_bool() == Some(false)),
        _ => return confine(base, text),
    })
}
