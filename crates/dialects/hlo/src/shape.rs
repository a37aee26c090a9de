//! Of the `shape` dialect, what dynamic broadcasting needs.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{Dialect, Parametric, Type};

tfmill_ir::ops! { slot 35;
    Any "any" "(inputs*: any) -> (result: any) pure commutative form(arrow)";
    Assuming "assuming" "(witness: any) -> (results*: any) {body: single} recursive_effects ends_with(shape.assuming_yield)";
    AssumingAll "assuming_all" "(inputs*: any) -> (result: any) pure commutative";
    AssumingYield "assuming_yield" "(results*: any) pure terminator return_like";
    Broadcast "broadcast" "(shapes*: any) <error?: str> -> (result: any) pure commutative form(arrow)";
    Concat "concat" "(lhs: any, rhs: any) -> (result: any) pure form(arrow)";
    ConstShape "const_shape" "<shape: elements> -> (result: any) pure";
    ConstSize "const_size" "<value: typed> -> (result: any) pure";
    ConstWitness "const_witness" "<passing: bool> -> (result: any) pure";
    CstrBroadcastable "cstr_broadcastable" "(shapes*: any) -> (result: any) commutative form(witness)";
    CstrEq "cstr_eq" "(shapes*: any) -> (result: any) commutative form(witness)";
    GetExtent "get_extent" "(shape: any, dim: any) -> (extent: any) pure form(arrow)";
    NumElements "num_elements" "(shape: any) -> (result: any) pure form(arrow)";
    Rank "rank" "(shape: any) -> (rank: any) pure form(arrow)";
    ShapeOf "shape_of" "(arg: any) -> (result: any) pure form(arrow)";
    SplitAt "split_at" "(operand: any, index: any) -> (head: any, tail: any) pure named_results";
    ToExtentTensor "to_extent_tensor" "(input: any) -> (result: tensor) pure form(arrow)";
}

pub static DIALECT: Dialect = Dialect {
    name: "shape",
    slot: SLOT,
    rows: ROWS,
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

static TYPES: [Parametric; 3] = [
    Parametric::simple("shape", "witness"),
    Parametric::simple("shape", "size"),
    Parametric::simple("shape", "shape"),
];

pub fn type_named(mnemonic: &str) -> Option<Type> {
    TYPES.iter().find(|def| def.mnemonic == mnemonic).map(|def| Type::dialect(def, &[]))
}

/// `!shape.witness`, which proves a constraint.
pub fn witness() -> Type {
    Type::dialect(&TYPES[0], &[])
}

pub fn size() -> Type {
    Type::dialect(&TYPES[1], &[])
}
