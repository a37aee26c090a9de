//! The rules of a module with SavedModel semantics.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::schema::AttrSite;
use tfmill_ir::{
    Attr, AttrKind, HashMap, HashSet, Name, Op, OpKind, Result, Type, Verifier, builtin, ensure,
    shapes_compatible, sym,
};

use super::*;

pub(super) static VERIFIERS: &[(OpKind, Verifier)] =
    &[(GlobalTensor, global_tensor), (SessionInitializer, session_initializer)];

/// Like `ensure!`, for the messages that do not start with the op's name.
macro_rules! require {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($op.bare_error(format_args!($($message)+))),
        }
    };
}

fn global_tensor(op: Op) -> Result {
    let ty = op.type_attr(sym!("type")).unwrap_or_else(Type::none);
    if let Some(held) = op.attr(sym!("value")).and_then(Attr::ty) {
        let is_compatible = ty.is_tensor()
            && ty.element() == held.element()
            && shapes_compatible(ty.shape(), held.shape());
        require!(
            op,
            is_compatible,
            "'type' and 'value' attributes should have compatible tensor types"
        );
    }
    let is_fit = op.has_attr(sym!("is_mutable")) || ty.static_shape().is_some();
    require!(
        op,
        is_fit,
        "'type' attribute for immutable 'tf_saved_model.global_tensor' should have a static shape"
    );
    Ok(())
}

fn session_initializer(op: Op) -> Result {
    for &name in op.attr(sym!("initializers")).and_then(Attr::as_array).unwrap_or_default() {
        let Some(function) = op.resolve(name).and_then(Function::new) else {
            return Err(op.error("the initializer function does not exist"));
        };
        ensure!(
            op,
            function.outputs().is_empty(),
            "the initializer function should have no output"
        );
        ensure!(op, is_exported(function.op()), "the initializer function should be exported");
        ensure!(
            op,
            exported_names(function.op()).count() == 1,
            "the initializer function should have only one exported names"
        );
    }
    Ok(())
}

pub(super) fn attribute(op: Op, site: AttrSite, name: Name, value: Attr) -> Result {
    match (site, name.strip_prefix("tf_saved_model.").unwrap_or_default()) {
        (AttrSite::Op, "semantics") => module(op),
        (AttrSite::Op, "exported_names") => names(op, value),
        (AttrSite::Op, "initializer_type") => initializer_type(op, value),
        (AttrSite::Op, "under_construction") => Ok(()),
        (AttrSite::Op, _) => {
            Err(op.bare_error(format_args!("unknown tf_saved_model dialect attribute '{name}'")))
        }
        (_, "index_path") => index_path(op, value),
        (AttrSite::Argument(index), "bound_input") => binding(op, index, value),
        (AttrSite::Argument(_), _) => {
            Err(op
                .bare_error(format_args!("unknown tf_saved_model dialect arg attribute '{name}'")))
        }
        (AttrSite::Result(_), _) => Err(
            op.bare_error(format_args!("unknown tf_saved_model dialect result attribute '{name}'"))
        ),
    }
}

fn index_path(op: Op, value: Attr) -> Result {
    let Some(path) = value.as_array() else {
        return Err(op.bare_error("'tf_saved_model.index_path' attribute should be an ArrayAttr"));
    };
    let is_step = |step: &Attr| step.as_bytes().is_some() || step.ty() == Some(Type::i64());
    require!(
        op,
        path.iter().all(is_step),
        "'tf_saved_model.index_path' elements should be strings or 64-bit integers"
    );
    Ok(())
}

fn binding(op: Op, index: usize, value: Attr) -> Result {
    let AttrKind::Symbol([name]) = value.kind() else {
        return Err(
            op.bare_error("'tf_saved_model.bound_input' attribute should be a FlatSymbolRefAttr")
        );
    };
    let Some(wanted) = op.resolve(value).and_then(bound_type) else {
        let rule = "'tf_saved_model.bound_input' attribute must reference a valid symbol";
        return Err(op.bare_error(format_args!("{rule}, got invalid symbol '{name}'")));
    };
    let found = Function::new(op).map_or(wanted, |function| function.inputs()[index]);
    require!(
        op,
        found == wanted,
        "bound input with type '{found}' expected to have type '{wanted}'"
    );
    Ok(())
}

fn initializer_type(op: Op, value: Attr) -> Result {
    require!(
        op,
        op.is(func::Func),
        "Attribute tf_saved_model.initializer_type should be on a func::FuncOp."
    );
    let Some(kind) = value.as_str() else {
        return Err(
            op.bare_error("Attribute tf_saved_model.initializer_type should be a StringAttr.")
        );
    };
    let rule = "tf_saved_model.initializer_type should be one of 'restore_op' or 'init_op'";
    require!(op, matches!(kind, "restore_op" | "init_op"), "{rule}. Got: {kind}");
    Ok(())
}

