//! The text of the four dialects.

mod attrs;
mod forms;
mod layers;
mod others;
mod regions;

use std::borrow::Cow;

use tfmill_ir::{Op, OpKind, sym};
use tfmill_syntax::{DialectSyntax, OpSyntax};

use crate::{Family, chlo, shape, stable_kind, stablehlo as hlo};

pub static ALL: [DialectSyntax; 4] = [
    DialectSyntax {
        dialect: "stablehlo",
        op: of_op,
        result_name: Some(result_name),
        parse_type: |_, mnemonic| Ok((mnemonic == "token").then(|| Family::Stable.token())),
        parse_attr: |p, mnemonic| attrs::parse(p, "stablehlo", mnemonic),
    },
    DialectSyntax {
        dialect: "mhlo",
        op: of_op,
        result_name: None,
        parse_type: |_, mnemonic| Ok((mnemonic == "token").then(|| Family::Mhlo.token())),
        parse_attr: |p, mnemonic| attrs::parse(p, "mhlo", mnemonic),
    },
    DialectSyntax {
        dialect: "chlo",
        op: of_op,
        parse_attr: |p, mnemonic| attrs::parse(p, "chlo", mnemonic),
        ..DialectSyntax::DEFAULT
    },
    DialectSyntax {
        dialect: "shape",
        op: of_op,
        result_name: Some(result_name),
        parse_type: |_, mnemonic| Ok(shape::type_named(mnemonic)),
        ..DialectSyntax::DEFAULT
    },
];

fn of_op(kind: OpKind) -> Option<OpSyntax> {
    Some(match kind {
        hlo::DotGeneral => layers::DOT_GENERAL,
        hlo::Slice => others::SLICE,
        _ => match stable_kind(kind) {
            hlo::Compare => others::COMPARE,
            hlo::Composite => others::COMPOSITE,
            hlo::Constant | chlo::Constant => others::CONSTANT,
            hlo::Convolution => layers::CONVOLUTION,
            hlo::CustomCall => others::CUSTOM_CALL,
            hlo::GetTupleElement => others::GET_TUPLE_ELEMENT,
            hlo::Reduce => regions::REDUCE,
            hlo::ReducePrecision => others::REDUCE_PRECISION,
            hlo::Return | shape::AssumingYield => regions::RETURN,
            hlo::While => regions::WHILE,
            chlo::TopK | crate::mhlo::TopK => others::TOP_K,
            shape::Assuming => regions::ASSUMING,
            shape::AssumingAll => others::ASSUMING_ALL,
            shape::ConstShape | shape::ConstSize | shape::ConstWitness => others::SHAPE_CONSTANT,
            _ => forms::of(kind).map(|_| forms::SYNTAX)?,
        },
    })
}

fn result_name(op: Op) -> Option<Cow<'static, str>> {
    match op.kind() {
        hlo::Constant => Some(if op.ty().element().is_int() { "c" } else { "cst" }.into()),
        shape::ConstSize => Some(format!("c{}", op.int_attr(sym!("value"))?).into()),
        _ => None,
    }
}
