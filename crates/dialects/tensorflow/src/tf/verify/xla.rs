//! The ops that expose XLA's operations.

use tfmill_dialect_standard::Function;
use tfmill_ir::{DYNAMIC, Name, Op, Result, Type, Value, Values, ensure, sym};
use tfmill_syntax::{ParseOptions, parse_module};

use super::calls::signature;
use super::{
    Ints, Table, expect_results, first_int, inference_failure, ints, joined, may_have_rank, rank,
};
use crate::{tf, types};

pub(super) static VERIFIERS: Table = &[
    (tf::XlaBroadcastHelper, broadcast_helper),
    (tf::XlaConvV2, convolution),
    (tf::XlaReduceWindow, reduce_window),
    (tf::XlaSelectAndScatter, select_and_scatter),
    (tf::XlaSetDynamicDimensionSize, set_dynamic_size),
    (tf::XlaVariadicReduce, variadic_reduce),
    (tf::XlaVariadicReduceV2, variadic_reduce_v2),
    (tf::XlaVariadicSort, variadic_sort),
    (tf::_XlaHostComputeMlir, host_compute),
];
pub(super) static SYMBOL_VERIFIERS: Table = &[
    (tf::XlaReduceWindow, |op| binary_function(op, sym!("computation"), "reduction").map(drop)),
    (tf::XlaSelectAndScatter, select_and_scatter_functions),
    (tf::XlaVariadicReduceV2, |op| single_block_function(op, sym!("reducer"))),
    (tf::XlaVariadicSort, |op| single_block_function(op, sym!("comparator"))),
];

fn broadcast_helper(op: Op) -> Result {
    let (lhs, rhs) = (op.operand(0).ty(), op.operand(1).ty());
    let (Some(a), Some(b), Some(axes)) = (lhs.shape(), rhs.shape(), ints(op.operand(2))) else {
        return Ok(());
    };
    let fail = |problem: &str| Err(inference_failure(op, op.bare_error(problem)));
    if axes.is_empty() {
        return match a.len() == b.len() || a.is_empty() || b.is_empty() {
            true => expect_results(op, &[lhs, rhs], types::cast_compatible),
            false => fail(
                "if broadcast_dims is empty, both arguments must have equal rank or at least one \
                 argument must be a scalar",
            ),
        };
    }
    let expands_lhs = a.len() < b.len();
    let (short, long) = if expands_lhs { (a, b) } else { (b, a) };
    if axes.len() != short.len() {
        return fail("broadcast_dims must have size equal to the smaller argument rank");
    }
    let mut shape = Ints::from_elem(1, long.len());
    for (index, (&axis, &size)) in axes.iter().zip(short).enumerate() {
        if axes[..index].contains(&axis) {
            return fail("broadcast_dims has duplicates");
        }
        match usize::try_from(axis).ok().and_then(|axis| shape.get_mut(axis)) {
            Some(slot) => *slot = size,
            None => return fail("out of range broadcast dim"),
        }
    }
    let inferred =
        if expands_lhs { [lhs.with_shape(&shape), rhs] } else { [lhs, rhs.with_shape(&shape)] };
    expect_results(op, &inferred, types::cast_compatible)
}

fn set_dynamic_size(op: Op) -> Result {
    let input = op.operand(0).ty();
    let mut shape = input.shape().map(Ints::from_slice);
    match (&mut shape, first_int(op.operand(1))) {
        (Some(shape), Some(axis)) => {
            let rank = shape.len();
            let Some(size) = usize::try_from(axis).ok().and_then(|axis| shape.get_mut(axis)) else {
                let problem = format_args!("dim_index ({axis}) is out of range [0, {rank})");
                return Err(inference_failure(op, op.bare_error(problem)));
            };
            *size = DYNAMIC;
        }
        (Some(shape), None) => shape.fill(DYNAMIC),
        (None, _) => {}
    }
    expect_results(op, &[Type::shaped(shape.as_deref(), input.element())], types::cast_compatible)
}

/// The shape of an operand that is a constant.
fn constant_shape(value: Value) -> Option<&'static [i64]> {
    value.constant()?.ty()?.shape()
}

fn convolution(op: Op) -> Result {
    let [Some(strides), Some(padding), Some(lhs), Some(rhs), Some(groups)] =
        [2, 3, 4, 5, 6].map(|index| constant_shape(op.operand(index)))
    else {
        return Ok(());
    };
    ensure!(op, strides.len() == 1, "expects window_stride to be a vector");
    ensure!(op, matches!(padding, [_, 2]), "expects padding to be a matrix with minor dimension 2");
    ensure!(op, lhs.len() == 1, "expects lhs_dilation to be a vecotr");
    ensure!(op, rhs.len() == 1, "expects rhs_dilation to be a vecotr");
    ensure!(op, groups.is_empty(), "expects feature_group_count to be a scalar");
    Ok(())
}

fn window_padding(op: Op, padding: Value) -> Result {
    if let Some(shape) = constant_shape(padding) {
        ensure!(
            op,
            matches!(shape, [_, 2]),
            "expects padding to be a matrix with minor dimension 2, got {}",
            joined(shape, ", ")
        );
    }
    Ok(())
}

fn reduce_window(op: Op) -> Result {
    for index in 2..6 {
        let Some(shape) = constant_shape(op.operand(index)) else { continue };
        let name = op.info().operands[index].name;
        ensure!(op, shape.len() == 1, "expects the rank of {name}to be 1, got {}", shape.len());
        let rank = rank(op.operand(0)).unwrap_or(shape[0]);
        ensure!(
            op,
            shape[0] == rank,
            "expects the size of {name} to be equal to the input rank ({} vs. {rank})",
            shape[0]
        );
    }
    window_padding(op, op.operand(6))
}

