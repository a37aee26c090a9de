//! `tf-tensor-array-ops-decomposition`: a tensor array becomes a local variable that holds a
//! buffer, and each of its gradients becomes another.
//!
//! ```mlir
//! %element = "tf.TensorArrayReadV3"(%array, %index, %flow)
//! ```
//! becomes, in outline,
//! ```mlir
//! %element = "tf.Reshape"("tf.Slice"("tf.ReadVariableOp"(%array), %index))
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Name, Op, Result, Type, Value, ensure, sym};
use tfmill_rewrite::Pass;

use super::walk::{Decomposer, decompose};
use super::{Collection, Companions, Kind, Mode, buffer, element_shape};

pub const PASS: Pass = Pass::on_module(
    "tf-tensor-array-ops-decomposition",
    "Turns tensor arrays into local variables of a static shape.",
    |cx, module| decompose(cx, module, &ARRAYS),
);

static ARRAYS: Kind = Kind {
    suffix: "_tensorarray_decomposed",
    is_value: false,
    hides_callees: true,
    rewrite,
    companions_for_call: gradients_for_call,
};

fn rewrite(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let rewrite = match op.kind() {
        tf::TensorArrayV3 => create,
        tf::TensorArrayReadV3 => read,
        tf::TensorArrayWriteV3 => write,
        tf::TensorArrayConcatV3 => concat,
        tf::TensorArraySplitV3 => split,
        tf::TensorArrayGatherV3 => gather,
        tf::TensorArrayScatterV3 => scatter,
        tf::TensorArraySizeV3 => size,
        tf::TensorArrayGradV3 => gradient,
        tf::TensorArrayCloseV3 => |_: &mut Decomposer<'_>, _| Ok(Vec::new()),
        _ => return Ok(()),
    };
    if !matches!(op.kind(), tf::TensorArrayV3 | tf::TensorArrayCloseV3) {
        decomposer.collection(op, "unknown tensor array")?;
    }
    let results = rewrite(decomposer, op)?;
    decomposer.replace(op, &results);
    Ok(())
}

fn declared_shape(op: Op) -> Option<Vec<i64>> {
    let shape = types::as_shape(op.attr(sym!("element_shape"))?)??;
    shape.iter().all(|&dim| dim >= 0).then(|| shape.to_vec())
}

/// The element shape that an access to the array implies.
fn accessed_shape(op: Op) -> Option<Vec<i64>> {
    let of_rows = |rows: Value| {
        let shape = rows.ty().shape()?.get(1..)?;
        shape.iter().all(|&dim| dim >= 0).then(|| shape.to_vec())
    };
    match op.kind() {
        tf::TensorArrayWriteV3 => op.operand(2).ty().static_shape().map(<[i64]>::to_vec),
        tf::TensorArrayReadV3 => op.ty().static_shape().map(<[i64]>::to_vec),
        tf::TensorArrayScatterV3 => of_rows(op.operand(2)),
        tf::TensorArrayGatherV3 => of_rows(op.result(0)).or_else(|| declared_shape(op)),
        tf::TensorArraySplitV3 => {
            let length = *op.operand(2).constant_ints()?.first()?;
            (length >= 0).then_some(buffer::with_rows(length, &of_rows(op.operand(1))?))
        }
        _ => None,
    }
}

fn create(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    ensure!(op, !op.flag(sym!("dynamic_size")), "dynamic tensor array size is unsupported");
    let shape =
        declared_shape(op).or_else(|| element_shape::from_accesses(op.result(0), accessed_shape));
    let (shape, element) =
        shape.zip(op.type_attr(sym!("dtype"))).ok_or_else(|| op.error("unknown element shape"))?;
    let ty = buffer::type_for(op, op.operand(0), &shape, element)?;

    let mut emit = decomposer.before(op);
    let zeros = emit.zeros(ty);
    let array = emit.local_variable(ty);
    emit.assign(array, zeros);
    // The flow only ordered the accesses, as the variable now does.
    let flow = emit.constant(Attr::float(0.0, Type::f32()));
    decomposer.collections.insert(array, Collection::default());
    Ok(vec![array, flow])
}

fn read(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let mut emit = decomposer.before(op);
    let buffer = emit.load(op.operand(0));
    let index = emit.reshape(op.operand(1), &[1]);
    Ok(vec![emit.element(buffer, index)])
}

fn write(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let (array, mut element) = (op.operand(0), op.operand(2));
    let mode = decomposer.collections[&array].mode;
    let mut emit = decomposer.before(op);
    let buffer = emit.load(array);
    let index = emit.reshape(op.operand(1), &[1]);
    if mode == Mode::Accumulating {
        let old = emit.row(buffer, index);
        let row = emit.reshape(element, buffer::shape_of(old));
        element = emit.accumulate(row, old);
    }
    let buffer = emit.with_element(buffer, index, element);
    emit.assign(array, buffer);
    Ok(vec![op.operand(3)])
}

