//! Makes a composite of the ops between the `mark_tensor` calls that PyTorch's exporter leaves.
//!
//! ```text
//! mark_tensor(tanh(mark_tensor(%x) {is_input}))  =>  composite "a.b" %x {decomposition = @a.b.impl}
//! ```
//!
//! The marked ops are copied, and stay only if they have other users.

use serde_json::Value as Json;
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{
    Attr, Block, Dict, Editor, HashMap, HashSet, Mapping, Name, Op, Result, Tensor, Type, Value,
    Visibility, sym,
};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "build-stablehlo-composite",
    "Makes composites of the ops between mark_tensor calls.",
    run,
);

/// What the JSON of a mark says.
struct Mark {
    op: Op,
    name: String,
    /// Tells the composites of one name apart.
    id: String,
    position: i64,
    is_input: bool,
    attributes: Dict,
}

fn is_mark(op: &Op) -> bool {
    op.is(hlo::CustomCall) && op.str_attr(sym!("call_target_name")) == Some("mark_tensor")
}

impl Mark {
    fn of(op: Op) -> Option<Self> {
        let json: Json = serde_json::from_str(op.str_attr(sym!("backend_config"))?).ok()?;
        let entries = json["attr"].as_object().into_iter().flatten();
        let entries = entries.map(|(key, value)| Some((Name::new(key), attribute(value)?)));
        (op.operand_count() == 1 && op.result_count() == 1).then_some(Self {
            op,
            name: json["name"].as_str()?.to_owned(),
            id: json["id"].as_str()?.to_owned(),
            position: json["pos"].as_i64()?,
            is_input: json["is_input"].as_bool()?,
            attributes: Dict::new(entries.collect::<Option<Vec<_>>>()?),
        })
    }
}

fn attribute(json: &Json) -> Option<Attr> {
    let Json::Array(items) = json else {
        let number = || json.as_i64().map(Attr::from).or(json.as_f64().map(|x| (x as f32).into()));
        return json.as_bool().map(Attr::from).or(json.as_str().map(Attr::string)).or_else(number);
    };
    let shape = [items.len() as i64];
    if let Some(ints) = items.iter().map(Json::as_i64).collect::<Option<Vec<_>>>() {
        return Some(Attr::dense_ints(Type::i64(), &shape, &ints));
    }
    if let Some(flags) =
        items.iter().map(|x| x.as_bool().map(i64::from)).collect::<Option<Vec<_>>>()
    {
        return Some(Attr::dense_ints(Type::i1(), &shape, &flags));
    }
    let floats = items.iter().map(|item| Some(item.as_f64()? as f32)).collect::<Option<_>>()?;
    Some(Attr::tensor(Tensor::from_vec(&shape, floats)))
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let blocks = Function::all_in(module).flat_map(|function| function.region(0).blocks());
    let mut copied = HashSet::default();
    for block in blocks.collect::<Vec<Block>>() {
        let read =
            |op: Op| Mark::of(op).ok_or_else(|| op.error("has no valid description of a mark"));
        let marks: Vec<Mark> = block.ops().filter(is_mark).map(read).collect::<Result<_>>()?;
        // An inner composite ends first, and so is there when the outer one copies its ops.
        let mut groups: HashMap<(&str, &str), Vec<&Mark>> = HashMap::default();
        marks.iter().for_each(|mark| groups.entry((&mark.name, &mark.id)).or_default().push(mark));
        for mark in &marks {
            let group = &groups[&(&*mark.name, &*mark.id)];
            if group.iter().rfind(|mark| !mark.is_input).is_some_and(|last| last.op == mark.op) {
                copied.extend(build(cx, module, group, mark.op));
            }
        }
    }
    for mark in module.walk_post_order().filter(|op| is_mark(op) && Mark::of(*op).is_some()) {
        cx.replace_op(mark, [mark.operand(0)]);
    }
    for op in module
        .walk_post_order()
        .rev()
        .filter(|op| copied.contains(op) && !op.is_erased() && op.is_unused())
    {
        cx.erase(op);
    }
    Ok(())
}

/// Gives the ops that it has copied.
fn build(ed: &mut Editor, module: Op, marks: &[&Mark], last: Op) -> Vec<Op> {
    let mut marks = marks.to_vec();
    marks.sort_by_key(|mark| mark.position);
    let (entries, exits): (Vec<&Mark>, Vec<&Mark>) = marks.iter().partition(|mark| mark.is_input);
    let outputs: Vec<Value> = exits.iter().map(|mark| mark.op.operand(0)).collect();
    let mut inputs: Vec<Value> = entries.iter().map(|mark| mark.op.result(0)).collect();
    let ops = ops_between(&mut inputs, &outputs);

    let types = |values: &[Value]| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
    let name = module.unused_symbol_name(&format!("{}.impl", exits[0].name));
    ed.at_end(module.body());
    let function = Function::create(ed, last.loc(), name, &types(&inputs), &types(&outputs));
    ed.set_visibility(function.op(), Visibility::Private);
    let mut mapping = Mapping::new();
    mapping.insert_all(inputs.iter().copied(), function.arguments());
    ed.at_end(function.body());
    ops.iter().for_each(|&op| _ = ed.clone_op(op, &mut mapping));
    func::Return.at(last.loc()).operands(outputs.iter().map(|&x| mapping.lookup(x))).create(ed);

    let attributes = Dict::new(exits.iter().flat_map(|mark| mark.attributes.iter()));
    let composite = super::composite(last.loc(), &exits[0].name, attributes, function.symbol());
    let composite = composite.operands(inputs).results(types(&outputs)).create(ed.after(last));
    // An op that needs one output before the last is computed keeps the original.
    for (exit, result) in exits.iter().zip(composite.results()) {
        ed.replace_uses_if(exit.op.result(0), result, |used| {
            let user = last.block().and_then(|block| block.ancestor_of(used.user()));
            user.is_none_or(|user| composite.is_before(user))
        });
    }
    ops
}

/// The ops that compute `outputs`, in order. Arguments that they reach are added to `inputs`.
fn ops_between(inputs: &mut Vec<Value>, outputs: &[Value]) -> Vec<Op> {
    let (mut ops, mut pending) = (Vec::new(), outputs.to_vec());
    let mut seen: HashSet<Value> = inputs.iter().copied().collect();
    let mut arguments = Vec::new();
    while let Some(value) = pending.pop() {
        match value.def() {
            _ if !seen.insert(value) => {}
            None => arguments.push(value),
            Some(op) => {
                seen.extend(op.results());
                ops.push(op);
                pending
                    .extend(op.operands().chain(op.regions().flat_map(|region| region.captures())));
            }
        }
    }
    arguments.sort_by_key(|argument| argument.index());
    inputs.extend(arguments);
    ops.sort_by(|&a, &b| b.is_before(a).cmp(&a.is_before(b)));
    ops
}