fn select_and_scatter(op: Op) -> Result {
    for index in [1, 2] {
        let length = constant_shape(op.operand(index)).and_then(<[i64]>::first);
        if let (Some(&length), Some(rank)) = (length, rank(op.operand(0))) {
            ensure!(
                op,
                length == rank,
                "expects the size of {}to be equal to the input rank ({length} vs. {rank})",
                op.info().operands[index].name
            );
        }
    }
    window_padding(op, op.operand(3))
}

/// Gives the function's results.
fn binary_function(op: Op, attr: Name, role: &str) -> Result<&'static [Type]> {
    let function = op.attr(attr).and_then(|reference| signature(op, reference));
    let (inputs, results) =
        function.ok_or_else(|| op.error(format_args!("has no {role} function specified")))?;
    ensure!(
        op,
        inputs.len() == 2,
        "expects {role} function to take 2 parameters, but has {} parameter(s)",
        inputs.len()
    );
    Ok(results)
}

fn select_and_scatter_functions(op: Op) -> Result {
    let results = binary_function(op, sym!("select"), "select")?;
    ensure!(
        op,
        matches!(results, [only] if only.element() == Type::i1()),
        "expects select function to return a single boolean result but got {}",
        joined(results.iter().map(|ty| format!("'{ty}'")), ", ")
    );
    binary_function(op, sym!("scatter"), "scatter").map(drop)
}

fn single_block_function(op: Op, attr: Name) -> Result {
    let function = op.resolve_attr(attr).ok_or_else(|| op.error(format_args!("No {attr}")))?;
    let has_one_block = function.regions().all(|body| body.only_block().is_some());
    ensure!(op, has_one_block, "{attr} has more than one block");
    Ok(())
}

fn variadic_reduce(op: Op) -> Result {
    let mut elements = op.operand_group(0).types().map(Type::element);
    let first = elements.next().ok_or_else(|| op.error("No input"))?;
    let is_uniform = elements.all(|element| element == first);
    ensure!(op, is_uniform, "This version is limited to operands of the same dtype");
    Ok(())
}

fn same_shapes(op: Op, inputs: Values, name: &str) -> Result {
    let Some(first) = inputs.get(0).and_then(|input| input.ty().static_shape()) else {
        return Ok(());
    };
    for (index, ty) in inputs.types().enumerate() {
        let shape = ty.static_shape().unwrap_or(first);
        ensure!(
            op,
            shape == first,
            "{name}[{index}] has shape [{}] different than the shape of {name}[0]: {}",
            joined(shape, ", "),
            joined(first, ", ")
        );
    }
    Ok(())
}

fn variadic_reduce_v2(op: Op) -> Result {
    let (inputs, initial) = (op.operand_group(0), op.operand_group(1));
    let first = inputs.get(0).ok_or_else(|| op.error("No inputs"))?;
    ensure!(
        op,
        inputs.len() == initial.len(),
        "Number of inputs ({}) is different than number of init_values ({})",
        inputs.len(),
        initial.len()
    );
    same_shapes(op, inputs, "inputs")?;
    let axes = super::int_list(op, sym!("dimensions_to_reduce"));
    ensure!(
        op,
        first.ty().static_shape().is_none_or(|shape| axes.len() <= shape.len()),
        "Invalid dimensions_to_reduce argument to XlaVariadicReduceV2"
    );
    for (index, ty) in initial.types().enumerate() {
        let shape = ty.shape().unwrap_or_default();
        let problem = "must be a scalar but got";
        ensure!(op, shape.is_empty(), "init_values[{index}] {problem} [{}]", joined(shape, ", "));
    }
    Ok(())
}

fn variadic_sort(op: Op) -> Result {
    same_shapes(op, op.operand_group(0), "input")?;
    let axis = op.operand(op.operand_count() - 1);
    let is_scalar = axis.constant().is_none() || may_have_rank(axis, 0);
    ensure!(op, is_scalar, "dimension must be a scalar");
    Ok(())
}

/// The host's half of the computation is a module, serialized as text.
fn host_compute(op: Op) -> Result {
    let text = op.attr(sym!("host_mlir_module")).and_then(|module| module.as_bytes());
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(()) };
    let module = parse_module(text, "-", &ParseOptions::default()).map_err(|cause| {
        op.bare_error(format_args!(
            "attribute 'host_mlir_module' can not be deserialized. could not parse \
 MLIR module{cause}"
        ))
    })?;
    let function =
        module.lookup_symbol(sym!("host_func")).and_then(Function::new).ok_or_else(|| {
            let problem = "does not contain 'host_func' function.";
            op.bare_error(format_args!(
                "serialized module in attribute 'host_mlir_module' {problem}"
            ))
        })?;
    let counts = [
        ((function.inputs().len(), "inputs"), (op.operand_count(), "operands"), "operands/inputs"),
        ((function.outputs().len(), "results"), (op.result_count(), "results"), "results"),
    ];
    for ((wanted, theirs), (found, ours), both) in counts {
        if wanted != found {
            return Err(op.bare_error(format_args!(
                "'host_func' has {wanted} {theirs} and '_XlaHostComputeMlir' has {found} {ours}.  \
                 Number of {both} should be the same."
            )));
        }
    }
    Ok(())
}
