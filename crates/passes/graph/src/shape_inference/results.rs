//! Refines the results of one op.

use tfmill_dialect_standard::{Function, func, quant, tensor};
use tfmill_dialect_tensorflow::tf::shapes::{self, Constants, is_refinable};
use tfmill_dialect_tensorflow::{device, executor, tf, types};
use tfmill_ir::{Editor, Name, Op, Region, Type, Value, sym};

use super::knowledge::Knowledge;
use super::{bodies, retype, tensor_lists, variables};

pub fn refine(ed: &mut Editor, op: Op, knowledge: &mut Knowledge) {
    knowledge.learn(op);
    match op.kind() {
        // These must have exactly the types that they pass on.
        executor::Graph | executor::Island => adopt(ed, op, yielded(op.region(0))),
        func::Call => adopt(ed, op, outputs_of(op, sym!("callee"))),
        tf::ZerosLike => retype::overwrite(ed, op.result(0), types::drop_ref(op.operand(0).ty())),
        executor::NextIterationSink => {
            if let Some(source) = op.operand(0).def() {
                retype::refine(ed, source.result(0), op.operand(1).ty());
            }
        }
        _ if op.results().types().any(is_refinable) => refine_open_results(ed, op, knowledge),
        _ => {}
    }
}

fn refine_open_results(ed: &mut Editor, op: Op, knowledge: &Knowledge) {
    match op.kind() {
        // A cast that only serves users of the old type would just be followed by another.
        tf::Cast if !op.users().any(retype::accepts_refined_operands) => {}
        tensor::Cast if !op.users().any(retype::accepts_refined_operands) => {}
        tensor::Cast | tf::Cast | tf::Identity | tf::IdentityN | tf::StopGradient => {
            absorb(ed, op, op.operands().types());
        }
        device::Cluster | device::Launch | device::ParallelExecute => {
            absorb(ed, op, op.regions().flat_map(yielded));
        }
        tf::If | tf::Case => {
            let branches = bodies::branches(op).into_iter();
            absorb_common(ed, op, branches.map(|branch| branch.outputs().to_vec()).collect());
        }
        tf::IfRegion | tf::CaseRegion => {
            absorb_common(ed, op, op.regions().map(|branch| yielded(branch).collect()).collect());
        }
        tf::While | tf::WhileRegion => refine_loop(ed, op),
        tf::TPUReplicatedInput => {
            op.operands().types().for_each(|ty| retype::refine(ed, op.result(0), ty));
        }
        tf::VarHandleOp => variables::refine_handle(ed, op),
        tf::Restore | tf::RestoreV2 => variables::refine_restored(ed, op),
        tf::XlaHostCompute => absorb(ed, op, outputs_of(op, sym!("shape_inference_graph"))),
        device::ClusterFunc => absorb(ed, op, outputs_of(op, sym!("func"))),
        // TensorFlow stops at the functions of these.
        tf::MapDataset | tf::ReduceDataset | tf::TakeWhileDataset => {}
        _ if let Some(callee) = op.info().callee_attr => absorb(ed, op, outputs_of(op, callee)),
        _ if op.dialect_name() == "tf" => {
            tensor_lists::refine_new_list(ed, op);
            refine_by_shape_function(ed, op, knowledge);
        }
        _ => {
            if let Some(shape) = tfmill_dialect_tflite::shapes::result_shape(op) {
                // TensorFlow has no cast that would give a call its quantized type back.
                let is_stuck = |x: &Value| {
                    quant::is_quantized(x.ty()) && x.users().any(|user| user.is(func::Call))
                };
                for result in op.results().filter(|result| !is_stuck(result)) {
                    retype::refine(ed, result, result.ty().with_shape(&shape));
                }
            }
        }
    }
}

fn refine_by_shape_function(ed: &mut Editor, op: Op, knowledge: &Knowledge) {
    for (result, ty) in op.results().zip(shapes::result_types(op, knowledge)) {
        let value = ty.static_shape().is_none().then(|| knowledge.value(result)).flatten();
        retype::set_type(
            ed,
            result,
            value.map_or(ty, |value| shapes::meet_shape(ty, Some(value.shape()))),
        );
    }
}

fn yielded(region: Region) -> impl Iterator<Item = Type> {
    region.entry().and_then(|block| block.last()).into_iter().flat_map(|op| op.operands().types())
}

/// The result types of the function that the attribute `name` refers to.
fn outputs_of(op: Op, name: Name) -> impl Iterator<Item = Type> {
    Function::named_by(op, name).map_or(&[][..], Function::outputs).iter().copied()
}

/// Gives the results these very types.
fn adopt(ed: &mut Editor, op: Op, types: impl Iterator<Item = Type>) {
    for (result, ty) in op.results().zip(types).filter(|(result, _)| result.ty().is_tensor()) {
        retype::set_type(ed, result, ty);
    }
}

/// Adds what these types say to the results.
fn absorb(ed: &mut Editor, op: Op, types: impl Iterator<Item = Type>) {
    op.results().zip(types).for_each(|(result, ty)| retype::refine(ed, result, ty));
}

/// Refines each result on whose type all branches agree.
fn absorb_common(ed: &mut Editor, op: Op, branches: Vec<Vec<Type>>) {
    let Some((first, others)) = branches.split_first() else { return };
    let agree =
        |result: Value, ty| others.iter().all(|other| other.get(result.index()) == Some(ty));
    for (result, ty) in op.results().zip(first).filter(|(result, ty)| agree(*result, ty)) {
        retype::refine(ed, result, *ty);
    }
}

fn refine_loop(ed: &mut Editor, op: Op) {
    if !op.has_attr(sym!("shape_invariant")) {
        return absorb(ed, op, op.operands().types());
    }
    let [_, Some(body)] = bodies::loop_regions(op) else { return };
    let last: Vec<Type> = match body.parent().and_then(Function::new) {
        Some(function) => function.outputs().to_vec(),
        None => yielded(body).collect(),
    };
    // The body may never run, and then the results are the operands.
    let results = last.into_iter().zip(op.operands().types());
    absorb(ed, op, results.map(|(last, initial)| bodies::either(last, initial)));
}
