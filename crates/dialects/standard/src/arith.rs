//! The `arith` dialect: constants, and the plain arithmetic that turns up beside TensorFlow ops.

use std::borrow::Cow;

use tfmill_ir::schema::Inlining;
use tfmill_ir::{
    Attr, AttrKind, Dialect, Editor, Folded, Loc, NewOp, Op, Result, Sign, Tensor, Type, TypeKind,
    Value, ensure, sym,
};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer};

macro_rules! binary {
    ($constraint:literal, $words:literal) => {
        concat!(
            "(lhs: ",
            $constraint,
            ", rhs: ",
            $constraint,
            ") -> (result: ",
            $constraint,
            ") pure binary ",
            $words
        )
    };
}

tfmill_ir::ops! { slot 2;
    Constant "constant" "<value: typed> -> (result: any) pure constant";
    AddF "addf" binary!("float_like", "commutative");
    SubF "subf" binary!("float_like", "");
    MulF "mulf" binary!("float_like", "commutative");
    DivF "divf" binary!("float_like", "");
    AddI "addi" binary!("int_like", "commutative");
    SubI "subi" binary!("int_like", "");
    MulI "muli" binary!("int_like", "commutative");
    AndI "andi" binary!("int_like", "commutative idempotent");
    OrI "ori" binary!("int_like", "commutative idempotent");
    XOrI "xori" binary!("int_like", "commutative");
    MaxSI "maxsi" binary!("int_like", "commutative idempotent");
    MinSI "minsi" binary!("int_like", "commutative idempotent");
    IndexCast "index_cast" "(in: int_like) -> (out: int_like) pure";
}

pub static DIALECT: Dialect = Dialect {
    name: "arith",
    slot: SLOT,
    rows: ROWS,
    configure: |info| {
        if info.has_tag("binary") {
            info.verifiers.push(verify_same_type);
            info.folders.push(fold_binary);
        }
    },
    verifiers: &[&[(Constant, verify_constant)]],
    folders: &[&[(IndexCast, fold_index_cast)]],
    materialize_constant: |ed, value, ty, loc| {
        can_hold(value, ty).then(|| constant(ed, loc, value).def()).flatten()
    },
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "arith",
    op: |kind| match kind {
        Constant => Some(OpSyntax { parse: parse_constant, print: print_constant }),
        IndexCast => Some(crate::tensor::CAST_SYNTAX),
        _ => kind
            .info()
            .has_tag("binary")
            .then_some(OpSyntax { parse: parse_binary, print: print_binary }),
    },
    result_name: Some(constant_name),
    ..DialectSyntax::DEFAULT
};

/// An `arith.constant` of a typed attribute, at the insertion point.
pub fn constant(ed: &mut Editor, loc: Loc, value: Attr) -> Value {
    Constant.at(loc).attr(sym!("value"), value).results(value.ty()).value(ed)
}

/// Whether an `arith.constant` of type `ty` can hold `value`.
pub fn can_hold(value: Attr, ty: Type) -> bool {
    value.ty() == Some(ty)
        && !matches!(ty.kind(), TypeKind::Int { sign: Sign::Signed | Sign::Unsigned, .. })
}

fn verify_constant(op: Op) -> Result {
    let Some(value) = op.attr(sym!("value")) else { return Ok(()) };
    ensure!(
        op,
        value.ty() == Some(op.ty()),
        "failed to verify that all of {{value, result}} have same type"
    );
    ensure!(op, can_hold(value, op.ty()), "integer return type must be signless");
    Ok(())
}

fn verify_same_type(op: Op) -> Result {
    ensure!(
        op,
        op.operands().types().all(|ty| ty == op.ty()),
        "requires the same type for all operands and results"
    );
    Ok(())
}

/// A scalar or dense constant as a tensor.
fn elements(value: Value) -> Option<Tensor> {
    let (attr, storage) = (value.constant()?, value.ty().storage()?);
    match *attr.kind() {
        AttrKind::Int { value, .. } => Some(Tensor::from_ints(storage, &[], [value])),
        AttrKind::Float { .. } if storage.is_float() => {
            Some(Tensor::from_floats(storage, &[], attr.as_float()))
        }
        _ => attr.as_tensor(),
    }
}

