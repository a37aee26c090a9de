//! The short forms of products and convolutions.

use tfmill_ir::{Attr, Name, NewOp, Op, Result, Type, sym};
use tfmill_syntax::{OpSyntax, Parser, Printer};

use super::attrs::{conv_dims, integers, key};
use super::forms::{leading_operands, parse_types, parse_value, print_types, print_value};
use crate::Family;
use crate::dimensions::{ConvDims, DotDims};

pub const DOT_GENERAL: OpSyntax = OpSyntax { parse: parse_dot, print: print_dot };
pub const CONVOLUTION: OpSyntax = OpSyntax { parse: parse_convolution, print: print_convolution };

/// `%a, %b, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [...]`
fn parse_dot(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let operands = leading_operands(p)?;
    let mut pair = |name: &str| -> Result<(Vec<i64>, Vec<i64>)> {
        if !p.at_keyword(name) {
            return Ok(Default::default());
        }
        let left = key(p, name).and_then(|()| integers(p))?;
        let right = p.expect_keyword("x").and_then(|()| integers(p))?;
        p.eat(b',');
        Ok((left, right))
    };
    let (lhs_batching, rhs_batching) = pair("batching_dims")?;
    let (lhs_contracting, rhs_contracting) = pair("contracting_dims")?;
    let axes = DotDims { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting };
    op.set_attr(DotDims::attr_name(), axes.to_attr(Family::Stable));
    if p.at_keyword("precision") {
        key(p, "precision")?;
        op.set_attr(sym!("precision_config"), parse_value(p, sym!("precision_config"))?);
    }
    parse_types(p, op, &operands, "full")
}

fn print_dot(p: &mut Printer<'_>, op: Op) {
    let axes = DotDims::of(op).unwrap_or_default();
    p.str(" ").values(op.operands());
    if !axes.lhs_batching.is_empty() {
        p.str(&format!(", batching_dims = {:?} x {:?}", axes.lhs_batching, axes.rhs_batching));
    }
    p.str(&format!(", contracting_dims = {:?} x {:?}", axes.lhs_contracting, axes.rhs_contracting));
    if let Some(precision) = op.attr(sym!("precision_config")) {
        print_value(p.str(", precision = "), precision);
    }
    print_types(p, op, &[DotDims::attr_name(), sym!("precision_config")], "full");
}

const WINDOW: [(&str, &str); 5] = [
    ("stride", "window_strides"),
    ("pad", "padding"),
    ("lhs_dilate", "lhs_dilation"),
    ("rhs_dilate", "rhs_dilation"),
    ("reverse", "window_reversal"),
];

/// `(%a, %b) dim_numbers = [...]x[...]->[...], window = {stride = [1], pad = [[0, 0]]}`
fn parse_convolution(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let family = Family::of(op.kind).unwrap_or(Family::Stable);
    let operands = p.delimited(b"()", Parser::operand)?;
    key(p, "dim_numbers")?;
    op.set_attr(ConvDims::attr_name(), conv_dims(p)?.to_attr(family));
    p.expect(b',')?;
    key(p, "window")?;
    p.delimited(b"{}", |p| {
        let (start, word) = (p.offset(), p.keyword()?);
        let found = WINDOW.iter().find(|row| row.0 == word);
        let &(_, name) =
            found.ok_or_else(|| p.error_at(start, format_args!("Unexpected keyword {word}")))?;
        p.expect(b'=')?;
        let flag = |p: &mut Parser<'_>| {
            if p.at_number() { p.integer() } else { Ok((p.keyword()? == "true").into()) }
        };
        let value = match word {
            "reverse" => family.flags(&p.delimited(b"[]", flag)?),
            "pad" => {
                let pairs = p.delimited(b"[]", integers)?;
                if pairs.iter().any(|pair| pair.len() != 2) {
                    return Err(p.error_at(start, "Expected array with 2 elements"));
                }
                Attr::dense_ints(Type::i64(), &[pairs.len() as i64, 2], &pairs.concat())
            }
            _ => family.dims(&integers(p)?),
        };
        op.set_attr(name.into(), value);
        Ok(())
    })?;
    parse_types(p, op, &operands, "full")
}

fn print_convolution(p: &mut Printer<'_>, op: Op) {
    let entry = |&(word, name): &(&str, &str)| {
        let numbers = op.ints_attr(name.into())?;
        Some(match word {
            "pad" => format!("{word} = {:?}", numbers.chunks(2).collect::<Vec<_>>()),
            "reverse" if op.dialect_name() == "stablehlo" => {
                format!("{word} = {:?}", numbers.iter().map(|&flag| flag != 0).collect::<Vec<_>>())
            }
            _ => format!("{word} = {numbers:?}"),
        })
    };
    let window = WINDOW.iter().filter_map(entry).collect::<Vec<_>>().join(", ");
    let axes = ConvDims::of(op).unwrap_or_default();
    p.str("(").values(op.operands()).str(&format!(") dim_numbers = {axes}, window = {{{window}}}"));
    let shown: Vec<Name> =
        WINDOW.iter().map(|row| row.1.into()).chain([ConvDims::attr_name()]).collect();
    print_types(p, op, &shown, "full");
}
