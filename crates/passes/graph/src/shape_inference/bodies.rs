//! The functions and regions that an op runs, and the argument types that it gives them.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::shapes::meet;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Op, Region, Type, Value, Values, sym};
use tfmill_semantics::dims;

pub struct Body {
    pub region: Region,
    pub arguments: Vec<Type>,
}

pub fn of(op: Op) -> Vec<Body> {
    let function = |name| Function::named_by(op, name).map(|function| function.region(0));
    let operands = |skipped| op.operands().slice(skipped..).type_vec();
    let mut bodies = Vec::new();
    let mut add = |region: Option<Region>, arguments: &dyn Fn(Values) -> Vec<Type>| {
        let Some(region) = region.filter(|region| !region.is_empty()) else { return };
        let arguments = arguments(region.arguments());
        let fits =
            types::all_cast_compatible(region.arguments().types(), arguments.iter().copied());
        bodies.extend(fits.then_some(Body { region, arguments }));
    };
    match op.kind() {
        tf::If | tf::Case => {
            for branch in branches(op) {
                add(Some(branch.region(0)), &|_| operands(1));
            }
        }
        tf::While | tf::WhileRegion => {
            let [condition, body] = loop_regions(op);
            let Some(declared) = body.map(Region::arguments) else { return bodies };
            let carried = carried_types(op, declared);
            add(condition, &|_| carried.clone());
            add(body, &|_| carried.clone());
        }
        tf::MapDataset | tf::ReduceDataset => {
            add(function(sym!("f")), &|declared| dataset_arguments(op, declared));
        }
        tf::TakeWhileDataset => {
            add(function(sym!("predicate")), &|declared| dataset_arguments(op, declared));
        }
        tf::XlaReduceWindow
        | tf::XlaSelectAndScatter
        | tf::XlaVariadicReduceV2
        | tf::XlaVariadicSort => {
            for (_, attr) in op.attrs().iter().filter(|(_, attr)| attr.as_symbol().is_some()) {
                let region = op.resolve(attr).and_then(Function::new).map(|f| f.region(0));
                add(region, &|declared| declared.types().map(|ty| ty.with_shape(&[])).collect());
            }
        }
        tf::XlaHostCompute => add(function(sym!("shape_inference_graph")), &|_| operands(0)),
        _ if op.info().callee_attr.is_some() && op.dialect_name() == "tf" => {
            let region = op.callee().and_then(Function::new).map(|callee| callee.region(0));
            add(region, &|_| call_arguments(op).type_vec());
        }
        _ => {}
    }
    bodies
}

pub fn call_arguments(call: Op) -> Values {
    call.values_named("args").unwrap_or_else(|| call.operands())
}

/// The functions of a `tf.If` or `tf.Case`.
pub fn branches(op: Op) -> Vec<Function> {
    let names: Vec<Attr> = match op.attr(sym!("branches")).and_then(Attr::as_array) {
        Some(names) => names.to_vec(),
        None => {
            [sym!("then_branch"), sym!("else_branch")].iter().flat_map(|&n| op.attr(n)).collect()
        }
    };
    let functions = names.into_iter().map(|name| Function::new(op.resolve(name)?));
    functions.collect::<Option<_>>().unwrap_or_default()
}

/// The condition and the body of a loop in either form.
pub fn loop_regions(op: Op) -> [Option<Region>; 2] {
    if op.is(tf::WhileRegion) {
        return [Some(op.region(0)), Some(op.region(1))];
    }
    [sym!("cond"), sym!("body")].map(|name| Some(Function::named_by(op, name)?.region(0)))
}

/// A loop marked `shape_invariant` may change its shapes, within what its results declare.
fn carried_types(op: Op, declared: Values) -> Vec<Type> {
    if !op.has_attr(sym!("shape_invariant")) {
        return op.operands().type_vec();
    }
    let carried = op.operands().types().zip(op.results().types()).zip(declared.types());
    carried.map(|((initial, result), declared)| meet(declared, either(initial, result))).collect()
}

/// The type of a value that has one type or the other. What a handle holds is taken from `a`.
pub fn either(a: Type, b: Type) -> Type {
    let element = if types::subtypes(a).is_empty() { b.element() } else { a.element() };
    Type::shaped(dims::either(a.shape(), b.shape()).as_deref(), element)
}

/// The function of a dataset op takes any state, one element of the input, and what it captures.
fn dataset_arguments(op: Op, declared: Values) -> Vec<Type> {
    let mut arguments = declared.type_vec();
    let state_count = if op.is(tf::ReduceDataset) { op.result_count() } else { 0 };
    let given = op.operands().slice(1..);
    let Some(element_count) = arguments.len().checked_sub(given.len()) else { return arguments };
    let elements = op.operands().get(0).and_then(element_types);
    let elements = elements.filter(|types| types.len() == element_count);
    let elements = (0..element_count).map(|index| elements.as_ref().map(|types| types[index]));
    // The state may change its shape from one element to the next.
    let captured = given.slice(state_count..).types().map(Some);
    let known = std::iter::repeat_n(None, state_count).chain(elements).chain(captured);
    for (argument, known) in arguments.iter_mut().zip(known) {
        *argument = known.map_or(*argument, |known| meet(*argument, known));
    }
    arguments
}

/// The components of a dataset's elements, as the op that made it declares them.
fn element_types(mut dataset: Value) -> Option<Vec<Type>> {
    while let Some(identity) = dataset.def_of(tf::Identity) {
        dataset = identity.operand(0);
    }
    let list = |name| dataset.def()?.attr(name)?.as_array();
    let components = list(sym!("output_shapes"))?.iter().zip(list(sym!("output_types"))?);
    components
        .map(|(&shape, ty)| Some(Type::shaped(types::as_shape(shape)?, ty.as_type()?)))
        .collect()
}