fn fold_binary(_: &mut Editor, op: Op) -> Option<Folded> {
    let rhs = elements(op.operand(1))?;
    let identity = match op.kind() {
        AddF => Some(-0.0f64),
        SubF | AddI | SubI | OrI | XOrI => Some(0.0),
        MulF | DivF | MulI => Some(1.0),
        _ => None,
    };
    let is_stored_as_bits = op.ty().element().is_float() && !rhs.dtype().is_float();
    if is_stored_as_bits {
        return None;
    }
    if identity
        .is_some_and(|identity| rhs.splat_value().map(f64::to_bits) == Some(identity.to_bits()))
    {
        return Some(op.operand(0).into());
    }
    let lhs = elements(op.operand(0))?;
    let count = if lhs.is_splat() && rhs.is_splat() { 1 } else { lhs.len() };
    let results = (0..count).map(|index| apply(op, &lhs, &rhs, index));
    folded_constant(op.ty(), results.collect::<Option<_>>()?)
}

fn apply(op: Op, lhs: &Tensor, rhs: &Tensor, index: usize) -> Option<Attr> {
    let element = op.ty().element();
    if element.is_float() {
        let (a, b) = (lhs.float_at(index)?, rhs.float_at(index)?);
        let value = match op.kind() {
            AddF => a + b,
            SubF => a - b,
            MulF => a * b,
            _ => a / b,
        };
        return Some(Attr::float(value, element));
    }
    let (a, b) = (lhs.int_at(index)?, rhs.int_at(index)?);
    let value = match op.kind() {
        AddI => a.wrapping_add(b),
        SubI => a.wrapping_sub(b),
        MulI => a.wrapping_mul(b),
        AndI => a & b,
        OrI => a | b,
        XOrI => a ^ b,
        // As a signed number, an `i1` that is true is -1.
        _ if element == Type::i1() => return None,
        MaxSI => a.max(b),
        _ => a.min(b),
    };
    Some(Attr::int(value, element))
}

/// The constant of type `ty` with these scalars, or with one scalar throughout.
fn folded_constant(ty: Type, scalars: Vec<Attr>) -> Option<Folded> {
    let Some(shape) = ty.shape() else { return scalars.first().map(|&scalar| scalar.into()) };
    let (storage, length) = (ty.storage()?, [scalars.len() as i64]);
    let flat = match storage.is_float() {
        true => Tensor::from_floats(
            storage,
            &length,
            scalars.iter().filter_map(|scalar| scalar.as_float()),
        ),
        false => {
            Tensor::from_ints(storage, &length, scalars.iter().filter_map(|scalar| scalar.as_int()))
        }
    };
    Some(Attr::dense(ty, flat.reshaped(shape).or_else(|| flat.splat_to(shape))?).into())
}

fn fold_index_cast(_: &mut Editor, op: Op) -> Option<Folded> {
    let source =
        elements(op.operand(0)).filter(|_| op.operand(0).ty().shape() == op.ty().shape())?;
    let values = source.to_ints().filter(|_| op.operand(0).ty().element() != Type::i1())?;
    folded_constant(
        op.ty(),
        values.into_iter().map(|value| Attr::int(value, op.ty().element())).collect(),
    )
}

/// `%true`, `%c3_i32`, `%c3` for an index, and `%cst` for anything else.
fn constant_name(op: Op) -> Option<Cow<'static, str>> {
    let value = op.attr(sym!("value")).filter(|_| op.is(Constant))?;
    Some(match (value.as_bool(), value.as_int()) {
        (Some(flag), _) => flag.to_string().into(),
        (_, Some(number)) if op.ty().is_int() => format!("c{number}_{}", op.ty()).into(),
        (_, Some(number)) => format!("c{number}").into(),
        _ => "cst".into(),
    })
}

/// `arith.constant {attrs} dense<1> : tensor<i32>`
fn parse_constant(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    p.optional_attrs(op)?;
    let (start, value) = (p.offset(), p.attr()?);
    op.results
        .push(value.ty().ok_or_else(|| p.op_error(start, "invalid kind of attribute specified"))?);
    op.set_attr(sym!("value"), value);
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, op: Op) {
    p.attrs(op, &[sym!("value")]);
    op.attr(sym!("value")).into_iter().for_each(|value| _ = p.str(" ").attr(value));
}

/// `arith.addf %a, %b {attrs} : f32`
fn parse_binary(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let operands = p.operands()?;
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let ty = p.ty()?;
    op.results.push(ty);
    p.add_operands(op, &operands, &[ty, ty])
}

fn print_binary(p: &mut Printer<'_>, op: Op) {
    p.str(" ").values(op.operands()).attrs(op, &[]).str(" : ").ty(op.ty());
}
