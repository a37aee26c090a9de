//! The functions that the main graph refers to.

use std::collections::VecDeque;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_ir::{Attr, Dict, HashSet, Name, Result, Type, sym};
use tfmill_wire::tensorflow::{
    ArgAttrs, ArgDef, Attrs, FunctionDef, FunctionDefLibrary, GradientDef,
};

use super::attrs::{attr_value, shapes};
use super::body::{Body, Spelling, result_name};
use super::{ExportStyle, required_data_type};

pub(super) fn export_library(main: Function, style: ExportStyle) -> Result<FunctionDefLibrary> {
    let mut library = FunctionDefLibrary::default();
    let (mut seen, mut pending) = (HashSet::default(), VecDeque::from([main]));
    while let Some(user) = pending.pop_front() {
        let mut callees = Vec::new();
        for op in user.walk().skip(usize::from(style == ExportStyle::Frozen)) {
            op.for_each_symbol_ref(&mut |symbol| callees.extend(user.resolve(symbol)));
        }
        for function in callees.into_iter().filter_map(Function::new) {
            if seen.insert(*function) {
                library.function.push(function_def(function, style)?.into());
                library
                    .gradient
                    .extend(gradient(function).filter(|_| style != ExportStyle::Frozen));
                pending.push_back(function);
            }
        }
    }
    Ok(library)
}

fn gradient(function: Function) -> Option<GradientDef> {
    let gradient_func = function.attr(sym!("tf.gradient"))?.as_symbol()?.to_string();
    Some(GradientDef { function_name: function.name().to_string(), gradient_func })
}

fn function_def(function: Function, style: ExportStyle) -> Result<FunctionDef> {
    let (mut body, mut def) = (Body::of(function, Spelling::Function)?, FunctionDef::default());
    let arg_def = |name: &str, ty: Type| {
        let dtype = required_data_type(*function, ty)?;
        Ok::<_, tfmill_ir::Diagnostic>(ArgDef { name: name.to_owned(), dtype, ..ArgDef::default() })
    };
    def.signature.name = function.name().to_string();
    for (index, argument) in function.arguments().enumerate() {
        let name = body.names.claim(&format!("input{index}"));
        def.signature.input_arg.push(arg_def(&name, argument.ty())?);
        body.argument_names.push(name);
        let own = function
            .attr(sym!("arg_attrs"))
            .and_then(Attr::as_array)
            .and_then(|all| all.get(index));
        let mut attr = tf_attrs(own.and_then(|own| own.as_dict()).unwrap_or_default(), style);
        if argument.ty().rank().is_some() {
            attr.insert("_output_shapes".into(), shapes([argument.ty()]));
        }
        def.arg_attr.extend((!attr.is_empty()).then_some((index as u32, ArgAttrs { attr })));
        let id =
            function.arg_attr(index, sym!("tf._resource_arg_unique_id")).and_then(Attr::as_int);
        def.resource_arg_unique_id.extend(id.map(|id| (index as u32, id as u32)));
    }

    let results = body.results();
    (0..results.len()).for_each(|index| _ = body.names.claim(&result_name(index)));
    def.node_def = body.nodes(style)?;
    for (index, &result) in results.iter().enumerate() {
        def.signature.output_arg.push(arg_def(&result_name(index), result.ty())?);
        def.ret.insert(result_name(index), body.tensor_name(result)?);
    }
    def.control_ret = body.control_results().map(|name| (name.into(), name.into())).collect();
    def.signature.control_output = def.control_ret.keys().cloned().collect();
    def.signature.is_stateful = function.has_attr(sym!("tf.signature.is_stateful"))
        || def.node_def.iter().any(|node| OpDef::named(&node.op).is_some_and(|op| op.is_stateful));
    def.attr = tf_attrs(function.attrs(), style);
    Ok(def)
}

/// The attributes that start with `tf.`, but for those that other fields stand for.
fn tf_attrs(attrs: Dict, style: ExportStyle) -> Attrs {
    const ELSEWHERE: [&str; 4] =
        ["gradient", "signature.is_stateful", "entry_function", "_input_shapes"];
    let convert = |(name, value): (Name, Attr)| {
        let name = name.as_str().strip_prefix("tf.").filter(|name| !ELSEWHERE.contains(name))?;
        Some((name.to_owned(), attr_value(value)?))
    };
    attrs.iter().filter(|_| style == ExportStyle::Faithful).filter_map(convert).collect()
}
