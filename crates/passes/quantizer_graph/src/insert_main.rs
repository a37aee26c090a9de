//! Adds a `@main` that calls every signature, since a GraphDef has only one graph. The signatures
//! become private. Each output passes through an identity that has the output's node name.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{
    Attr, Dict, Editor, HashMap, HashSet, Name, Op, Result, Type, Value, Visibility, ensure, sym,
};
use tfmill_rewrite::{Pass, PassContext};

use crate::entry::{index_path, named_loc, tensor_names};

pub const PASS: Pass = Pass::on_module(
    "quant-insert-main-function",
    "Adds a `@main` that calls every signature.",
    run,
);

/// Far above any real node's, and keeps a bad name from filling memory.
const MAX_OUTPUT_INDEX: usize = 1 << 16;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if let Some(old) = module.lookup_symbol(sym!("main")) {
        let name = module.unused_symbol_name("main");
        cx.set_attr(old, sym!("sym_name"), name);
        for op in module.walk().skip(1) {
            cx.rename_symbol_refs(op, &|symbol| (symbol == sym!("main")).then_some(name));
        }
    }
    let initializers = saved_model::initializers(module);
    let is_signature = |f: &Function| {
        f.is_public() && f.has_attr(sym!("tf.entry_function")) && !initializers.contains(f)
    };
    let signatures: Vec<Function> = Function::all_in(module).filter(is_signature).collect();
    let inputs = all_names(&signatures, sym!("inputs"), Function::inputs)?;
    let outputs = all_names(&signatures, sym!("outputs"), Function::outputs)?;

    let main = create_main(cx, module, &signatures, &inputs, &outputs);
    let (mut arguments, mut results) = (main.arguments(), Vec::new());
    for &signature in &signatures {
        let call = (tf::PartitionedCall.at(module.loc()).attr(sym!("f"), signature.symbol()))
            .operands(arguments.by_ref().take(signature.inputs().len()))
            .results(signature.outputs().iter().copied());
        let call = ["config", "config_proto", "executor_type"]
            .into_iter()
            .fold(call, |call, name| call.attr(name.into(), ""));
        results.extend(call.create(cx.at_end(main.body())).results());
        cx.set_visibility(*signature, Visibility::Private);
        cx.remove_attr(*signature, saved_model::attr::exported_names());
        signature.retain_signature_attrs(cx, |name, _| !saved_model::is_own_attr(name));
    }
    let results = name_outputs(cx.at_end(main.body()), main, &outputs, &results)?;
    func::Return.at(module.loc()).operands(results).create(cx);
    Ok(())
}

/// If any two names clash, all get their function's name in front.
fn all_names(
    signatures: &[Function],
    key: Name,
    types: fn(Function) -> &'static [Type],
) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for &function in signatures {
        let names = tensor_names(function, key).unwrap_or_default();
        let count = types(function).len();
        ensure!(
            function,
            names.len() == count,
            "has {count} {key} but {} names for them",
            names.len()
        );
        all.extend(names.into_iter().map(|name| (function.name(), name)));
    }
    let mut seen = HashSet::default();
    let has_clash = !all.iter().all(|&(_, name)| seen.insert(name));
    let spell = |(function, name): (Name, &str)| {
        if has_clash { format!("{function}_{name}") } else { name.to_owned() }
    };
    Ok(all.into_iter().map(spell).collect())
}

fn create_main(
    ed: &mut Editor,
    module: Op,
    signatures: &[Function],
    inputs: &[String],
    outputs: &[String],
) -> Function {
    let all = |types: fn(Function) -> &'static [Type]| {
        signatures.iter().flat_map(|&f| types(f)).copied().collect::<Vec<_>>()
    };
    let main = Function::create(
        ed.at_end(module.body()),
        module.loc(),
        "main",
        &all(Function::inputs),
        &all(Function::outputs),
    );
    let paths = |names: &[String]| names.iter().map(|name| index_path(name)).collect::<Vec<_>>();
    main.set_all_arg_attrs(ed, &paths(inputs));
    main.set_all_result_attrs(ed, &paths(outputs));
    let entry = [
        (sym!("inputs"), Attr::string(inputs.join(","))),
        (sym!("outputs"), Attr::string(outputs.join(","))),
    ];
    ed.set_attr(*main, sym!("tf.entry_function"), Dict::new(entry).as_attr());
    ed.set_attr(*main, saved_model::attr::exported_names(), Attr::array(["main"]));
    main
}

/// Makes `node:2` the third output of an identity called `node`. A constant fills the gaps.
fn name_outputs(
    ed: &mut Editor,
    main: Function,
    names: &[String],
    values: &[Value],
) -> Result<Vec<Value>> {
    let one = Attr::splat(Type::tensor(&[], Type::f32()), 1.0).expect("a scalar float");
    let filler = tf::constant(ed, main.loc(), one);
    let (mut nodes, mut numbers, mut places) =
        (Vec::<(&str, Vec<Value>)>::new(), HashMap::default(), Vec::new());
    for (name, &value) in names.iter().zip(values) {
        let (node, index) = name.rsplit_once(':').unwrap_or((name, "0"));
        let index = index.parse().ok().filter(|&index: &usize| index < MAX_OUTPUT_INDEX);
        let index = index.ok_or_else(|| main.error(format!("has the bad output name '{name}'")))?;
        let number = *numbers.entry(node).or_insert_with(|| {
            nodes.push((node, Vec::new()));
            nodes.len() - 1
        });
        let operands = &mut nodes[number].1;
        operands.resize(operands.len().max(index + 1), filler);
        operands[index] = value;
        places.push((number, index));
    }
    let identity = |(node, operands): (&str, Vec<Value>)| {
        let kind = if operands.len() == 1 { tf::Identity } else { tf::IdentityN };
        kind.at(named_loc(node))
            .results(operands.iter().map(|value| value.ty()))
            .operands(operands)
            .create(ed)
    };
    let identities: Vec<Op> = nodes.into_iter().map(identity).collect();
    Ok(places.into_iter().map(|(number, index)| identities[number].result(index)).collect())
}
