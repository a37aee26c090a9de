//! The custom forms of the `func` ops.

use tfmill_ir::{Attr, Dict, NewOp, Op, Result, Type, sym};
use tfmill_syntax::{Argument, DialectSyntax, OpSyntax, Parser, Printer, RegionStyle};

use super::function::{dict_at, dict_list};
use super::{Call, Constant, Func, Return};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "func",
    op: |kind| match kind {
        Func => Some(OpSyntax { parse: parse_function, print: print_function }),
        Return => Some(RETURN_SYNTAX),
        Call => Some(OpSyntax { parse: parse_call, print: print_call }),
        Constant => Some(OpSyntax { parse: parse_constant, print: print_constant }),
        _ => None,
    },
    result_name: Some(|op| op.is(Constant).then_some("f".into())),
    ..DialectSyntax::DEFAULT
};

pub const RETURN_SYNTAX: OpSyntax = OpSyntax { parse: parse_return, print: print_return };

/// `private @name(%a: i32 {attrs}) -> (i32 {attrs}) attributes {...} { ... }`
pub fn parse_function(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    if let Some(visibility) =
        ["public", "private", "nested"].into_iter().find(|word| p.eat_keyword(word))
    {
        op.set_attr(sym!("sym_visibility"), visibility.into());
    }
    op.set_attr(sym!("sym_name"), p.symbol_name()?.into());
    let mut arguments: Vec<Argument<'_>> = Vec::new();
    let inputs = p.delimited(b"()", |p| {
        if !p.at(b'%') {
            return type_with_attrs(p).and_then(|input| p.skip_location().map(|()| input));
        }
        p.argument(true)
            .inspect(|&argument| arguments.push(argument))
            .map(|argument| (argument.ty, argument.attrs))
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return Err(p.op_error(p.offset(), "expected SSA identifier"));
    }
    let outputs = match p.eat_arrow() {
        true if p.at(b'(') => p.delimited(b"()", type_with_attrs)?,
        true => vec![(p.ty()?, Dict::empty())],
        false => Vec::new(),
    };
    let (inputs, input_attrs): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
    let (outputs, output_attrs): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
    p.attrs_after_keyword(op)?;
    op.set_attr(sym!("function_type"), Type::function(&inputs, &outputs).into());
    for (name, dicts) in [(sym!("arg_attrs"), input_attrs), (sym!("res_attrs"), output_attrs)] {
        dict_list(&dicts).into_iter().for_each(|list| op.set_attr(name, list));
    }

    let (start, has_body) = (p.offset(), p.at(b'{'));
    let body = if has_body { p.region(&arguments)? } else { p.editor().new_region() };
    if has_body && body.is_empty() {
        return Err(p.op_error(start, "expected non-empty function body"));
    }
    op.regions.push(body);
    Ok(())
}

fn type_with_attrs(p: &mut Parser<'_>) -> Result<(Type, Dict)> {
    Ok((p.ty()?, if p.at(b'{') { p.dict()? } else { Dict::empty() }))
}

pub fn print_function(p: &mut Printer<'_>, op: Op) {
    let (inputs, outputs) =
        op.type_attr(sym!("function_type")).and_then(Type::signature).unwrap_or_default();
    let body = op.region(0);
    if let Some(visibility) = op.str_attr(sym!("sym_visibility")) {
        p.str(" ").str(visibility);
    }
    p.str(" ").symbol(op.symbol_name().map_or("", |name| name.as_str())).str("(");
    p.list(inputs.iter().enumerate(), |p, (index, &ty)| {
        let attrs = dict_at(op, sym!("arg_attrs"), index);
        match body.arguments().get(index) {
            Some(argument) => p.argument(argument, attrs),
            None => p.ty(ty).dict_after(" ", attrs, &[]),
        };
    });
    p.str(")");

    let result_attrs = |index| dict_at(op, sym!("res_attrs"), index);
    match outputs {
        [] => p.str(""),
        [only] if only.signature().is_none() && result_attrs(0).is_empty() => {
            p.str(" -> ").ty(*only)
        }
        _ => {
            let print = |p: &mut Printer<'_>, (index, &ty)| {
                _ = p.ty(ty).dict_after(" ", result_attrs(index), &[])
            };
            p.str(" -> (").list(outputs.iter().enumerate(), print).str(")")
        }
    };
    let shown = [
        sym!("sym_name"),
        sym!("sym_visibility"),
        sym!("function_type"),
        sym!("arg_attrs"),
        sym!("res_attrs"),
    ];
    p.attrs_after_keyword(op, &shown);
    if !body.is_empty() {
        p.str(" ").region(body, RegionStyle::WITHOUT_ARGUMENTS);
    }
}

/// `return {attrs} %a, %b : i32, f32`
fn parse_return(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    p.optional_attrs(op)?;
    p.typed_operands(op)
}

fn print_return(p: &mut Printer<'_>, op: Op) {
    p.attrs(op, &[]).typed_operands(op.operands());
}

/// `call @f(%a) {attrs} : (i32) -> i32`
fn parse_call(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    op.set_attr(sym!("callee"), Attr::symbol(p.symbol_name()?));
    let operands = p.delimited(b"()", Parser::operand)?;
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let start = p.offset();
    let (inputs, outputs) = p
        .signature()?
        .signature()
        .ok_or_else(|| p.op_error(start, "invalid kind of type specified"))?;
    op.results.extend_from_slice(outputs);
    p.add_operands(op, &operands, inputs)
}

fn print_call(p: &mut Printer<'_>, op: Op) {
    op.attr(sym!("callee")).into_iter().for_each(|callee| _ = p.str(" ").attr(callee));
    p.str("(").values(op.operands()).str(")").attrs(op, &[sym!("callee")]).str(" : ").signature(op);
}

/// `constant @f : () -> ()`
fn parse_constant(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    p.optional_attrs(op)?;
    op.set_attr(sym!("value"), Attr::symbol(p.symbol_name()?));
    p.expect(b':')?;
    op.results.push(p.ty()?);
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, op: Op) {
    p.attrs(op, &[sym!("value")]);
    op.attr(sym!("value")).into_iter().for_each(|value| _ = p.str(" ").attr(value));
    p.str(" : ").ty(op.ty());
}
