//! Replaces lookup tables with TensorFlow Lite's, if all of them map strings to `i64` or back and
//! are only filled, searched and measured.
//!
//! ```text
//! tf.LookupTableFindV2(tf.HashTableV2(), ...)  =>  tfl.hashtable_find(tfl.hashtable(), ...)
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, HashMap, HashSet, Op, OpKind, Result, Type, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use super::table_id;

pub const PASS: Pass =
    Pass::on_module("tfl-legalize-hashtables-tf", "Turns tf lookup tables into tfl ones.", run);

fn counterpart(op: Op) -> Option<OpKind> {
    match op.kind() {
        tf::InitializeTableV2 | tf::LookupTableImportV2 => Some(tfl::HashtableImport),
        tf::LookupTableFindV2 => Some(tfl::HashtableFind),
        tf::LookupTableSizeV2 => Some(tfl::HashtableSize),
        _ => None,
    }
}

fn is_supported(table: Op) -> bool {
    let elements = [sym!("key_dtype"), sym!("value_dtype")].map(|name| table.type_attr(name));
    let [string, number] = [types::string(), Type::i64()].map(Some);
    (elements == [string, number] || elements == [number, string])
        && table.users().all(|user| counterpart(user).is_some())
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let tables: Vec<Op> = module.walk().filter(|op| op.is(tf::HashTableV2)).collect();
    if tables.is_empty() || !tables.iter().copied().all(is_supported) {
        return Ok(());
    }
    let mut ids: HashMap<(Option<Attr>, Option<Op>), i32> = HashMap::default();
    let mut taken = HashSet::default();
    for table in tables {
        // A table without a name is shared with no other op, unless its node names it.
        let node = table.loc().layer_name().filter(|_| table.flag(sym!("use_node_name_sharing")));
        let name = table.attr(sym!("shared_name")).filter(|name| name.as_str() != Some(""));
        let name =
            name.or(node.map(|node| Attr::string(node.split('@').next().unwrap_or_default())));
        let id = *ids.entry((name, name.is_none().then_some(table))).or_insert_with(|| {
            let mut id = table_id::of(name.and_then(Attr::as_bytes).unwrap_or_default());
            while !taken.insert(id) {
                id = id.wrapping_add(1);
            }
            id
        });

        for user in table.users().collect::<Vec<_>>() {
            if let Some(kind) = counterpart(user) {
                kind.at(user.loc()).operands(user.operands()).replace(cx, user);
            }
        }
        let new = tfl::Hashtable.at(table.loc()).attr(sym!("table_id"), id);
        let new = new.result(Type::tensor(&[1], types::resource(&[])));
        let names = [sym!("key_dtype"), sym!("value_dtype")].into_iter();
        names.fold(new, |new, name| new.optional_attr(name, table.attr(name))).replace(cx, table);
    }
    apply_greedily(cx, module, &RuleSet::new(), Greedy::BOTTOM_UP);
    Ok(())
}
