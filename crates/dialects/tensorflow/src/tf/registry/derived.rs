//! The attributes of a node that follow from an op's types.

use tfmill_ir::schema::split_top_level;
use tfmill_ir::{Attr, Dict, Name, Op, OpKind, SmallVec, Type, Values};

use super::{ArgDef, ArgTypes, OpDef};
use crate::types;

/// Whether an op of this kind leaves the attribute out, because its types imply it.
/// Unregistered ops keep all their attributes.
pub fn is_derived(kind: OpKind, name: Name) -> bool {
    let is_mentioned = kind.info().tag("derived").is_some_and(|text| text.contains(name.as_str()));
    is_mentioned && declared(kind).any(|(derived, ..)| derived == name.as_str())
}

/// The name, recipe and source port of each entry in the row's `derived(T = type:x)`.
fn declared(kind: OpKind) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let entries = split_top_level(kind.info().tag("derived").unwrap_or_default(), &[',']);
    entries.filter_map(|entry| {
        let (name, source) = entry.split_once(" = ")?;
        let (recipe, port) = source.split_once(':')?;
        Some((name, recipe, port))
    })
}

/// Every attribute that the op's types imply: `T`, `N`, `Tout`, `output_shapes` and so on.
/// For an unregistered op, the type and count attributes that can be told from the registry.
pub fn derived_attrs(op: Op) -> Dict {
    let mut attrs: SmallVec<[(Name, Attr); 8]> = SmallVec::new();
    if op.info().is_registered() {
        attrs.extend(declared(op.kind()).filter_map(|(name, recipe, port)| {
            let values = match port.strip_prefix('^') {
                Some(result) => {
                    op.result_group(op.info().results.iter().position(|p| p.name == result)?)
                }
                None => op.values_named(port)?,
            };
            Some((Name::new(name), derive(recipe, values)?))
        }));
    } else if let Some(def) = OpDef::of(op.kind()) {
        implied_by(def, &def.outputs, op.results(), op.attrs(), &mut attrs);
        implied_by(def, &def.inputs, op.operands(), op.attrs(), &mut attrs);
    }
    Dict::new(attrs)
}

fn derive(recipe: &str, values: Values) -> Option<Attr> {
    let first = values.clone().next().map(|value| value.ty());
    let shape = |ty: Type| types::shape_attr(ty.shape());
    let held = || types::subtypes(first?).first().copied();
    Some(match recipe {
        "type" => first?.element().into(),
        "types" => Attr::array(values.types().map(Type::element)),
        "count" => (values.len() as i64).into(),
        "shape" => shape(first?),
        "shapes" => Attr::array(values.types().map(shape)),
        "held_type" => held()?.element().into(),
        "held_shape" => shape(held()?),
        _ => return None,
    })
}

/// Splits `values` among `args`. At most one of them may be of a size that `known` does not give.
fn implied_by(
    def: &OpDef,
    args: &[ArgDef],
    values: Values,
    known: Dict,
    attrs: &mut SmallVec<[(Name, Attr); 8]>,
) {
    let is_list = |arg: &ArgDef| arg.count.is_some() || matches!(arg.types, ArgTypes::List(_));
    let has_one_list = args.iter().filter(|arg| is_list(arg)).count() == 1;
    let size = |arg| def.size(arg, known).ok().filter(|_| !(has_one_list && is_list(arg)));
    let unknown = args.iter().filter(|arg| size(arg).is_none()).count();
    let spare = values.len().checked_sub(args.iter().filter_map(size).sum());
    let Some(spare) = spare.filter(|_| unknown <= 1) else { return };

    let mut start = 0;
    for arg in args {
        let end = start + size(arg).unwrap_or(spare);
        let element = |ty: Type| if arg.is_ref { types::drop_ref(ty) } else { ty }.element();
        let mut elements = values.clone().slice(start..end).types().map(element);
        attrs.extend(arg.count.map(|count| (count, Attr::from((end - start) as i64))));
        match arg.types {
            ArgTypes::Attr(name) => attrs.extend(elements.next().map(|ty| (name, ty.into()))),
            ArgTypes::List(name) => attrs.push((name, Attr::array(elements))),
            ArgTypes::Fixed(_) => {}
        }
        start = end;
    }
}
