//! The `tensor` dialect: casts between shapes, and single elements and sizes.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{
    DYNAMIC, Dialect, Editor, Folded, NewOp, Op, Result, Type, ensure, rule, shapes_compatible,
};
use tfmill_syntax::{DialectSyntax, OpSyntax, Parser, Printer};

tfmill_ir::ops! { slot 4;
    Cast "cast" "(source: tensor) -> (dest: tensor) pure";
    Dim "dim" "(source: tensor, index: index) -> (result: index) pure";
    FromElements "from_elements" "(elements*: any) -> (result: static_tensor) pure";
    Extract "extract" "(tensor: ranked_tensor, indices*: index) -> (result: any) pure";
}

pub static DIALECT: Dialect = Dialect {
    name: "tensor",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Cast, verify_cast), (Extract, verify_extract)]],
    folders: &[&[
        (Cast, fold_cast),
        (Dim, fold_dim),
        (Extract, fold_extract),
        (FromElements, fold_from_elements),
    ]],
    canonical_rules: &[&[rule(Cast, skip_inner_cast)]],
    materialize_constant: |ed, value, ty, loc| {
        (crate::arith::DIALECT.materialize_constant)(ed, value, ty, loc)
    },
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

pub static SYNTAX: DialectSyntax = DialectSyntax {
    dialect: "tensor",
    op: |kind| match kind {
        Cast => Some(CAST_SYNTAX),
        Extract => Some(OpSyntax { parse: parse_extract, print: print_extract }),
        Dim | FromElements => Some(ONE_TYPE_SYNTAX),
        _ => None,
    },
    result_name: Some(|op| {
        Some(if op.is(Extract) { "extracted" } else { op.info().short_name() }.into())
    }),
    ..DialectSyntax::DEFAULT
};

/// `%a {attrs} : from to to`
pub const CAST_SYNTAX: OpSyntax = OpSyntax {
    parse: |p, op| {
        let source = p.operand()?;
        p.optional_attrs(op)?;
        p.expect(b':')?;
        let from = p.ty()?;
        p.expect_keyword("to")?;
        op.results.push(p.ty()?);
        p.add_operands(op, &[source], &[from])
    },
    print: |p, op| {
        p.str(" ").value(op.operand(0)).attrs(op, &[]);
        p.str(" : ").ty(op.operand(0).ty()).str(" to ").ty(op.ty());
    },
};

/// `%a, %b : tensor`, with the type of the only tensor among the operands and the result.
const ONE_TYPE_SYNTAX: OpSyntax = OpSyntax {
    parse: |p, op| {
        let operands = p.operands()?;
        p.optional_attrs(op)?;
        p.expect(b':')?;
        let ty = p.ty()?;
        let (types, result) = match op.kind {
            Dim => (vec![ty, Type::index()], Type::index()),
            _ => (vec![ty.element(); operands.len()], ty),
        };
        op.results.push(result);
        p.add_operands(op, &operands, &types)
    },
    print: |p, op| {
        let ty = if op.is(Dim) { op.operand(0).ty() } else { op.ty() };
        p.str(" ").values(op.operands()).attrs(op, &[]).str(" : ").ty(ty);
    },
};

fn verify_cast(op: Op) -> Result {
    let (from, to) = (op.operand(0).ty(), op.ty());
    let is_compatible =
        from.element() == to.element() && shapes_compatible(from.shape(), to.shape());
    ensure!(
        op,
        is_compatible,
        "operand type '{from}' and result type '{to}' are cast incompatible"
    );
    Ok(())
}

fn verify_extract(op: Op) -> Result {
    let tensor = op.operand(0).ty();
    ensure!(
        op,
        op.ty() == tensor.element(),
        "failed to verify that result type matches element type of tensor"
    );
    ensure!(
        op,
        tensor.rank() == Some(op.operand_count() - 1),
        "incorrect number of indices for extract_element"
    );
    Ok(())
}

fn fold_cast(_: &mut Editor, op: Op) -> Option<Folded> {
    (op.operand(0).ty() == op.ty()).then(|| op.operand(0).into())
}

fn fold_dim(_: &mut Editor, op: Op) -> Option<Folded> {
    let axis = usize::try_from(op.operand(1).constant()?.as_int()?).ok()?;
    let size = op.operand(0).ty().dim(axis).filter(|&size| size != DYNAMIC)?;
    Some(tfmill_ir::Attr::int(size, op.ty()).into())
}

fn fold_from_elements(_: &mut Editor, op: Op) -> Option<Folded> {
    (op.ty().element_count()? == op.operand_count() && op.ty().storage().is_some()).then_some(())?;
    let values: Vec<i64> = op.operands().map(|x| x.constant()?.as_int()).collect::<Option<_>>()?;
    Some(tfmill_ir::Attr::dense_ints(op.ty().element(), op.ty().shape()?, &values).into())
}

fn fold_extract(_: &mut Editor, op: Op) -> Option<Folded> {
    if let Some(list) = op.operand(0).def_of(FromElements).filter(|_| op.operand_count() == 2) {
        let index = usize::try_from(op.operand(1).constant()?.as_int()?).ok()?;
        return list.operands().get(index).map(Folded::from);
    }
    let tensor = op.operand(0).constant_tensor()?;
    let mut position = 0;
    for (index, &size) in op.operands().skip(1).zip(tensor.shape()).filter(|_| !tensor.is_splat()) {
        position = position * size
            + index.constant()?.as_int().filter(|index| (0..size).contains(index))?;
    }
    let scalar = match op.ty().is_float() {
        true => tfmill_ir::Attr::float(
            tensor.float_at(position as usize).filter(|_| tensor.dtype().is_float())?,
            op.ty(),
        ),
        false => tfmill_ir::Attr::int(tensor.int_at(position as usize)?, op.ty()),
    };
    Some(scalar.into())
}

/// Two casts become one, unless the type between them asserts a size that neither end has.
fn skip_inner_cast(ed: &mut Editor, op: Op) -> Option<()> {
    let source = op.operand(0).def_of(Cast)?.operand(0);
    let (from, middle, to) = (source.ty(), op.operand(0).ty(), op.ty());
    let is_implied = middle.shape().is_none_or(|shape| {
        let is_known = |(axis, &size)| size == DYNAMIC || from.dim(axis).or(to.dim(axis)).is_some();
        from.rank().or(to.rank()).is_some() && shape.iter().enumerate().all(is_known)
    });
    (is_implied && shapes_compatible(from.shape(), to.shape())).then_some(())?;
    Cast.at(op.loc()).operand(source).replace(ed, op);
    Some(())
}

/// `tensor.extract %t[%i] : tensor<2xi32>`
fn parse_extract(p: &mut Parser<'_>, op: &mut NewOp) -> Result {
    let (tensor, indices) = (p.operand()?, p.delimited(b"[]", Parser::operand)?);
    p.optional_attrs(op)?;
    p.expect(b':')?;
    let ty = p.ty()?;
    op.results.push(ty.element());
    p.add_operands(op, &[tensor], &[ty])?;
    p.add_operands(op, &indices, &vec![Type::index(); indices.len()])
}

fn print_extract(p: &mut Printer<'_>, op: Op) {
    p.str(" ").value(op.operand(0)).str("[").values(op.operands().slice(1..)).str("]");
    p.attrs(op, &[]).str(" : ").ty(op.operand(0).ty());
}
