//! Moves spots into functions of their own.

use std::collections::VecDeque;

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Attr, Editor, HashMap, Mapping, Name, NewOp, Op, Result, Type, Value, Visibility};

use super::composite;

/// The ops between some values and a root, which one integer kernel can compute.
pub struct Spot {
    /// Such as `conv2d_with_bias`.
    pub name: String,
    pub inputs: Vec<Value>,
    /// The op that does most of the work, and gives the call its location.
    pub core: Op,
}

/// Offers each op to `find` as the root of a spot, and replaces what it finds with the op that
/// `call` gives. That also gets the copy of the core.
pub fn lift_all(
    ed: &mut Editor,
    module: Op,
    find: impl Fn(Op) -> Option<Spot>,
    call: impl Fn(&mut Editor, &Spot, Function, Op) -> NewOp,
) -> Result {
    let mut functions: Vec<Function> = Function::all_in(module).collect();
    functions.sort_by_key(|function| function.name().as_str());
    let mut counts = HashMap::default();
    for function in functions {
        crate::apply(ed, function.op(), &[])?;
        if function.has_attr(composite::function_mark()) {
            continue;
        }
        // Users come first, so that the longest spot wins.
        for root in function.walk_post_order().rev().skip(1) {
            if root.is_erased() {
                continue;
            }
            if root.is_trivially_dead() {
                ed.erase(root);
            } else if let Some(spot) = find(root) {
                let name = fresh_name(module, &mut counts, &spot.name);
                let (lifted, core) = outline(ed.after(function.op()), name, &spot, root);
                call(ed, &spot, lifted, core).replace(ed, root);
            }
        }
    }
    Ok(())
}

fn fresh_name(module: Op, counts: &mut HashMap<String, usize>, spot: &str) -> Name {
    let count = counts.entry(spot.to_owned()).or_default();
    loop {
        *count += 1;
        let name = Name::new(&format!("{}{spot}_fn_{count}", composite::PREFIX));
        if module.lookup_symbol(name).is_none() {
            return name;
        }
    }
}

/// Gives the function and its copy of the core.
fn outline(ed: &mut Editor, name: Name, spot: &Spot, root: Op) -> (Function, Op) {
    let inputs: Vec<Type> = spot.inputs.iter().map(|input| input.ty()).collect();
    let function = Function::create(ed, spot.core.loc(), name, &inputs, &[root.ty()]);
    ed.set_visibility(function.op(), Visibility::Private);
    ed.set_attr(function.op(), composite::function_mark(), Attr::unit());

    let mut mapping = Mapping::new();
    mapping.insert_all(spot.inputs.iter().copied(), function.arguments());
    ed.at_end(function.body());
    for op in breadth_first(root, &spot.inputs).into_iter().rev() {
        if mapping.get(op.result(0)).is_none() {
            ed.clone_op(op, &mut mapping);
        }
    }
    let core = mapping.lookup(spot.core.result(0)).def().unwrap_or(root);
    // One value may be two inputs, which get parameters of their own.
    for (index, argument) in function.arguments().take(core.operand_count()).enumerate() {
        ed.set_operand(core, index, argument);
    }
    func::Return.at(root.loc()).operand(mapping.lookup(root.result(0))).create(ed);
    (function, core)
}

/// An op comes once for each path to it, so that reversing the list puts definitions first.
fn breadth_first(root: Op, inputs: &[Value]) -> Vec<Op> {
    let (mut ops, mut pending) = (Vec::new(), VecDeque::from([root]));
    while let Some(op) = pending.pop_front() {
        ops.push(op);
        pending.extend(op.operands().filter(|x| !inputs.contains(x)).filter_map(Value::def));
    }
    ops
}
