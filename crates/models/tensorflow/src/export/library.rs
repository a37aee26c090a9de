//! The functions that the main graph refers to.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_ir::{Attr, Dict, HashSet, Name, Result, Type, sym};
use tfmill_wire::tensorflow::{
    ArgAttrs, ArgDef, Attrs, FunctionDef, FunctionDefLibrary, GradientDef, NodeDef,
};

use super::body::{Body, Spelling, port_name};
use super::faithful::shape_attrs;
use super::{Style, required_data_type};
use tfmill_tensorflow_proto::attr_value;

/// The functions that `graphs` refer to, and then `others`. Each follows those that it calls.
pub(super) fn export_library(
    graphs: &[Function],
    others: &[Function],
    style: Style,
) -> Result<FunctionDefLibrary> {
    enum Step {
        Visit(Function),
        Write(Function),
    }
    let roots = graphs.iter().flat_map(|&graph| callees(graph)).chain(others.iter().copied());
    let mut pending: Vec<Step> = roots.map(Step::Visit).collect();
    pending.reverse();
    let (mut library, mut seen) = (FunctionDefLibrary::default(), HashSet::default());
    while let Some(step) = pending.pop() {
        match step {
            Step::Visit(function) if seen.insert(*function) => {
                pending.push(Step::Write(function));
                pending.extend(callees(function).into_iter().rev().map(Step::Visit));
            }
            Step::Visit(_) => {}
            Step::Write(function) => {
                library.function.push(function_def(function, style)?.into());
                if style == Style::Faithful {
                    library.gradient.extend(gradient(function));
                }
            }
        }
    }
    Ok(library)
}

fn callees(user: Function) -> Vec<Function> {
    let mut found = Vec::new();
    for op in user.walk().skip(1) {
        op.for_each_symbol_ref(&mut |symbol| {
            found.extend(user.resolve(symbol).and_then(Function::new))
        });
    }
    found
}

fn gradient(function: Function) -> Option<GradientDef> {
    let gradient_func = function.attr(sym!("tf.gradient"))?.as_symbol()?.to_string();
    Some(GradientDef { function_name: function.name().to_string(), gradient_func })
}

fn function_def(function: Function, style: Style) -> Result<FunctionDef> {
    let (mut body, mut def) =
        (Body::of(function, Spelling::Function, style)?, FunctionDef::default());
    let arg_def = |name: &str, ty: Type| {
        let dtype = required_data_type(*function, ty)?;
        Ok::<_, tfmill_ir::Diagnostic>(ArgDef { name: name.to_owned(), dtype, ..ArgDef::default() })
    };
    def.signature.name = function.name().to_string();
    for (index, argument) in function.arguments().enumerate() {
        let name = body.names.claim(&port_name(function, index, style));
        def.signature.input_arg.push(arg_def(&name, argument.ty())?);
        body.argument_names.push(name);
        let mut attr = tf_attrs(function.arg_attrs(index), style);
        attr.extend(shape_attrs(argument.ty()));
        attr.retain(|name, _| style == Style::Faithful || !name.starts_with("_handle"));
        def.arg_attr.extend((!attr.is_empty()).then_some((index as u32, ArgAttrs { attr })));
        let id =
            function.arg_attr(index, sym!("tf._resource_arg_unique_id")).and_then(Attr::as_int);
        def.resource_arg_unique_id.extend(id.map(|id| (index as u32, id as u32)));
    }

    let results = body.results();
    let result_name = |index| port_name(function, function.inputs().len() + index, style);
    (0..results.len()).for_each(|index| _ = body.names.claim(&result_name(index)));
    def.node_def = body.nodes()?;
    for (index, &result) in results.iter().enumerate() {
        def.signature.output_arg.push(arg_def(&result_name(index), result.ty())?);
        def.ret.insert(result_name(index), body.tensor_name(result)?);
    }
    def.control_ret = body.control_results().map(|name| (name.into(), name.into())).collect();
    def.signature.control_output = def.control_ret.keys().cloned().collect();
    let has_state = |node: &NodeDef| OpDef::named(&node.op).is_some_and(|op| op.is_stateful);
    def.signature.is_stateful = function.has_attr(sym!("tf.signature.is_stateful"))
        || style != Style::Faithful && def.node_def.iter().any(has_state);
    def.attr = tf_attrs(function.attrs(), style);
    Ok(def)
}

/// The attributes that start with `tf.`, but for those that other fields stand for.
pub(super) fn tf_attrs(attrs: Dict, style: Style) -> Attrs {
    const ELSEWHERE: [&str; 5] =
        ["gradient", "signature.is_stateful", "entry_function", "device", "aliasing_output"];
    let convert = |(name, value): (Name, Attr)| {
        let name = name.as_str().strip_prefix("tf.");
        let name = name.filter(|name| style.keeps_extra(name) && !ELSEWHERE.contains(name))?;
        Some((name.to_owned(), attr_value(value)?))
    };
    attrs.iter().filter_map(convert).collect()
}
