//! The `func` dialect: functions, calls and returns.

mod function;
mod syntax;

pub use function::Function;
pub use syntax::{RETURN_SYNTAX, SYNTAX, parse_function, print_function};
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, Op, Result, Type, Values, ensure, sym};

tfmill_ir::ops! { slot 1;
    Func "func" "<sym_name: str, function_type: function_type, sym_visibility?: str,
        arg_attrs?: dicts, res_attrs?: dicts, no_inline?: unit> {body}
        isolated symbol function default_dialect(func)";
    Return "return" "(operands*: any) pure terminator return_like parent(func.func)";
    Call "call" "(operands*: any) <callee: flat_symbol, arg_attrs?: dicts, res_attrs?: dicts,
        no_inline?: unit> -> (results*: any) calls(callee)";
    Constant "constant" "<value: flat_symbol> -> (result: any) pure constant";
}

pub static DIALECT: Dialect = Dialect {
    name: "func",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Return, verify_return)]],
    symbol_verifiers: &[&[(Call, verify_call)]],
    materialize_constant: |ed, value, ty, loc| {
        value.as_symbol().map(|_| Constant.at(loc).attr(sym!("value"), value).result(ty).create(ed))
    },
    inlining: Some(Inlining {
        allows_call: |call, callee| {
            !call.has_attr(sym!("no_inline")) && !callee.has_attr(sym!("no_inline"))
        },
        ..Inlining::ALWAYS
    }),
    ..Dialect::DEFAULT
};

/// A call of `callee`, at the insertion point.
pub fn call(
    ed: &mut tfmill_ir::Editor,
    loc: tfmill_ir::Loc,
    callee: Function,
    arguments: impl IntoIterator<Item = tfmill_ir::Value>,
) -> Op {
    let call = Call.at(loc).operands(arguments).results(callee.outputs().iter().copied());
    call.attr(sym!("callee"), callee.symbol()).create(ed)
}

/// The first place where the values do not have the types, with the type found and the one wanted.
fn mismatch(values: Values, types: &[Type]) -> Option<(usize, Type, Type)> {
    let mut pairs = values.types().zip(types).enumerate();
    pairs
        .find(|(_, (found, wanted))| found != *wanted)
        .map(|(index, (found, &wanted))| (index, found, wanted))
}

fn verify_return(op: Op) -> Result {
    let Some(function) = op.parent().and_then(Function::new) else { return Ok(()) };
    let (found, wanted) = (op.operand_count(), function.outputs().len());
    ensure!(
        op,
        found == wanted,
        "has {found} operands, but enclosing function (@{}) returns {wanted}",
        function.name()
    );
    let Some((index, found, wanted)) = mismatch(op.operands(), function.outputs()) else {
        return Ok(());
    };
    Err(op.bare_error(format_args!(
        "type of return operand {index} ('{found}') doesn't match function result type ('{wanted}') in function @{}",
        function.name()
    )))
}

fn verify_call(op: Op) -> Result {
    let Some(callee) = op.callee().and_then(Function::new) else {
        let name =
            op.attr(sym!("callee")).and_then(Attr::as_symbol).map_or("", |name| name.as_str());
        return Err(op.error(format_args!("'{name}' does not reference a valid function")));
    };
    ensure!(
        op,
        op.operand_count() == callee.inputs().len(),
        "incorrect number of operands for callee"
    );
    if let Some((index, found, wanted)) = mismatch(op.operands(), callee.inputs()) {
        return Err(op.error(format_args!(
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}' for operand number {index}"
        )));
    }
    ensure!(
        op,
        op.result_count() == callee.outputs().len(),
        "incorrect number of results for callee"
    );
    let Some((index, ..)) = mismatch(op.results(), callee.outputs()) else { return Ok(()) };
    let quoted =
        |types: &[Type]| types.iter().map(|ty| format!("'{ty}'")).collect::<Vec<_>>().join(", ");
    Err(op
        .error(format_args!("result type mismatch at index {index}"))
        .with_note(
            op.loc(),
            format_args!("      op result types: {}", quoted(&op.results().type_vec())),
        )
        .with_note(op.loc(), format_args!("function result types: {}", quoted(callee.outputs()))))
}
