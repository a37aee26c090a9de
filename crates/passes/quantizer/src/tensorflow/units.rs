//! Keeps the name of each product's node and function in its location, where inlining does not lose them.
//!
//! ```text
//! fused["Conv2D:", "conv"]  =>  callsite("conv@main"("Conv2D") at "QuantizationUnit(...)")
//! ```

use tfmill_ir::{Editor, Loc, LocKind, Name, Op};
use tfmill_rewrite::Pass;
use tfmill_wire::protobuf;
use tfmill_wire::tensorflow::QuantizationUnit;

use super::products::Core;

pub const PASS: Pass = Pass::on_functions(
    "quant-add-quantization-unit-loc",
    "Records in each location which node of which function an op is.",
    |cx, function| {
        function.walk_post_order().for_each(|op| _ = record(cx, op, function));
        Ok(())
    },
);

const OPENING: &str = "QuantizationUnit(";

fn name_of(loc: Loc) -> Option<&'static str> {
    match loc.kind() {
        LocKind::Name { name, .. } => Some(name.as_str()),
        LocKind::CallSite { callee, .. } => name_of(callee),
        _ => None,
    }
}

fn record(ed: &mut Editor, op: Op, function: Op) -> Option<()> {
    Core::of(op)?;
    let LocKind::Fused { parts: &[kind, node, ..], .. } = op.loc().kind() else { return None };
    let (op_type, node) = (name_of(kind)?.strip_suffix(':')?, name_of(node)?);
    let (node, function) = node.split_once('@').unwrap_or((node, function.symbol_name()?.as_str()));
    let unit = QuantizationUnit {
        op_type: op_type.into(),
        node_name: node.into(),
        func_name: function.into(),
    };
    let bytes = protobuf::encode(&unit).to_vec();
    let caller = Loc::named(Name::new(&format!("{OPENING}{})", String::from_utf8_lossy(&bytes))));
    let name = Name::new(&format!("{node}@{function}"));
    let callee = Loc::new(LocKind::Name { name, child: Loc::named(Name::new(op_type)) });
    ed.set_loc(op, Loc::new(LocKind::CallSite { callee, caller }));
    Some(())
}

/// The part of a location that names a unit, without the calls that were inlined around it.
pub fn unit_loc(mut loc: Loc) -> Option<Loc> {
    while let LocKind::CallSite { callee, caller } = loc.kind() {
        if name_of(caller).is_some_and(|name| name.starts_with(OPENING)) {
            return Some(loc);
        }
        loc = callee;
    }
    None
}

pub fn unit_of(loc: Loc) -> Option<QuantizationUnit> {
    let LocKind::CallSite { callee, caller } = unit_loc(loc)?.kind() else { return None };
    let message = name_of(caller)?.strip_prefix(OPENING)?.strip_suffix(')')?;
    // A name holds text, which spoils the length of a field of 128 bytes or more.
    super::decode(message.as_bytes()).or_else(|| {
        let (node, function) = name_of(callee)?.split_once('@')?;
        Some(QuantizationUnit {
            node_name: node.into(),
            func_name: function.into(),
            ..Default::default()
        })
    })
}
