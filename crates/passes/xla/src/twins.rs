//! Renames `mhlo` to `stablehlo` or back, with its attributes and types.
//!
//! ```text
//! "mhlo.transpose"(%x) <{permutation = dense<[1, 0]>}>  <=>  stablehlo.transpose %x, dims = [1, 0]
//! mhlo.erf %x                                           <=>  stablehlo.custom_call @mhlo.erf(%x)
//! ```

use tfmill_dialect_hlo::{Family, attrs, mhlo, stablehlo};
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Dict, Editor, Name, NewOp, Op, OpKind, Result, Type, TypeKind, sym};
use tfmill_rewrite::{Pass, PassOption};

pub const TO_STABLEHLO: Pass =
    Pass::on_module("hlo-legalize-to-stablehlo", "Turns mhlo into stablehlo.", |cx, module| {
        convert(cx, module, Family::Stable)
    })
    .options(&[
        PassOption::new("allow-experimental-features", "false", "Changes nothing."),
        PassOption::new("allow-xla-features", "false", "Changes nothing."),
    ]);

pub const TO_MHLO: Pass =
    Pass::on_module("stablehlo-legalize-to-hlo", "Turns stablehlo into mhlo.", |cx, module| {
        convert(cx, module, Family::Mhlo)
    });

/// The constants and matrices, which both dialects write as `dense<...>`.
const ALWAYS_DENSE: [&str; 4] = ["padding", "replica_groups", "source_target_pairs", "value"];

pub fn convert(ed: &mut Editor, root: Op, to: Family) -> Result {
    let mut has_changed = false;
    for op in root.walk_post_order().filter(|op| Family::of(op.kind()).is_some_and(|own| own != to))
    {
        let new = renamed(op, to).ok_or_else(|| {
            op.bare_error(format_args!(
                "failed to legalize operation '{}' that was explicitly marked illegal",
                op.name()
            ))
        })?;
        let new = new
            .operands(op.operands())
            .results(op.results().types())
            .empty_regions(op.region_count());
        let new = new.create(ed.before(op));
        op.regions().zip(new.regions()).for_each(|(from, into)| ed.move_blocks(from, into));
        ed.replace_op(op, new.results());
        has_changed = true;
    }
    if has_changed {
        root.walk().chain([root]).for_each(|op| retype(ed, op, to));
    }
    Ok(())
}

fn retype(ed: &mut Editor, op: Op, to: Family) {
    let arguments =
        op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
    for value in
        op.results().chain(arguments).filter(|value| twin_type(value.ty(), to) != value.ty())
    {
        ed.set_type(value, twin_type(value.ty(), to));
    }
    if let Some(function) = Function::new(op) {
        let [inputs, outputs] =
            [function.inputs(), function.outputs()].map(|types| twin_types(types, to));
        if inputs != function.inputs() || outputs != function.outputs() {
            function.set_signature(ed, &inputs, &outputs);
        }
    }
}

fn twin_types(types: &[Type], to: Family) -> Vec<Type> {
    types.iter().map(|&ty| twin_type(ty, to)).collect()
}

fn twin_type(ty: Type, to: Family) -> Type {
    match *ty.kind() {
        TypeKind::Tuple(parts) => Type::new(TypeKind::Tuple(&twin_types(parts, to))),
        TypeKind::Tensor { shape, element, encoding: Some(encoding) } => {
            Type::new(TypeKind::Tensor { shape, element, encoding: Some(twin_attr(encoding, to)) })
        }
        _ if ty == Family::Mhlo.token() || ty == Family::Stable.token() => to.token(),
        _ => ty,
    }
}

fn twin_attr(attr: Attr, to: Family) -> Attr {
    attr.replace_nested(&mut |inner| attrs::in_dialect(to.name(), inner))
}

fn twin_attrs(op: Op, to: Family) -> Dict {
    let converted = |(name, value): (Name, Attr)| {
        let is_list = op.info().attr_spec(name).is_some()
            && value.as_array().is_none()
            && value.as_int().is_none();
        match value.as_ints().filter(|_| is_list && !ALWAYS_DENSE.contains(&name.as_str())) {
            Some(flags) if name == sym!("window_reversal") => (name, to.flags(&flags)),
            Some(list) => (name, to.dims(&list)),
            None => (name, twin_attr(value, to)),
        }
    };
    Dict::new(op.attrs().iter().map(converted))
}

fn renamed(op: Op, to: Family) -> Option<NewOp> {
    if let Some(unwrapped) = unwrapped(op) {
        return Some(unwrapped);
    }
    let kind = to.kind(op.kind());
    if kind != op.kind() {
        return Some(kind.at(op.loc()).attrs(twin_attrs(op, to)));
    }
    let own = op.attrs().filtered(|name, _| op.info().attr_spec(name).is_some());
    let own = if op.is(mhlo::TopK) {
        own.with(sym!("largest"), op.bool_attr(sym!("largest"))?)
    } else {
        own
    };
    let call = (stablehlo::CustomCall.at(op.loc()).attrs(op.discardable_attrs()))
        .attr(sym!("call_target_name"), Attr::string(op.name()))
        .attr(sym!("mhlo.attributes"), own.as_attr())
        .attr(sym!("mhlo.version"), 1i64);
    (!op.is(mhlo::Copy)).then_some(call)
}

/// The `mhlo` op that a custom call stands for.
fn unwrapped(op: Op) -> Option<NewOp> {
    let target = op.str_attr(sym!("call_target_name")).filter(|_| op.is(stablehlo::CustomCall))?;
    let kind = OpKind::listed(target).filter(|&kind| Family::of(kind) == Some(Family::Mhlo))?;
    Some(kind.at(op.loc()).attrs(op.attr(sym!("mhlo.attributes"))?.as_dict()?))
}
