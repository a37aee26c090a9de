//! Packs the functions that each `tf.XlaCallModule` reaches into its bytes.
//!
//! `XlaCallModule {module = "", _entry_function = @f}` becomes `XlaCallModule {module = "ML..."}`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_vhlo::Version;
use tfmill_ir::{Attr, Editor, HashSet, Mapping, Op, Result, Visibility, builtin, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-xla-call-module-serialization",
    "Packs StableHLO functions into their XlaCallModule ops.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let calls: Vec<Op> = module.walk().filter(|op| op.is(tf::XlaCallModule)).collect();
    calls.into_iter().try_for_each(|call| pack(cx, call))?;
    let packed = module.body().ops().filter(|op| op.has_attr(super::origin_mark()));
    packed.for_each(|function| cx.erase(function));
    Ok(())
}

/// `entry`, and the functions that it calls within StableHLO.
fn reached_from(entry: Function) -> Vec<Op> {
    let (mut all, mut seen) = (vec![entry.op()], HashSet::from_iter([entry.op()]));
    let mut next = 0;
    while let Some(&function) = all.get(next) {
        let callees =
            function.walk().filter_map(|op| op.callee().or(op.resolve_attr(sym!("decomposition"))));
        all.extend(callees.filter(|&callee| seen.insert(callee)));
        next += 1;
    }
    all
}

fn pack(ed: &mut Editor, call: Op) -> Result {
    let entry = Function::named_by(call, super::entry_function());
    let entry = entry.ok_or_else(|| call.error("does not have _entry_function attribute"))?;
    let inner = builtin::new_module(&mut Editor::new(), call.loc());
    ed.set_attrs(
        inner,
        call.attr(super::module_attrs()).and_then(Attr::as_dict).unwrap_or_default(),
    );
    for function in reached_from(entry) {
        let copy = ed.at_end(inner.body()).clone_op(function, &mut Mapping::new());
        ed.remove_attr(copy, super::origin_mark());
        if function == entry.op() {
            ed.set_attr(copy, sym!("sym_name"), Attr::string("main"));
            ed.set_visibility(copy, Visibility::Public);
        }
    }
    let mut callees = Vec::new();
    super::edit_callbacks(ed, inner, |config| {
        callees.push(config.get(sym!("called_func"))?);
        Some(
            config
                .without(sym!("called_func"))
                .with(sym!("called_index"), callees.len() as i64 - 1),
        )
    });

    let target = call.str_attr(super::version()).and_then(Version::parse);
    let mut bytes = Vec::new();
    let written = tfmill_dialect_vhlo::write(inner, target)?.write_to(&mut bytes);
    written.map_err(|error| call.bare_error(error))?;
    ed.set_attr(call, sym!("module"), Attr::string(bytes));
    ed.set_attr(call, sym!("function_list"), Attr::array(callees));
    for name in [super::entry_function(), super::module_attrs(), super::version()] {
        ed.remove_attr(call, name);
    }
    Ok(())
}
