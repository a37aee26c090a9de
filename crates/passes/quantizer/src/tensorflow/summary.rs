//! Counts what has been quantized. The text goes to standard error, and into an attribute of the
//! private declaration `@summary`.

use std::collections::BTreeMap;

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Editor, Op, Type, Visibility, sym};

use super::library;
use super::products::Core;
use crate::steps::composite;

pub fn record(ed: &mut Editor, module: Op) {
    let text = describe(module);
    eprint!("{text}");
    let holder = func::Func.at(module.loc()).empty_regions(1);
    let holder = holder
        .attr(sym!("sym_name"), module.unused_symbol_name("summary"))
        .attr(sym!("function_type"), Type::function(&[], &[]))
        .attr(sym!("quantization_summary"), text)
        .create(ed.at_end(module.body()));
    ed.set_visibility(holder, Visibility::Private);
}

fn describe(module: Op) -> String {
    let is_model = |function: &Function| {
        !library::contains(*function) && !function.name().starts_with(composite::PREFIX)
    };
    let ops: Vec<Op> = Function::all_in(module).filter(is_model).flat_map(|f| f.walk()).collect();
    let callees: Vec<&str> = ops.iter().copied().filter_map(composite::callee_name).collect();
    let count = |wanted: &dyn Fn(&str) -> bool| callees.iter().filter(|name| wanted(name)).count();

    // The quantized and all calls of each kind.
    let mut layers: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for name in &callees {
        let quantized = name.strip_prefix(library::PREFIX);
        if let Some(core) = quantized.or(name.strip_prefix(composite::PREFIX)).and_then(Core::named)
        {
            let [done, all] = layers.entry(core.title).or_default();
            (*done, *all) = (*done + usize::from(quantized.is_some()), *all + 1);
        }
    }
    for core in ops.into_iter().filter_map(Core::of) {
        layers.entry(core.title).or_default()[1] += 1;
    }
    let width = layers.keys().map(|title| title.len()).fold(4, usize::max) + 2;
    let row = |(title, [done, all]): (&&str, &[usize; 2])| {
        format!("{title:width$}{:8}\n", format!("{done}/{all}"))
    };
    let quantized = count(&|name| name.starts_with(library::PREFIX));
    format!(
        "-------- Quantization Summary --------\n\
         Number of quantized layers in the model\n\
         --------------------------------\n\
         {:width$}Count/Total\n\
         ================================\n\
         {}\n\
         Number of quantized layers with quantized outputs: {}/{quantized}\n\
         Number of quantize layers added: {}\n\
         Number of dequantize layers added: {}\n",
        "Name",
        layers.iter().map(row).collect::<String>(),
        quantized
            - count(
                &|name| name.starts_with(library::PREFIX) && name.contains(library::FLOAT_OUTPUT)
            ),
        count(&|name| name.starts_with("quantize_i")),
        count(&|name| name.starts_with("dequantize_i")),
    )
}
