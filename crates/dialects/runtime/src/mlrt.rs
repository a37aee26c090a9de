//! The `mlrt` dialect: calls on other threads, futures, and control flow.

use tfmill_ir::schema::{Inlining, TypeConstraint};
use tfmill_ir::{Attr, Dialect, Op, OpKind, Parametric, Result, Type, Values, ensure, sym};
use tfmill_syntax::DialectSyntax;

use crate::format::{self, Format, Piece};

tfmill_ir::ops! { slot 24;
    /// Starts a function on another thread. Its results come through promises.
    Async "async" "(args*: any) <callee: flat_symbol> -> (handle: async_handle)";
    AwaitHandle "await_handle" "(handle: async_handle)";
    AwaitAllHandle "await_all_handle" "(handles*: async_handle)";
    AllocateControlFutures "allocate_control_futures" "<num: i32, resultSegmentSizes: i32_array>
        -> (promises*: promise, futures*: future) named_results";
    AwaitControl "await_control" "(future: future)";
    AwaitAllControl "await_all_control" "(futures*: future)";
    PromiseControl "promise_control" "(promise: promise)";
    Cond "cond" "(cond: i1, args*: any) <a_true_fn: flat_symbol, b_false_fn: flat_symbol> -> (results*: any)";
    Case "case" "(branch_index: int32, args*: any) <branches: symbols> -> (results*: any)";
    /// Its body returns the next arguments, then whether to go on.
    While "while" "(cond: i1, args*: any) <body_fn: flat_symbol> -> (results*: any)";
}

static FUTURE: Parametric = Parametric::simple("mlrt", "future");
static PROMISE: Parametric = Parametric::simple("mlrt", "promise");
static ASYNC_HANDLE: Parametric = Parametric::simple("mlrt", "async_handle");

pub fn future() -> Type {
    Type::dialect(&FUTURE, &[])
}

pub fn promise() -> Type {
    Type::dialect(&PROMISE, &[])
}

pub fn async_handle() -> Type {
    Type::dialect(&ASYNC_HANDLE, &[])
}

pub(crate) static DIALECT: Dialect = Dialect {
    name: "mlrt",
    slot: SLOT,
    rows: ROWS,
    type_constraint,
    symbol_verifiers: &[&[
        (Async, |op| check_callee(op, op.attr(sym!("callee")), op.operands(), None)),
        (While, |op| check_branch(op, op.attr(sym!("body_fn")))),
        (Cond, |op| {
            check_branch(op, op.attr(sym!("a_true_fn")))?;
            check_branch(op, op.attr(sym!("b_false_fn")))
        }),
        (Case, |op| {
            let branches = op.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
            branches.iter().try_for_each(|&branch| check_branch(op, Some(branch)))
        }),
    ]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub(crate) static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "mlrt",
    op: format::syntax,
    parse_type: |_, mnemonic| {
        let def =
            [&FUTURE, &PROMISE, &ASYNC_HANDLE].into_iter().find(|def| def.mnemonic == mnemonic);
        Ok(def.map(|def| Type::dialect(def, &[])))
    },
    ..DialectSyntax::DEFAULT
};

pub(crate) fn type_constraint(name: &str) -> Option<TypeConstraint> {
    Some(match name {
        "future" => TypeConstraint::new(name, |ty| ty == future()),
        "promise" => TypeConstraint::new(name, |ty| ty == promise()),
        "async_handle" => TypeConstraint::new(name, |ty| ty == async_handle()),
        "int32" => TypeConstraint::new(name, |ty| ty == Type::int(32)),
        _ => return None,
    })
}

pub(crate) fn format(kind: OpKind) -> Option<Format> {
    use Piece::*;
    Some(match kind {
        Async => &[Call],
        AwaitHandle => &[Operand(async_handle), Attrs],
        AwaitAllHandle => &[Operands(async_handle), Attrs],
        AwaitControl => &[Operand(future), Attrs],
        AwaitAllControl => &[Operands(future), Attrs],
        PromiseControl => &[Operand(promise), Attrs],
        Cond => &[Operand(|| Type::int(1)), Symbol("a_true_fn"), Symbol("b_false_fn"), Call],
        Case => &[Operand(|| Type::int(32)), Symbols("branches"), Call],
        While => &[Operand(|| Type::int(1)), Symbol("body_fn"), Call],
        _ => return None,
    })
}

fn check_branch(op: Op, symbol: Option<Attr>) -> Result {
    check_callee(op, symbol, op.operands().slice(1..), Some(op.results()))
}

fn check_callee(
    op: Op,
    symbol: Option<Attr>,
    arguments: Values,
    results: Option<Values>,
) -> Result {
    let symbol = symbol.unwrap_or_else(Attr::unit);
    let ty = op.resolve(symbol).and_then(|function| function.type_attr(sym!("function_type")));
    let Some((inputs, outputs)) = ty.and_then(Type::signature) else {
        return Err(op.error(format!("refers to {symbol}, which is not a function")));
    };
    let fits = |values: Values, types: &[Type]| values.types().eq(types.iter().copied());
    ensure!(
        op,
        fits(arguments, inputs) && results.is_none_or(|results| fits(results, outputs)),
        "does not match the signature of {symbol}"
    );
    Ok(())
}
