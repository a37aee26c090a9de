//! Turns TensorFlow 1's tensor arrays into tensor lists.
//!
//! An array is a handle, and a scalar "flow" that each op passes on to order the accesses. The flow
//! travels just as a list does, so it becomes the list. The handle becomes a number that none reads.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, HashMap, Op, Type, Value, sym};

use super::families::Families;
use crate::build::Build;

pub fn turn_into_lists(ed: &mut Editor, module: Op) {
    let arrays: Vec<Op> = module.walk().filter(|op| op.is(tf::TensorArrayV3)).collect();
    if arrays.is_empty() {
        return;
    }
    let mut families = Families::default();
    for op in module.walk() {
        families.connect(op);
        if matches!(op.kind(), tf::TensorArrayScatterV3 | tf::TensorArrayWriteV3) {
            families.join(op.operands().skip(3), op.results());
        }
    }
    let (mut new_types, mut makers) = (HashMap::default(), HashMap::default());
    for &array in &arrays {
        let shape = array.attr(sym!("element_shape")).and_then(types::as_shape).flatten();
        let Some(element) = array.type_attr(sym!("dtype")) else { return };
        let list = Type::tensor(&[], types::variant(&[Type::shaped(shape, element)]));
        new_types.insert(families.root(array.result(0)), Type::tensor(&[], Type::i32()));
        new_types.insert(families.root(array.result(1)), list);
        makers.insert(families.root(array.result(0)), array);
    }
    let mut maker_of = |op: Op| makers.get(&families.root(op.operands().next()?)).copied();
    let is_access = |op: &Op| op.name().starts_with("tf.TensorArray") && !op.is(tf::TensorArrayV3);
    let accesses = module
        .walk()
        .filter(is_access)
        .map(|op| Some((op, maker_of(op).filter(|_| is_known(op))?)));
    let Some(accesses) = accesses.collect::<Option<Vec<_>>>() else { return };

    for value in super::families::all_values(module) {
        new_types.get(&families.root(value)).inspect(|&&ty| ed.set_type(value, ty));
    }
    for (op, array) in accesses {
        replace_access(ed, op, array.flag(sym!("dynamic_size")));
    }
    for array in arrays {
        let b = Build::before(ed, array);
        let list = b.op(tf::TensorListReserve, &[b.int(-1), array.operand(0)]);
        b.replace_all(array, [b.int(0), b.typed(list, array.result(1).ty())]);
    }
}

fn is_known(op: Op) -> bool {
    match op.kind() {
        tf::TensorArrayScatterV3 => counts_from_zero(op.operand(1)),
        tf::TensorArrayGatherV3
        | tf::TensorArrayReadV3
        | tf::TensorArraySizeV3
        | tf::TensorArrayWriteV3 => true,
        _ => false,
    }
}

/// As the indices of `unstack` do.
fn counts_from_zero(indices: Value) -> bool {
    let is = |value: Value, number: i64| value.constant_ints() == Some(vec![number]);
    match indices.def_of(tf::Range) {
        Some(range) => is(range.operand(0), 0) && is(range.operand(2), 1),
        None => {
            indices.constant_ints().is_some_and(|all| all.into_iter().zip(0..).all(|(a, b)| a == b))
        }
    }
}

fn replace_access(ed: &mut Editor, op: Op, may_grow: bool) -> Option<()> {
    let b = Build::before(ed, op);
    let (list, any_shape) = (op.operands().next_back()?, b.int(-1));
    let new = match op.kind() {
        tf::TensorArrayGatherV3 if counts_from_zero(op.operand(1)) => {
            // Gathering proves that the items have one shape, as stacking does.
            let stacked = b.op(tf::TensorListStack, &[list, any_shape]);
            let stacked = b.typed(stacked, Type::unranked(op.ty().element()));
            b.op(tf::GatherV2, &[stacked, op.operand(1), b.int(0)])
        }
        tf::TensorArrayGatherV3 => b.op(tf::TensorListGather, &[list, op.operand(1), any_shape]),
        tf::TensorArrayReadV3 => b.op(tf::TensorListGetItem, &[list, op.operand(1), any_shape]),
        tf::TensorArraySizeV3 => b.op(tf::TensorListLength, &[list]),
        tf::TensorArrayScatterV3 => b.op(tf::TensorListFromTensor, &[op.operand(2), any_shape]),
        _ => (b.op(tf::TensorListSetItem, &[list, op.operand(1), op.operand(2)]))
            .attr(sym!("resize_if_index_out_of_bounds"), may_grow),
    };
    b.replace_with(op, new)
}
