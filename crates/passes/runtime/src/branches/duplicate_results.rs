//! Drops the results of `tf.If` that repeat an earlier one in both branches.
//!
//! If the branches end with `return %x, %x` and `return %y, %y`, then `%r:2 = "tf.If"` becomes
//! `%r = "tf.If"`, on copies of them that return one value.

use tfmill_analysis::callees_first;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Editor, HashMap, Op, Result, Type};
use tfmill_rewrite::{Pass, PassContext};

use super::{branches, sides};

pub const PASS: Pass =
    Pass::on_module("tfrt-deduplicate-if-result", "Drops repeated results of `tf.If`.", run);

/// The copy of a branch that keeps just these results.
type Copies = HashMap<(Function, Vec<usize>), Function>;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut copies = Copies::default();
    for op in callees_first(module).into_iter().flat_map(|function| function.walk_post_order()) {
        narrow(cx, op, &mut copies);
    }
    Ok(())
}

fn narrow(ed: &mut Editor, op: Op, copies: &mut Copies) -> Option<()> {
    let functions = branches(op)?;
    let [then, otherwise] = functions.map(|branch| branch.region(0).only_block()?.terminator());
    let returned = then?.operands().zip(otherwise?.operands()).zip(op.results().types());
    let (mut places, mut kept) = (HashMap::default(), Vec::new());
    let new_place = |(index, key)| {
        *places.entry(key).or_insert_with(|| {
            kept.push(index);
            kept.len() - 1
        })
    };
    let new_places: Vec<usize> = returned.enumerate().map(new_place).collect();
    (kept.len() < op.result_count()).then_some(())?;

    let types: Vec<Type> = kept.iter().map(|&index| op.result(index).ty()).collect();
    let narrower = ed.rebuild(op, &op.operands().to_vec(), &types);
    ed.remove_attr(narrower, "output_shapes".into());
    for (branch, (attr, _)) in functions.into_iter().zip(sides()) {
        let copy = *copies.entry((branch, kept.clone())).or_insert_with(|| {
            let copy = branch.duplicate(ed, &format!("{}/tfrt_dedup_results", branch.name()));
            copy.retain_results(ed, |index| kept.binary_search(&index).is_ok());
            ed.move_after(*copy, *branch);
            copy
        });
        ed.set_attr(narrower, attr, copy.symbol());
    }
    ed.replace_op(op, new_places.into_iter().map(|place| narrower.result(place)));
    Some(())
}
