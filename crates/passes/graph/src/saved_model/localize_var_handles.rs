//! Makes each read and write of a variable name that variable, right where it happens.
//!
//! `"tf.ReadVariableOp"(%argument)`, where the argument can only be `@v`, becomes
//! `"tf.ReadVariableOp"("tf.VarHandleOp"() {shared_name = "v"})`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Dict, HashMap, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use tfmill_analysis::handle_flow::HandleFlow;

pub const PASS: Pass =
    Pass::on_module("tf-localize-var-handles", "Makes variable handles next to their uses.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let identity = |container: Attr, name: Attr| {
        Dict::new([(sym!("container"), container), (sym!("shared_name"), name)]).as_attr()
    };
    let globals = super::bound_variables(module).filter_map(|(argument, global)| {
        Some((argument, identity("".into(), global.attr(sym!("sym_name"))?)))
    });
    let handles = module.walk().filter(|op| op.is(tf::VarHandleOp));
    let handles = handles.filter_map(|op| {
        Some((op.result(0), identity(op.attr(sym!("container"))?, op.attr(sym!("shared_name"))?)))
    });

    let flow = HandleFlow::new(module);
    let mut variables: HashMap<Value, Attr> = HashMap::default();
    for (source, variable) in globals.chain(handles) {
        variables.extend(flow.aliases(source).into_iter().map(|alias| (alias, variable)));
    }
    for unsure in flow.ambiguous(&variables) {
        flow.aliases(unsure).iter().for_each(|alias| _ = variables.remove(alias));
    }

    for access in
        module.walk().filter(|op| matches!(op.kind(), tf::ReadVariableOp | tf::AssignVariableOp))
    {
        let handle = access.operand(0);
        let Some(attrs) = variables.get(&handle).and_then(|attrs| attrs.as_dict()) else {
            continue;
        };
        if handle.def_of(tf::VarHandleOp).is_none()
            && handle.def_of(tf::WhileRegion).is_none()
            && tfmill_dialect_tensorflow::types::only_subtype(handle.ty()).is_some()
        {
            let local = tf::VarHandleOp
                .at(access.loc())
                .attrs(attrs)
                .result(handle.ty())
                .value(cx.before(access));
            cx.set_operand(access, 0, local);
        }
    }
    Ok(())
}
