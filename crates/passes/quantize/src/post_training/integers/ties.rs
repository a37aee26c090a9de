//! Values that must have one type, because integers pass between them unchanged.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{HashMap, Name, Op, Use, Value, sym};

use crate::post_training::constants::is_real;

pub struct Tie {
    /// The ops that make it.
    pub ops: Vec<Op>,
    /// The results and arguments that have the type.
    pub members: Vec<Value>,
    /// The operands that are converted to it.
    pub feeds: Vec<Use>,
    pub bits: u32,
}

impl Tie {
    /// For an op that only moves or picks elements.
    pub fn of_op(op: Op, bits: u32) -> Self {
        let members = op.results().filter(|&result| is_real(result)).collect();
        let feeds = op.operand_uses().filter(|used| is_real(used.value())).collect();
        Self { ops: vec![op], members, feeds, bits }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + Clone {
        self.members.iter().copied().chain(self.feeds.iter().map(|used| used.value()))
    }
}

/// The functions that a loop or a branch calls, if nothing else can.
fn callees(op: Op, names: [Name; 2], callers: &HashMap<Name, Vec<Op>>) -> Option<[Function; 2]> {
    let own = |function: &Function| {
        let has_one_block = function.region(0).only_block().is_some();
        !function.is_public() && has_one_block && callers[&function.name()].len() == 1
    };
    let [first, second] = names.map(|name| Function::named_by(op, name).filter(own));
    Some([first?, second?])
}

/// One for each float that a loop carries, or that goes into or out of a branch.
pub fn of_control_flow(op: Op, bits: u32, callers: &HashMap<Name, Vec<Op>>) -> Option<Vec<Tie>> {
    let tie = |members, feeds| Tie { ops: vec![op], members, feeds, bits };
    let argument = |function: Function, index| function.body().argument(index);
    let returned = |function: Function, index| Some(function.body().last()?.operand_use(index));
    let mut ties = Vec::new();
    if op.is(tf::While) {
        let [cond, body] = callees(op, [sym!("cond"), sym!("body")], callers)?;
        for (index, result) in op.results().enumerate() {
            let members = vec![result, argument(cond, index), argument(body, index)];
            ties.push(tie(members, vec![op.operand_use(index), returned(body, index)?]));
        }
    } else {
        let [yes, no] = callees(op, [sym!("then_branch"), sym!("else_branch")], callers)?;
        for (index, used) in op.operand_uses().skip(1).enumerate() {
            ties.push(tie(vec![argument(yes, index), argument(no, index)], vec![used]));
        }
        for (index, result) in op.results().enumerate() {
            ties.push(tie(vec![result], vec![returned(yes, index)?, returned(no, index)?]));
        }
    }
    ties.retain(|tie| tie.values().all(is_real));
    Some(ties)
}

/// One for each variable of floats, unless a handle is passed on and so cannot be followed.
pub fn of_variables(module: Op, bits: u32) -> Vec<Tie> {
    let (mut ties, mut numbers) = (Vec::new(), HashMap::default());
    for handle in module.walk().filter(|op| op.is(tfl::VarHandle)) {
        let name = [sym!("container"), sym!("shared_name")].map(|name| handle.str_attr(name));
        let number = *numbers.entry(name).or_insert(ties.len());
        if number == ties.len() {
            ties.push(Tie { ops: Vec::new(), members: Vec::new(), feeds: Vec::new(), bits });
        }
        let tie = &mut ties[number];
        for user in handle.users() {
            tie.ops.push(user);
            tie.members.extend(user.results().filter(|_| user.is(tfl::ReadVariable)));
            tie.feeds.extend(user.operand_uses().skip(1).filter(|_| user.is(tfl::AssignVariable)));
        }
    }
    let is_access = |op: &Op| matches!(op.kind(), tfl::ReadVariable | tfl::AssignVariable);
    ties.retain(|tie| tie.ops.iter().all(is_access) && tie.values().all(is_real));
    ties
}
