//! The text of the dialect's attributes, and the short forms of its ops.

use tfmill_ir::{Attr, NewOp, Op, OpKind, Parametric, Result};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer, RegionStyle};

use crate as tfl;
use crate::attrs;

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tfl",
    op: op_syntax,
    parse_type: |_, mnemonic| Ok((mnemonic == "control").then(attrs::control)),
    parse_attr,
    ..DialectSyntax::DEFAULT
};

fn op_syntax(kind: OpKind) -> Option<OpSyntax> {
    match kind {
        tfl::Add
        | tfl::Div
        | tfl::FloorDiv
        | tfl::Greater
        | tfl::GreaterEqual
        | tfl::Less
        | tfl::LessEqual
        | tfl::LogicalAnd
        | tfl::LogicalOr
        | tfl::Mul
        | tfl::NotEqual
        | tfl::Pow
        | tfl::SquaredDifference
        | tfl::Sub => Some(OpSyntax { parse: parse_binary, print: print_binary }),
        tfl::ControlNode => Some(OpSyntax { parse: parse_control_node, print: print_control_node }),
        _ => None,
    }
}

/// `(%control) controls "tfl.op"(...)`, or with a region in place of the op.
fn parse_control_node(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    if p.at(b'(') {
        for control in p.delimited(b"()", Parser::operand)? {
            op.operands.push(p.resolve(control, attrs::control())?);
        }
    }
    let body = if p.eat_keyword("controls") {
        let body = p.editor().new_region();
        let block = p.editor().add_block(body, []);
        let inner = p.generic_op(block)?;
        p.share_location(inner, op);
        tfl::Yield.at(op.loc).operands(inner.results()).create(p.editor().at_end(block));
        body
    } else {
        p.region(&[])?
    };
    op.results.extend(body.ops().last().into_iter().flat_map(|end| end.operands().types()));
    op.results.push(attrs::control());
    op.regions.push(body);
    p.optional_attrs(op)
}

fn print_control_node(p: &mut Printer<'_>, op: Op) {
    if op.operand_count() > 0 {
        p.str("(").values(op.operands()).str(")");
    }
    match op.region(0).ops().collect::<Vec<_>>()[..] {
        [inner, end] if op.attrs().is_empty() && end.operands().eq(inner.results()) => {
            p.str(" controls ").generic_op(inner)
        }
        _ => _ = p.str(" ").region(op.region(0), RegionStyle::FULL).attrs(op, &[]),
    }
}

/// `%a, %b {attrs} : type` if all types are one, or else `(%a, %b) <{attrs}> : (types) -> type`.
fn parse_binary(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let has_parentheses = p.eat(b'(');
    let operands = p.operands()?;
    if has_parentheses {
        p.expect(b')')?;
        if p.eat(b'<') {
            op.set_attrs(p.dict()?);
            p.expect(b'>')?;
        }
    }
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let (start, ty) = (p.offset(), p.ty()?);
    let same = vec![ty; operands.len()];
    let (inputs, results) = ty.signature().unwrap_or((&same, std::slice::from_ref(&ty)));
    if inputs.len() != operands.len() {
        let (found, wanted) = (operands.len(), inputs.len());
        return Err(
            p.error_at(start, format_args!("{found} operands present, but expected {wanted}"))
        );
    }
    for (operand, &ty) in operands.into_iter().zip(inputs) {
        op.operands.push(p.resolve(operand, ty)?);
    }
    op.results.extend_from_slice(results);
    Ok(())
}

fn print_binary(p: &mut Printer<'_>, op: Op) {
    if op.operands().types().all(|ty| ty == op.ty()) {
        p.str(" ").values(op.operands()).attrs(op, &[]).str(" : ").ty(op.ty());
        return;
    }
    p.str("(").values(op.operands()).str(")");
    let inherent = op.attrs().filtered(|name, _| op.info().is_inherent(name));
    if !inherent.is_empty() {
        p.dict_after(" <", inherent, &[]).str(">");
    }
    p.dict_after(" ", op.discardable_attrs(), &[]).str(" : ").signature(op);
}

fn parse_attr(p: &mut Parser<'_>, mnemonic: &str) -> Result<Option<Attr>> {
    Ok(Some(match mnemonic {
        "mirror_pad_attr" => parse_case(p, &attrs::MIRROR_PAD, &["REFLECT", "SYMMETRIC"])?,
        "lstm_kernel_type_attr" => parse_case(p, &attrs::LSTM_KERNEL, &["FULL", "BASIC"])?,
        "dimension_type_attr" => parse_dimension_type(p)?,
        "const_bytes" => parse_bytes(p)?,
        "sparsity_parameter" => parse_record(p, &attrs::SPARSITY)?,
        "dimension_metadata" => parse_record(p, &attrs::DIMENSION)?,
        "external_buffer" => parse_record(p, &attrs::EXTERNAL_BUFFER)?,
        _ => return Ok(None),
    }))
}

fn parse_case(p: &mut Parser<'_>, def: &'static Parametric, cases: &[&str]) -> Result<Attr> {
    match cases.iter().find(|case| p.eat_keyword(case)) {
        Some(case) => Ok(attrs::case(def, case)),
        None => Err(p.error(format_args!("expected one of: {}", cases.join(", ")))),
    }
}

fn parse_dimension_type(p: &mut Parser<'_>) -> Result<Attr> {
    parse_case(p, &attrs::DIMENSION_TYPE, &["DENSE", "SPARSE_CSR"])
}

fn parse_bytes(p: &mut Parser<'_>) -> Result<Attr> {
    p.expect(b':')?;
    let (start, text) = (p.offset(), p.string()?);
    let Some(digits) = text.strip_prefix(b"0x") else { return Ok(attrs::const_bytes(&text)) };
    let bytes = const_hex::decode(digits).map_err(|_| p.error_at(start, "expected hex digits"))?;
    Ok(attrs::const_bytes(&bytes))
}

fn parse_record(p: &mut Parser<'_>, def: &'static Parametric) -> Result<Attr> {
    let fields = p.delimited(b"<>", |p| {
        let name = p.keyword()?;
        p.expect(b'=')?;
        let value = match name {
            "format" => parse_dimension_type(p)?,
            "dim_metadata" if def == &attrs::SPARSITY => Attr::array(p.separated(|p| {
                if p.at(b'#') { p.attr() } else { parse_record(p, &attrs::DIMENSION) }
            })?),
            _ if p.at(b'[') => Attr::array(p.delimited(b"[]", Parser::integer)?),
            _ => p.attr()?,
        };
        Ok((name, value))
    })?;
    Ok(attrs::record(def, &fields))
}
