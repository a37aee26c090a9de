//! Moves the lookup of each table that an initializer fills up to the public functions, which pass
//! it down as an argument. In a GraphDef, a table made inside a function is another table.

use tfmill_analysis::callees_first;
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{Editor, HashMap, HashSet, Mapping, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::entry::add_input_name;

pub const PASS: Pass = Pass::on_module(
    "quant-lift-hashtable-ops-as-args",
    "Passes tables to private functions as arguments.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let initializers = saved_model::initializers(module);
    let filled: HashSet<&str> =
        initializers.iter().flat_map(|f| f.walk()).filter_map(table_name).collect();
    let users = module.symbol_users();
    let is_plain_call = |op: &Op| {
        matches!(op.kind(), tf::PartitionedCall | tf::StatefulPartitionedCall | func::Call)
    };
    for function in callees_first(module).into_iter().filter(|f| !f.is_public()) {
        let Some(calls) = users.get(&function.name()) else { continue };
        if calls.iter().all(|call| is_plain_call(call) && !function.contains(*call)) {
            lift(cx, function, calls, &filled);
        }
    }
    Ok(())
}

fn table_name(op: Op) -> Option<&'static str> {
    let is_table = matches!(op.kind(), tf::HashTableV2 | tf::MutableHashTableV2);
    op.str_attr(sym!("shared_name")).filter(|name| is_table && !name.is_empty())
}

fn lift(ed: &mut Editor, function: Function, calls: &[Op], filled: &HashSet<&str>) {
    let mut arguments: HashMap<&str, Value> = HashMap::default();
    for table in function.region(0).ops().collect::<Vec<_>>() {
        let Some(name) = table_name(table).filter(|name| filled.contains(name)) else { continue };
        let argument = *arguments.entry(name).or_insert_with(|| {
            for &call in calls {
                let copy = ed.before(call).clone_op(table, &mut Mapping::new());
                ed.append_operands(call, copy.results());
            }
            let argument = function.add_argument(ed, table.ty());
            add_input_name(ed, function, &format!("hash_table_{}:0", argument.index()));
            argument
        });
        ed.replace_op(table, [argument]);
    }
}