fn concat(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let Some(&[count, length, ref rest @ ..]) = buffer::held_type(op.operand(0)).shape() else {
        return Err(op.error("cannot concat on scalar-element tensor array"));
    };
    let mut emit = decomposer.before(op);
    let buffer = emit.load(op.operand(0));
    let joined = emit.reshape(buffer, &buffer::with_rows(count.saturating_mul(length), rest));
    let lengths = Attr::splat(Type::tensor(&[count], Type::i64()), length as f64);
    Ok(vec![joined, emit.constant(lengths.expect("a static integer type"))])
}

fn split(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let array = op.operand(0);
    let lengths = op.operand(2).constant_ints();
    let lengths = lengths.ok_or_else(|| op.error("non-constant split lengths"))?;
    let are_equal = lengths.windows(2).all(|pair| pair[0] == pair[1]);
    ensure!(op, are_equal, "different split lengths are not supported");
    let mut emit = decomposer.before(op);
    let rows = emit.reshape(op.operand(1), buffer::held_type(array).shape().unwrap_or_default());
    let buffer = emit.load(array);
    let buffer = emit.accumulate(buffer, rows);
    emit.assign(array, buffer);
    Ok(vec![op.operand(3)])
}

fn gather(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let mut emit = decomposer.before(op);
    let buffer = emit.load(op.operand(0));
    Ok(vec![emit.gather(buffer, op.operand(1))])
}

fn scatter(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let (array, indices, rows) = (op.operand(0), op.operand(1), op.operand(2));
    let count = indices.ty().dim(0).filter(|&count| count >= 0);
    let count = count.ok_or_else(|| op.error("unknown number of indices"))?;
    let mut emit = decomposer.before(op);
    let buffer = emit.load(array);
    let buffer = emit.scatter_add(buffer, indices, count, rows);
    emit.assign(array, buffer);
    Ok(vec![op.operand(3)])
}

fn size(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let count = buffer::held_type(op.operand(0)).dim(0).unwrap_or_default();
    Ok(vec![decomposer.before(op).scalar(count)])
}

fn source_of(op: Op) -> Option<Name> {
    op.is(tf::TensorArrayGradV3).then(|| op.str_attr(sym!("source")))?.map(Name::new)
}

fn gradient(decomposer: &mut Decomposer<'_>, op: Op) -> Result<Vec<Value>> {
    let (array, source) = (op.operand(0), source_of(op).unwrap_or(sym!("")));
    let is_never_read = op.result(0).users().all(|user| user.is(tf::TensorArrayWriteV3))
        && element_shape::users_through_calls(&[array])
            .all(|user| user == op || source_of(user) != Some(source));
    let place = if is_never_read { op } else { beside(array, op) };
    Ok(vec![gradient_variable(decomposer, place, array, source), op.operand(1)])
}

/// The op around `op` in the block of `array`. What is made there outlasts loops and branches.
fn beside(array: Value, op: Op) -> Op {
    array.block().and_then(|block| block.ancestor_of(op)).unwrap_or(op)
}

/// The gradient of `array` for `source`, made before `place` if there is none yet.
fn gradient_variable(
    decomposer: &mut Decomposer<'_>,
    place: Op,
    array: Value,
    source: Name,
) -> Value {
    let gradients = &decomposer.collections[&array].companions;
    let known = gradients.iter().find(|&&(name, _)| name == source).map(|&(_, known)| known);
    let variable = known.unwrap_or_else(|| {
        let ty = buffer::held_type(array);
        let mut emit = decomposer.before(place);
        let variable = emit.local_variable(ty);
        let zeros = emit.zeros(ty);
        emit.assign(variable, zeros);
        decomposer.collections.entry(array).or_default().companions.push((source, variable));
        variable
    });
    decomposer.collections.entry(variable).or_default().mode = Mode::Accumulating;
    variable
}

fn gradients_for_call(
    decomposer: &mut Decomposer<'_>,
    call: Op,
    array: Value,
    functions: &[Function],
    index: usize,
) -> Companions {
    let mut gradients = Companions::new();
    for &function in functions {
        let argument = decomposer.callees.original(function).body().argument(index);
        let users = element_shape::users_through_calls(&[argument]);
        let sources: Vec<Name> = users.filter_map(source_of).collect();
        // Uses are listed newest first.
        for source in sources.into_iter().rev() {
            if gradients.iter().all(|&(name, _)| name != source) {
                let variable = gradient_variable(decomposer, beside(array, call), array, source);
                gradients.push((source, variable));
            }
        }
    }
    gradients
}
