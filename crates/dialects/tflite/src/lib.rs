//! The `tfl` dialect: the builtin ops of TensorFlow Lite.

pub mod attrs;
mod canonical;
mod checks;
mod constraints;
mod fold;
#[rustfmt::skip]
mod ops;
pub mod quantfork;
pub mod quantization;
pub mod quantizer;
pub mod shapes;
mod syntax;
mod verify;

pub use checks::{check_runnable, check_runtime};
pub use ops::*;
use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::schema::Inlining;
use tfmill_ir::{Attr, Dialect, Editor, Loc, Op, OpInfo, Type, Value, sym};

pub static DIALECT: Dialect = Dialect {
    name: "tfl",
    slot: SLOT,
    rows: ROWS,
    type_constraint: constraints::type_constraint,
    attr_constraint: constraints::attr_constraint,
    configure,
    verifiers: verify::VERIFIERS,
    folders: &[fold::FOLDERS],
    fallback_folder: Some(fold::fold_constants),
    canonical_rules: &[canonical::RULES],
    materialize_constant,
    inlining: Some(Inlining {
        allows_region: |target, _| target.parent().is_some_and(|op| op.is(While)),
        ..Inlining::ALWAYS
    }),
    ..Dialect::DEFAULT
};

pub fn register() {
    tfmill_dialect_tensorflow::register();
    tfmill_ir::schema::register(&DIALECT);
    tfmill_ir::schema::register(&quantfork::DIALECT);
    tfmill_ir::schema::register(&quantizer::DIALECT);
    tfmill_syntax::register(&syntax::SYNTAX);
}

fn configure(info: &mut OpInfo) {
    info.verifiers.push(checks::check_invariants);
    tf::attach_trait_verifiers(info);
    verify::attach_trait_verifiers(info);
}

/// Stands for an optional operand that is left out.
pub fn no_value(ed: &mut Editor, loc: Loc) -> Value {
    NoValue.at(loc).attr(sym!("value"), Attr::unit()).result(Type::none()).value(ed)
}

/// Whether `op` applies no activation function to its result.
pub fn has_no_activation(op: Op) -> bool {
    op.str_attr(attrs::activation()).is_none_or(|name| name == "NONE")
}

fn materialize_constant(ed: &mut Editor, value: Attr, ty: Type, loc: Loc) -> Option<Op> {
    if ty.is_none() {
        return no_value(ed, loc).def();
    }
    let kind = if arith::can_hold(value, ty) { arith::Constant } else { Const };
    value.ty()?.is_shaped().then(|| kind.at(loc).attr(sym!("value"), value).result(ty).create(ed))
}

/// Whether an operand is state that the op's kernel changes in place.
pub fn is_state_operand(op: Op, index: usize) -> bool {
    match op.kind() {
        LSTM | UnidirectionalSequenceLSTM => matches!(index, 18 | 19),
        BidirectionalSequenceLSTM => matches!(index, 35..=38),
        SVDF | UnidirectionalSequenceRNN => index == 4,
        _ => false,
    }
}
