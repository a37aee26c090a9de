//! The `tf_saved_model` dialect: what a SavedModel adds to its functions.
//!
//! A module marked `tf_saved_model.semantics` holds variables, assets and initializers. Its public
//! functions are the exported ones, and each of their arguments is either an input with an
//! `index_path` or is bound to a variable or an asset.

mod verify;

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Dialect, Editor, Name, Op, Type, rule, sym};

tfmill_ir::ops! { slot 11;
    GlobalTensor "global_tensor" "<sym_name: str, value?: elements, type: type, is_mutable?: unit> named";
    SessionInitializer "session_initializer" "<initializers: symbols>";
    Asset "asset" "<sym_name: str, filename: str> symbol";
}

pub static DIALECT: Dialect = Dialect {
    name: "tf_saved_model",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[verify::VERIFIERS],
    verify_attr: Some(verify::attribute),
    canonical_rules: &[&[rule(SessionInitializer, drop_idle_initializers)]],
    ..Dialect::DEFAULT
};

/// The names of the dialect's attributes.
pub mod attr {
    use tfmill_ir::{Name, sym};

    macro_rules! names {
        ($($name:ident),*) => {$(
            pub fn $name() -> Name {
                sym!(concat!("tf_saved_model.", stringify!($name)))
            }
        )*};
    }

    names!(
        semantics,
        under_construction,
        exported_names,
        index_path,
        bound_input,
        initializer_type
    );
}

pub fn is_own_attr(name: Name) -> bool {
    name.starts_with("tf_saved_model.")
}

pub fn has_semantics(module: Op) -> bool {
    module.has_attr(attr::semantics())
}

/// The names under which a function or variable is exported.
pub fn exported_names(op: Op) -> impl Iterator<Item = &'static str> {
    op.attr(attr::exported_names())
        .and_then(Attr::as_array)
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str())
}

pub fn is_exported(op: Op) -> bool {
    exported_names(op).next().is_some()
}

/// The variable or asset that an argument is bound to.
pub fn bound_input(function: Function, index: usize) -> Option<Op> {
    function.resolve(function.arg_attr(index, attr::bound_input())?)
}

/// The type of an argument that is bound to this variable or asset.
pub fn bound_type(target: Op) -> Option<Type> {
    let element = match target.kind() {
        GlobalTensor => crate::types::resource(&[target.type_attr(sym!("type"))?]),
        Asset => crate::types::string(),
        _ => return None,
    };
    Some(Type::tensor(&[], element))
}

/// The functions that the module's `session_initializer` lists.
pub fn initializers(module: Op) -> Vec<Function> {
    let listed = module
        .body()
        .ops()
        .find(|op| op.is(SessionInitializer))
        .and_then(|op| op.attr(sym!("initializers"))?.as_array());
    listed.into_iter().flatten().filter_map(|&name| Function::new(module.resolve(name)?)).collect()
}

/// An initializer that only returns, perhaps after a `tf.NoOp`, need not be run.
fn drop_idle_initializers(ed: &mut Editor, op: Op) -> Option<()> {
    let is_idle = |function: &Function| {
        function.region(0).ops().filter(|op| !op.is(crate::tf::NoOp)).nth(1).is_none()
    };
    let (idle, busy): (Vec<_>, Vec<_>) = initializers(op.parent()?).into_iter().partition(is_idle);
    (!idle.is_empty() || busy.is_empty()).then_some(())?;
    idle.into_iter().for_each(|function| ed.erase(function.op()));
    match busy.is_empty() {
        true => ed.erase(op),
        false => ed.set_attr(
            op,
            sym!("initializers"),
            Attr::array(busy.into_iter().map(Function::symbol)),
        ),
    }
    Some(())
}
