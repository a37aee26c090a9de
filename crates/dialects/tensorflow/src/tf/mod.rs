//! The `tf` dialect: one op for each of TensorFlow's, and a few that exist only in MLIR.

pub mod calls;
mod canonical;
pub(crate) mod constraints;
pub mod device_name;
mod effects;
mod fold;
mod inlining;
pub mod meaning;
pub mod shapes;
#[rustfmt::skip]
mod ops;
pub mod registry;
mod verify;

pub use canonical::inherited_attrs;
pub use effects::can_duplicate;
pub use ops::*;
use tfmill_ir::{Attr, AttrKind, Dialect, Editor, Loc, Op, OpInfo, Type, Value, sym};
pub use verify::attach_trait_verifiers;

pub static DIALECT: Dialect = Dialect {
    name: "tf",
    slot: SLOT,
    rows: ROWS,
    allows_unknown_ops: true,
    type_constraint: constraints::type_constraint,
    attr_constraint: constraints::attr_constraint,
    fallback_folder: Some(meaning::fold_constants),
    configure,
    verifiers: verify::VERIFIERS,
    region_verifiers: verify::REGION_VERIFIERS,
    symbol_verifiers: verify::SYMBOL_VERIFIERS,
    folders: fold::FOLDERS,
    canonical_rules: canonical::RULES,
    materialize_constant,
    inlining: Some(inlining::INLINING),
    ..Dialect::DEFAULT
};

pub fn register() {
    tfmill_ir::schema::register(&DIALECT);
}

fn configure(info: &mut OpInfo) {
    verify::attach_trait_verifiers(info);
    canonical::attach_trait_rules(info);
    effects::attach_hook(info);
    if matches!(info.kind, If | While) {
        info.operands.iter_mut().chain(&mut info.results).for_each(admit_quantized);
    }
}

/// The loops and branches of a `.tflite` file are these ops, and may carry quantized tensors.
fn admit_quantized(port: &mut tfmill_ir::schema::Port) {
    let accepts = std::mem::replace(&mut port.constraint.accepts, Box::new(|_| false));
    let is_quantized = tfmill_dialect_standard::quant::is_quantized;
    port.constraint.accepts = Box::new(move |ty| accepts(ty) || ty.is_tensor() && is_quantized(ty));
}

/// A `tf.Cast` of `value` to `ty`, even if it has that type.
pub fn cast(ed: &mut Editor, loc: Loc, value: Value, ty: Type) -> Value {
    Cast.at(loc).operand(value).attr(sym!("Truncate"), false).result(ty).value(ed)
}

/// A `tf.Const` of a tensor attribute. A bare number becomes a scalar tensor.
///
/// # Panics
/// If `value` is neither.
pub fn constant(ed: &mut Editor, loc: Loc, value: Attr) -> Value {
    let value = as_elements(value).expect("a tensor or a number");
    let ty = value.ty().expect("a tensor has a type");
    Const.at(loc).attr(sym!("value"), value).result(ty).value(ed)
}

fn as_elements(value: Attr) -> Option<Attr> {
    match *value.kind() {
        AttrKind::Int { value, ty } => Some(Attr::dense_ints(ty, &[], &[value])),
        AttrKind::Float { ty, .. } => Attr::splat(Type::tensor(&[], ty), value.as_float()?),
        _ => value.ty()?.is_shaped().then_some(value),
    }
}

fn materialize_constant(ed: &mut Editor, value: Attr, ty: Type, loc: Loc) -> Option<Op> {
    Some(Const.at(loc).attr(sym!("value"), as_elements(value)?).result(ty).create(ed))
}

/// `tf` ops have only the generic form, but constants print as `%cst`.
pub(crate) static SYNTAX: tfmill_syntax::DialectSyntax = tfmill_syntax::DialectSyntax {
    dialect: "tf",
    result_name: Some(|op| op.is(Const).then_some("cst".into())),
    // Old dumps have the prefix `tf` for what is now in `tf_type`.
    parse_type: |p, name| {
        Err(p.error(format_args!("tf dialect has no types, potentially meant !tf_type.{name}")))
    },
    parse_attr: |p, name| {
        Err(p
            .error(format_args!("tf dialect has no attributes, potentially meant #tf_type.{name}")))
    },
    ..tfmill_syntax::DialectSyntax::DEFAULT
};
