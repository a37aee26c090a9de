//! Loops, branches and custom calls.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Region, Type, Value, sym};

use super::Emit;

pub fn with_regions(e: &Emit<'_>, op: Op) -> Option<Vec<Value>> {
    let mut regions: Vec<Region> = op.regions().collect();
    let operands = op.operands().to_vec();
    let new = match op.kind() {
        mhlo::While => {
            e.either((tfl::While, tf::WhileRegion), &operands).attr(sym!("is_stateless"), false)
        }
        mhlo::If if e.is_lite() => e.op(tfl::If, &operands),
        mhlo::If => e.op(tf::IfRegion, &operands).attr(sym!("is_stateless"), false),
        // An index that is out of range takes the last branch.
        _ if e.is_lite() && regions.len() == 2 => {
            let index = operands[0];
            let is_last = e.op(tfl::NotEqual, &[index, e.number(index.ty(), 0.0)?]);
            regions.reverse();
            e.op(tfl::If, &[e.typed(is_last, index.ty().with_element(Type::i1()))])
        }
        _ => return None,
    };
    let new = e.create(new.results(op.results().types()).empty_regions(regions.len()));
    for (from, to) in regions.into_iter().zip(new.regions()) {
        let end = from.ops().last()?;
        let yields = e.either((tfl::Yield, tf::Yield), &end.operands().to_vec());
        e.edit(|ed| {
            yields.replace(ed, end);
            ed.move_blocks(from, to);
        });
    }
    Some(new.results().to_vec())
}

pub fn custom_call(e: &Emit<'_>, op: Op) -> Option<Vec<Value>> {
    let name = op.str_attr(sym!("call_target_name"))?;
    if !e.is_lite() {
        return (name == "shape_assertion").then(Vec::new);
    }
    name.starts_with("custom_call.").then_some(())?;
    let options =
        op.attr(sym!("backend_config")).map_or(Some(&[][..]), |config| config.as_bytes())?;
    let new = (e.op(tfl::Custom, &op.operands().to_vec()).attr(sym!("custom_code"), name))
        .attr(sym!("custom_option"), tfl::attrs::const_bytes(options));
    Some(e.create(new.results(op.results().types())).results().to_vec())
}
