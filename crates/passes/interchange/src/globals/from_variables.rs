//! Turns the variables that are only read and assigned into `ml_program` globals.
//!
//! `"tf.ReadVariableOp"("tf.VarHandleOp"() {shared_name = "v"})` becomes
//! `ml_program.global_load @vars.v`. A global starts as the global tensor of its name, or as zeros.

use tfmill_analysis::ResourceIdentity;
use tfmill_analysis::handle_flow::HandleFlow;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, tf, types};
use tfmill_ir::{Attr, Editor, HashMap, HashSet, Name, Op, Point, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::{Global, is_access};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-lower-variable-ops-to-mlprogram",
    "Turns variables into ml_program globals.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let flow = HandleFlow::new(module);
    // The variable of each handle, and those that cannot be lowered. `None` is an unknown one.
    let (mut names, mut kept) = (HashMap::default(), HashSet::from_iter([None]));
    for (root, name) in roots(module) {
        for handle in flow.aliases(root).into_iter().chain([root]) {
            let other = *names.entry(handle).or_insert(name);
            if other != name
                || flow.final_uses(handle).any(|x| x.index() > 0 || !is_access(x.user()))
            {
                kept.extend([name, other]);
            }
        }
    }
    let variable_of =
        |op: Op| names.get(&op.operand(0)).filter(|name| !kept.contains(name)).copied()?;
    let accesses =
        module.walk().filter(|&op| is_access(op)).filter_map(|op| Some((op, variable_of(op)?)));
    let accesses: Vec<(Op, Name)> = accesses.collect();
    let written = accesses.iter().filter(|(op, _)| op.is(tf::AssignVariableOp));
    let written: HashSet<Name> = written.map(|&(_, name)| name).collect();

    let (top, mut globals) = (Point::start(module.body()), HashMap::default());
    for (access, name) in accesses {
        let declare = || declare(cx.at(top), module, access, name, written.contains(&name));
        globals.entry(name).or_insert_with(declare).take_over(cx, access);
    }
    Ok(())
}

/// The handles that come from outside or from nowhere, with the names of their variables.
fn roots(module: Op) -> Vec<(Value, Option<Name>)> {
    let mut roots = Vec::new();
    for function in Function::all_in(module).filter(|function| function.is_public()) {
        let name =
            |argument: Value| saved_model::bound_input(function, argument.index())?.symbol_name();
        roots.extend(
            function.arguments().filter(|x| types::is_resource(x.ty())).map(|x| (x, name(x))),
        );
    }
    for handle in module.walk().filter(|op| op.is(tf::VarHandleOp)).flat_map(Op::results) {
        let identity = ResourceIdentity::of(handle).filter(|id| !id.shared_name.is_empty());
        let name = identity.map(|id| match id.container {
            "" => Name::new(id.shared_name),
            container => Name::new(&format!("{container}.{}", id.shared_name)),
        });
        roots.push((handle, name));
    }
    roots
}

fn declare(ed: &mut Editor, module: Op, access: Op, name: Name, is_mutable: bool) -> Global {
    let tensor = module.lookup_symbol(name).filter(|op| op.is(saved_model::GlobalTensor));
    let accessed = access.results().next().unwrap_or_else(|| access.operand(1));
    let ty = tensor.and_then(|tensor| tensor.type_attr(sym!("type")));
    let ty = ty.or(types::only_subtype(access.operand(0).ty())).unwrap_or(accessed.ty());
    let value = tensor.and_then(|tensor| tensor.attr(sym!("value"))).or_else(|| zeros(ty));
    let global = Global { name: module.unused_symbol_name(&format!("vars.{name}")), ty };
    global.declare(ed, access, "public", is_mutable, value);
    global
}

fn zeros(ty: Type) -> Option<Attr> {
    ty.static_shape()?;
    if types::is_string(ty) { Some(Attr::array::<Attr>([])) } else { Attr::splat(ty, 0.0) }
}
