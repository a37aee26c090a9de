//! One elementwise op on a whole tensor, in place of one on each of its parts.

use tfmill_ir::{Attr, Editor, Loc, Op, Rule, Type, Value, rule, sym};

use super::{finish, inherited_attrs, successor};
use crate::tf;
use crate::tf::verify::first_int;

pub(super) static RULES: &[Rule] = &[
    rule(tf::ConcatV2, binary_out_of_concat),
    rule(tf::ConcatV2, unary_out_of_concat),
    rule(tf::Unpack, unary_before_unpack),
];

/// `concat(f(a), f(b))  =>  f(concat(a, b))`
fn unary_out_of_concat(ed: &mut Editor, op: Op) -> Option<()> {
    let parts = op.operand_group(0);
    let kind = parts.get(0)?.def().filter(|first| first.info().has_tag("cwise_unary"))?.kind();
    let inputs = parts.map(|part| Some(part.def_of(kind)?.operand(0)));
    let inputs: Vec<Value> = inputs.collect::<Option<_>>()?;
    let joined = successor(tf::ConcatV2, op).operands(inputs).operands(op.operand_group(1));
    let joined = joined.result(op.ty()).value(ed);
    finish(ed, op, successor(kind, op).operand(joined))
}

/// `f(unpack(x)[0]), f(unpack(x)[1])  =>  unpack(f(x))`
fn unary_before_unpack(ed: &mut Editor, op: Op) -> Option<()> {
    let kind = op.users().next().filter(|first| first.info().has_tag("cwise_unary"))?.kind();
    op.users().all(|user| user.is(kind)).then_some(())?;
    let users: Vec<Op> = op.users().collect();

    let input = op.operand(0);
    let whole = successor(kind, op).operand(input).result(input.ty()).value(ed);
    let parts =
        successor(tf::Unpack, op).optional_attr(sym!("axis"), op.attr_or_default(sym!("axis")));
    let parts = parts.operand(whole).results(op.results().types()).create(ed);
    for user in users {
        super::replace_loosely(ed, user, &[parts.result(user.operand(0).index())]);
    }
    ed.erase(op);
    Some(())
}

/// `concat(a * s, b * t)  =>  concat(a, b) * pack(s, t)`, where `s` and `t` are scalars and each
/// part has size 1 on the last axis. A few parts may lack the op, and get a neutral scalar.
fn binary_out_of_concat(ed: &mut Editor, op: Op) -> Option<()> {
    let (parts, axis_value) = (op.operand_group(0), op.operand(op.operand_count() - 1));
    let kind = parts.get(0)?.def().filter(|first| first.info().has_tag("cwise_binary"))?.kind();
    let axis = first_int(axis_value).filter(|_| axis_value.ty().rank() == Some(0))?;
    let axis = usize::try_from(axis).ok()?;
    op.ty().rank()?;

    let is_column =
        |value: Value| value.ty().rank() == Some(axis + 1) && value.ty().dim(axis) == Some(1);
    let has_columns_at = |side: usize| {
        parts.clone().all(|part| match part.def_of(kind) {
            Some(def) => {
                is_column(def.operand(side)) && def.operand(1 - side).ty().rank() == Some(0)
            }
            None => is_column(part),
        })
    };
    let side = [0, 1].into_iter().find(|&side| has_columns_at(side))?;

    let element = op.ty().element();
    let bare = parts.clone().filter(|part| part.def_of(kind).is_none()).count();
    let neutral = match (kind, side) {
        _ if bare == 0 => None,
        _ if 2 * bare >= parts.len() || !element.is_float() => return None,
        (tf::Mul, _) | (tf::RealDiv, 0) => Some(1.0),
        (tf::Sub, 0) => Some(0.0),
        _ => return None,
    };
    let neutral = neutral.map(|neutral| tf::constant(ed, op.loc(), Attr::float(neutral, element)));

    let axis_value = tf::constant(ed, op.loc(), Attr::int(axis as i64, axis_value.ty().element()));
    let loc = Loc::fused(
        parts.clone().filter_map(|part| Some(part.def_of(kind)?.loc())).chain([op.loc()]),
    );
    let start = |kind: tfmill_ir::OpKind| kind.at(loc).attrs(inherited_attrs(op));
    let operand = |part: Value, side| part.def_of(kind).map(|def| def.operand(side));
    let columns = parts.clone().map(|part| operand(part, side).unwrap_or(part));
    let columns = start(tf::ConcatV2).operands(columns).operand(axis_value).result(op.ty());
    let scalars = parts.clone().filter_map(|part| operand(part, 1 - side).or(neutral));
    let scalars = start(tf::Pack).operands(scalars).attr(sym!("axis"), 0i64);
    let scalars = scalars.result(Type::tensor(&[parts.len() as i64], element));

    let sides = if side == 0 { [columns, scalars] } else { [scalars, columns] };
    let sides = sides.map(|side| side.value(ed));
    finish(ed, op, start(kind).operands(sides))
}
