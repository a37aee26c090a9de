//! Restores the StableHLO ops that an old `.tflite` file holds as custom ops.
//!
//! `tfl.custom(%x, %y) {custom_code = "stablehlo.add"}` becomes `stablehlo.add %x, %y`. The options
//! are a FlexBuffer map of the attributes.

use tfmill_dialect_hlo::{Family, attrs};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Dict, Name, Op, OpKind, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};
use tfmill_wire::flexbuffer::Flex;

pub const PASS: Pass = Pass::on_functions(
    "tfl-parse-stablehlo-ops",
    "Restores the StableHLO ops that are stored as custom ops.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order().filter(|op| op.is(tfl::Custom)) {
        let code = op.str_attr(sym!("custom_code")).filter(|code| code.starts_with("stablehlo."));
        let Some(kind) = code.and_then(OpKind::listed) else { continue };
        let attrs = attributes(op).ok_or_else(|| op.error("has options that cannot be read"))?;
        kind.at(op.loc()).operands(op.operands()).attrs(attrs).replace(cx.before(op), op);
    }
    Ok(())
}

fn attributes(op: Op) -> Option<Dict> {
    let bytes = tfl::attrs::as_const_bytes(op.attr(sym!("custom_option"))?)?;
    let Flex::Map(entries) = Flex::decode(bytes)? else { return None };
    let entry =
        |(name, value): &(String, Flex)| Some((Name::new(name), attribute(op, name, value)?));
    entries.iter().map(entry).collect::<Option<Vec<_>>>().map(Dict::new)
}

/// A lone number counts as a list of one.
fn numbers(value: &Flex) -> Option<Vec<i64>> {
    value.items().unwrap_or(std::slice::from_ref(value)).iter().map(Flex::as_int).collect()
}

fn case(mnemonic: &str, value: &Flex) -> Option<Attr> {
    let cases = attrs::cases_of(mnemonic)?;
    let case = cases.iter().find(|case| *value == Flex::String(case.as_bytes().to_vec()))?;
    Some(attrs::case("stablehlo", mnemonic, case))
}

fn attribute(op: Op, name: &str, value: &Flex) -> Option<Attr> {
    Some(match (name, value) {
        ("value", _) => constant(op.results().next()?.ty(), value.items()?)?,
        ("comparison_direction", _) => case(name, value)?,
        ("compare_type", _) => case("comparison_type", value)?,
        ("dimension_numbers", _) => convolution_axes(value.items()?)?,
        ("padding", _) => {
            let amounts = numbers(value).filter(|amounts| amounts.len() % 2 == 0)?;
            Attr::dense_ints(Type::i64(), &[amounts.len() as i64 / 2, 2], &amounts)
        }
        ("precision_config", _) => {
            let cases = value.items()?.iter().map(|item| case("precision", item));
            Attr::array(cases.collect::<Option<Vec<_>>>()?)
        }
        ("window_reversal", _) => Family::Stable.flags(&numbers(value)?),
        (_, &Flex::Bool(flag)) => flag.into(),
        (_, &Flex::Int(number)) => number.into(),
        (_, &Flex::Float(number)) => number.into(),
        (_, Flex::String(text)) => Attr::string(text),
        _ => Family::Stable.dims(&numbers(value)?),
    })
}

fn convolution_axes(fields: &[Flex]) -> Option<Attr> {
    let fields: Vec<Vec<i64>> = fields.iter().map(numbers).collect::<Option<_>>()?;
    Some(tfmill_dialect_hlo::dimensions::ConvDims::from_fields(&fields)?.to_attr(Family::Stable))
}

fn constant(ty: Type, items: &[Flex]) -> Option<Attr> {
    let shape = if items.len() == 1 { &[] } else { ty.static_shape()? };
    let tensor = Flex::to_tensor(items, ty.storage()?, shape)?;
    Some(Attr::dense(
        ty,
        if items.len() == 1 { tensor.splat_to(ty.static_shape()?)? } else { tensor },
    ))
}