fn names(op: Op, value: Attr) -> Result {
    const NAME: &str = "'tf_saved_model.exported_names'";
    require!(
        op,
        op.is(func::Func) || op.is(GlobalTensor),
        "{NAME} must be on a 'func' or 'tf_saved_model.global_tensor' op"
    );
    let are_strings =
        value.as_array().is_some_and(|names| names.iter().all(|name| name.as_bytes().is_some()));
    require!(op, are_strings, "{NAME} must be an array of strings");
    let is_in_model = op.parent().is_some_and(has_semantics);
    require!(
        op,
        is_in_model,
        "{NAME} must be on an op whose immediate parent has attribute 'tf_saved_model.semantics'"
    );
    Function::new(op).map_or(Ok(()), exported_function)
}

fn exported_function(function: Function) -> Result {
    let is_under_construction =
        function.parent().is_some_and(|module| module.has_attr(attr::under_construction()));
    let mut bound = HashSet::default();
    for attrs in function.all_arg_attrs() {
        if let Some(target) = attrs.get(attr::bound_input()) {
            require!(
                function,
                bound.insert(target) || is_under_construction,
                "duplicate 'tf_saved_model.bound_input' binding"
            );
        } else if attrs.contains(attr::index_path()) {
            let rule = "all 'tf_saved_model.index_path' arg attributes should precede all 'tf_saved_model.bound_input' arg attributes";
            require!(function, bound.is_empty(), "{rule}");
        } else {
            let rule = "all arguments should have 'tf_saved_model.index_path', 'tf_saved_model.bound_input' or 'tf.resource_name' attributes";
            require!(function, attrs.contains(sym!("tf.resource_name")), "{rule}");
            require!(
                function,
                is_under_construction,
                "'tf.resource_name' attribute is not allowed unless it is being under construction"
            );
        }
    }
    let have_paths =
        function.all_result_attrs().iter().all(|attrs| attrs.contains(attr::index_path()));
    require!(
        function,
        have_paths,
        "all results should have 'tf_saved_model.index_path' attributes"
    );
    Ok(())
}

fn module(module: Op) -> Result {
    require!(
        module,
        module.is(builtin::Module),
        "'tf_saved_model.semantics' must be on a module op"
    );
    let Some(body) = module.regions().next().and_then(|region| region.entry()) else {
        return Ok(());
    };
    let mut exporters: HashMap<&str, Op> = HashMap::default();
    for op in body.ops() {
        for name in exported_names(op) {
            if let Some(first) = exporters.insert(name, op) {
                let error = op.bare_error(format_args!("duplicate exported name '{name}'"));
                return Err(error.with_note(first.loc(), "previously seen here"));
            }
        }
    }
    // Names that are no array are reported when their own op is verified.
    let is_readable = |function: &Function| {
        function.attr(attr::exported_names()).is_none_or(|names| names.as_array().is_some())
    };
    Function::all_in(module).filter(is_readable).try_for_each(visibility)?;
    if let Some(second) = body.ops().filter(|op| op.is(SessionInitializer)).nth(1) {
        return Err(second.bare_error("there must be no more than one session_initializer op"));
    }
    no_calls_to_exports(module)
}

fn visibility(function: Function) -> Result {
    let (name, is_exported) = (function.name(), is_exported(function.op()));
    require!(
        function,
        !is_exported || function.is_public(),
        "exported function @{name} should be public"
    );
    require!(
        function,
        is_exported || !function.is_public(),
        "non-exported function @{name} should be private"
    );
    let has_own_attrs = || {
        function
            .all_arg_attrs()
            .iter()
            .any(|attrs| attrs.contains(attr::bound_input()) || attrs.contains(attr::index_path()))
    };
    require!(
        function,
        is_exported || !has_own_attrs(),
        "can only apply 'tf_saved_model' argument attributes to exported functions"
    );
    Ok(())
}

fn no_calls_to_exports(module: Op) -> Result {
    for user in module.ops_in_symbol_scope().filter(|op| !op.is(SessionInitializer)) {
        let mut export = None;
        user.for_each_symbol_ref(&mut |reference| {
            export = export
                .or(module.resolve(reference).filter(|&op| op.is(func::Func) && is_exported(op)));
        });
        if let Some(export) = export {
            let error = user.bare_error("exported function cannot be internally referenced");
            return Err(error.with_note(export.loc(), "references this exported function"));
        }
    }
    Ok(())
}
