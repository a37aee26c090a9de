//! Of the `shape` dialect, what dynamic broadcasting needs.

mod canonical;
mod fold;

use tfmill_dialect_standard::arith;
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, DYNAMIC, Dialect, Editor, Loc, Op, Parametric, Type, Value, sym};

tfmill_ir::ops! { slot 35;
    Any "any" "(inputs*: any) -> (result: any) pure commutative form(arrow)";
    Assuming "assuming" "(witness: any) -> (results*: any) {body: single} recursive_effects ends_with(shape.assuming_yield)";
    AssumingAll "assuming_all" "(inputs*: any) -> (result: any) pure commutative";
    AssumingYield "assuming_yield" "(results*: any) pure terminator return_like";
    Broadcast "broadcast" "(shapes*: any) <error?: str> -> (result: any) pure commutative form(arrow)";
    Concat "concat" "(lhs: any, rhs: any) -> (result: any) pure form(arrow)";
    ConstShape "const_shape" "<shape: elements> -> (result: any) pure constant";
    ConstSize "const_size" "<value: typed> -> (result: any) pure constant";
    ConstWitness "const_witness" "<passing: bool> -> (result: any) pure constant";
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
    folders: &[fold::FOLDERS],
    canonical_rules: &[canonical::RULES],
    materialize_constant: materialize,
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

/// `!shape.shape`, a list of sizes of any length.
pub fn list() -> Type {
    Type::dialect(&TYPES[2], &[])
}

/// The tensor that holds the sizes of a shape with this rank.
pub fn extents(rank: Option<usize>) -> Type {
    Type::tensor(&[rank.map_or(DYNAMIC, |rank| rank as i64)], Type::index())
}

fn sizes_attr(sizes: &[i64]) -> Attr {
    Attr::dense_ints(Type::index(), &[sizes.len() as i64], sizes)
}

/// What is known of the sizes that `shape` lists.
fn known_sizes(shape: Value) -> Option<Vec<i64>> {
    let of_tensor = || Some(shape.def_of(ShapeOf)?.operand(0).ty().shape()?.to_vec());
    shape.constant_ints().or_else(of_tensor)
}

fn materialize(ed: &mut Editor, value: Attr, ty: Type, loc: Loc) -> Option<Op> {
    let new = match ty {
        _ if ty == witness() => ConstWitness.at(loc).attr(sym!("passing"), value),
        _ if ty == size() => ConstSize.at(loc).attr(sym!("value"), value),
        _ if ty == list() || ty.is_tensor() && ty.element() == Type::index() => {
            ConstShape.at(loc).attr(sym!("shape"), value)
        }
        _ => return (arith::DIALECT.materialize_constant)(ed, value, ty, loc),
    };
    Some(new.result(ty).create(ed))
}
