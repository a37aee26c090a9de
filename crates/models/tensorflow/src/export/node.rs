//! One op as a node, but for its name and inputs.

use tfmill_dialect_standard::{arith, func, tensor};
use tfmill_dialect_tensorflow::tf::registry::{OpDef, derived_attrs};
use tfmill_dialect_tensorflow::{executor, tf, types};
use tfmill_ir::{Attr, Dict, LocKind, Op, Result, Value, sym};
use tfmill_wire::tensorflow::{AttrValue, NodeDebugInfo, NodeDef};

use super::Style;
use tfmill_tensorflow_proto::{attr_value, shapes};

/// Attributes that exist only in MLIR.
const MLIR_ONLY: [&str; 8] = [
    "device",
    "name",
    "is_stateless",
    "shape_invariant",
    "operandSegmentSizes",
    "resultSegmentSizes",
    "arg_attrs",
    "res_attrs",
];

pub(super) fn node_def(op: Op, style: Style) -> Result<NodeDef> {
    let (kind, attrs) = kind_and_attrs(op)?;
    let def = OpDef::named(&kind);
    let attrs = def.map_or(attrs, |def| def.with_defaults(attrs));
    let mut node = NodeDef { op: kind, ..NodeDef::default() };
    for (name, value) in attrs.iter() {
        let is_declared = def.is_some_and(|def| def.attr(name).is_some());
        let is_wanted = match name.as_str() {
            _ if is_declared => true,
            name if MLIR_ONLY.contains(&name) => false,
            name => {
                style.keeps_extra(name)
                    || !name.starts_with('_') && (def.is_none() || name.contains('.'))
            }
        };
        if !is_wanted {
            continue;
        }
        let unsupported =
            || op.error(format_args!("has an attribute '{name}' of no TensorFlow type"));
        let mut value = attr_value(value).ok_or_else(unsupported)?;
        if let (Style::Faithful, AttrValue::Tensor(tensor)) = (style, &mut value) {
            tensor.respell_as_upstream();
        }
        // `f.x` is an attribute of the function `f`, which sorts before it.
        let owner =
            name.split_once('.').and_then(|(f, inner)| Some((node.attr.get_mut(f)?, inner)));
        match owner {
            Some((AttrValue::Function(function), inner)) => {
                function.attr.insert(inner.into(), value)
            }
            _ if def.is_some() && !is_declared && !style.keeps_extra(&name) => None,
            _ => node.attr.insert(name.to_string(), value),
        };
    }
    if style == Style::Faithful {
        node.device = op.str_attr(sym!("device")).unwrap_or_default().to_owned();
        // A function that may be absent is written as one without a name.
        for attr in def.iter().flat_map(|def| &def.attrs).filter(|attr| attr.kind == "func") {
            node.attr.entry(attr.name.to_string()).or_insert(AttrValue::Function(Box::default()));
        }
    }
    if style != Style::Frozen {
        let results = op.results().types().filter(|ty| ty.is_tensor());
        if results.clone().any(|ty| ty.rank().is_some()) {
            node.attr.insert("_output_shapes".into(), shapes(results));
        }
    }
    Ok(node)
}

/// The nodes that the op came from, but for the one that it now is.
pub(super) fn debug_info(op: Op, name: &str) -> NodeDebugInfo {
    let mut info = NodeDebugInfo::default();
    for kind in op.loc().walk() {
        let LocKind::Name { name: origin, .. } = kind else { continue };
        let (node, function) =
            origin.split_once('@').map_or((&*origin, None), |(node, f)| (node, Some(f)));
        if node != name && !node.ends_with(':') {
            info.original_node_names.push(node.to_owned());
            info.original_func_names.extend(function.map(str::to_owned));
        }
    }
    info
}

fn kind_and_attrs(op: Op) -> Result<(String, Dict)> {
    let attrs = op.attrs();
    let callee = |name| {
        let symbol = op.attr(name).and_then(Attr::as_symbol);
        let symbol = symbol.ok_or_else(|| op.error("does not name a function"))?;
        Ok((symbol.to_string(), attrs.without(name)))
    };
    let element = |value: Value| Attr::from(types::drop_ref(value.ty()).element());
    let short_name = op.info().short_name();
    let kind = match op.kind() {
        tf::LegacyCall => return callee(sym!("f")),
        func::Call => return callee(sym!("callee")),
        arith::Constant => {
            return Ok(("Const".into(), attrs.with(sym!("dtype"), element(op.result(0)))));
        }
        tensor::Cast => {
            return Ok(("Identity".into(), attrs.with(sym!("T"), element(op.result(0)))));
        }
        _ if op.dialect_name() == "tf_executor" => return Ok(control_flow(op)),
        _ if op.dialect_name() != "tf" || op.region_count() > 0 => None,
        tf::If | tf::While | tf::Case if op.flag(sym!("is_stateless")) => {
            Some(format!("Stateless{short_name}"))
        }
        _ if op.info().is_registered() && OpDef::of(op.kind()).is_none() => None,
        _ => Some(short_name.to_owned()),
    };
    let kind = kind.ok_or_else(|| op.error("has no form in a GraphDef"))?;
    // An op that takes a reference by value has the value's type.
    let by_value = |attr: Attr| {
        attr.replace_nested(&mut |inner| Some(types::drop_ref(inner.as_type()?).into()))
    };
    let derived = derived_attrs(op).iter().map(|(name, value)| (name, by_value(value)));
    Ok((kind, attrs.with_all(derived)))
}

fn control_flow(op: Op) -> (String, Dict) {
    let data: Vec<Value> = op.operands().filter(|value| value.ty().is_tensor()).collect();
    let name = match op.kind() {
        executor::NextIterationSink => "NextIteration",
        _ => op.info().short_name(),
    };
    let (Some(first), false) = (data.first(), op.is(executor::LoopCond)) else {
        return (name.to_owned(), op.attrs());
    };
    let mut attrs = op.attrs().with(sym!("T"), types::drop_ref(first.ty()).element());
    if op.is(executor::Merge) {
        attrs = attrs.with(sym!("N"), data.len() as i64);
    }
    let passed = op.results().next().unwrap_or(*first);
    let prefix = if types::is_ref(passed.ty()) && !op.is(executor::SwitchN) { "Ref" } else { "" };
    (format!("{prefix}{name}"), attrs)
}
