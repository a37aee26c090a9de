//! Variables, lists, parsing, and the ops of the TPU and serving runtimes.

use tfmill_ir::{Attr, Op, Result, ensure, sym};

use super::{Table, int_list, may_have_rank, may_have_rank_at_most, rank};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::EmptyTensorList, new_list),
    (tf::IfrtCall, ifrt_call),
    (tf::ParseExampleV2, parse_example),
    (tf::PwStreamResults, stream_results),
    (tf::SetStaticDimensionBounds, static_bounds),
    (tf::TPUExecuteAndUpdateVariables, execute_and_update),
    (tf::TPUPartitionedInputV2, partitioned_input),
    (tf::TensorListReserve, new_list),
    (tf::TensorListStack, |op| element_shape(op, 1)),
    (tf::VarHandleOp, |op| one_subtype(op, "resource")),
    (tf::_TfrtGetResource, get_resource),
];

fn one_subtype(op: Op, kind: &str) -> Result {
    let has_one = types::only_subtype(op.ty()).is_some();
    ensure!(op, has_one, "must have exactly one subtype in the result {kind} type");
    Ok(())
}

fn element_shape(op: Op, operand: usize) -> Result {
    let is_valid = may_have_rank_at_most(op.operand(operand), 1);
    ensure!(op, is_valid, "requires element_shape operand to be 0D/1D tensor");
    Ok(())
}

fn new_list(op: Op) -> Result {
    one_subtype(op, "variant")?;
    element_shape(op, 0)?;
    let name = op.info().operands[1].name;
    ensure!(op, may_have_rank(op.operand(1), 0), "requires {name} operand to be 0D tensor");
    Ok(())
}

fn parse_example(op: Op) -> Result {
    let [indices, values, shapes, dense, ragged_values, ragged_splits] =
        std::array::from_fn(|port| op.result_group(port).len());
    let problem = if dense != op.operand_group(5).len() {
        "output 'dense_values' should have same length as attribute 'Tdense'"
    } else if op.int_attr(sym!("num_sparse")) != Some(values as i64) {
        "attribute 'num_sparse' should be the same as the length of attribute 'sparse_types'"
    } else if indices != values {
        "output 'sparse_indices' should have same length as attribute 'sparse_types'"
    } else if shapes != values {
        "output 'sparse_shapes' should have same length as attribute 'sparse_types'"
    } else if ragged_values != ragged_splits {
        "attribute 'ragged_value_types' should have same length as attribute 'ragged_split_types'"
    } else {
        return Ok(());
    };
    Err(op.bare_error(problem))
}

fn static_bounds(op: Op) -> Result {
    let (input, bounds) = (op.operand(0), op.operand(1));
    ensure!(
        op,
        may_have_rank_at_most(input, 2),
        "was used with an input tensor with rank > 2, only tensors of rank 1,2 are supported"
    );
    ensure!(op, may_have_rank(bounds, 1), "static shape must be of rank 1 (vector)");
    ensure!(
        op,
        bounds.ty().dim(0).zip(rank(input)).is_none_or(|(length, rank)| length == rank),
        "static shape must have num_elements == rank of input tensor"
    );
    Ok(())
}

fn execute_and_update(op: Op) -> Result {
    let handles = op.operand_group(0).types().filter(|&ty| types::is_resource(ty)).count();
    let lists = [(sym!("device_var_reads_indices"), 0), (sym!("device_var_updates_indices"), -1)];
    for (name, least) in lists {
        let indices = int_list(op, name);
        ensure!(
            op,
            indices.len() == handles,
            "requires '{name}' to be the same size as number of resource handles in 'args' \
             ({handles}), but got {}",
            indices.len()
        );
        for (place, index) in indices.enumerate() {
            ensure!(
                op,
                index >= least,
                "requires '{name}' to contain values of at least {least}, but got {index} at index \
                 {place}"
            );
        }
    }
    Ok(())
}

fn partitioned_input(op: Op) -> Result {
    let partitions = int_list(op, sym!("partition_dims"));
    let is_packed = op.flag(sym!("is_packed"));
    if partitions.len() == 0 && !is_packed {
        return Ok(());
    }
    let wanted = if is_packed { 1 } else { partitions.fold(1, i64::saturating_mul) };
    let found = op.operand_count() as i64;
    ensure!(op, found == wanted, "expected {wanted} inputs, got {found}");
    Ok(())
}

fn length(op: Op, name: tfmill_ir::Name) -> usize {
    op.attr(name).and_then(Attr::as_array).map_or(0, <[Attr]>::len)
}

fn get_resource(op: Op) -> Result {
    let [indices, names, containers] =
        [sym!("indices"), sym!("shared_name"), sym!("container")].map(|name| length(op, name));
    match indices == names && indices == containers {
        true => Ok(()),
        false => Err(op.bare_error(format_args!(
            "length of attribute arrays do not match. indices = {indices}, shared_name = {names}, \
             container = {containers}"
        ))),
    }
}

fn stream_results(op: Op) -> Result {
    let (values, names) = (op.operand_count(), length(op, sym!("names")));
    ensure!(
        op,
        values == names,
        "has a mismatch between the number of arguments and their names ({values} vs. {names})"
    );
    Ok(())
}

fn ifrt_call(op: Op) -> Result {
    ensure!(
        op,
        !op.ancestors().skip(1).any(|outer| outer.has_attr(sym!("tfrt_ifrt_serving.program_id"))),
        "cannot be nested inside an IFRT program"
    );
    ensure!(
        op,
        !op.operands().types().any(types::is_resource),
        "does not support passing '!tf.resource' values as arguments"
    );
    ensure!(
        op,
        !op.results().types().any(types::is_resource),
        "does not support returning '!tf.resource' values as results"
    );
    let mut indices = int_list(op, sym!("variable_arg_indices"));
    ensure!(
        op,
        indices.clone().is_sorted(),
        "variable_arg_indices must be sorted in ascending order"
    );
    ensure!(op, indices.all(|index| index >= 0), "variable_arg_indices must be positive");
    Ok(())
}
