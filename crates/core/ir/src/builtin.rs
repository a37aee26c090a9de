//! The `builtin` dialect: modules, and the cast that stands in during a conversion.

use crate::schema::Inlining;
use crate::{Dialect, Editor, Folded, Loc, Op, Point, Result, ensure};

crate::ops! { slot 0;
    Module "module" "<sym_name?: str, sym_visibility?: str> {bodyRegion: single}
        isolated symbol symbol_table no_terminator no_region_arguments graph_regions";
    UnrealizedConversionCast "unrealized_conversion_cast" "(inputs*: any) -> (outputs*: any) pure";
}

pub static DIALECT: Dialect = Dialect {
    name: "builtin",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Module, verify_module)]],
    folders: &[&[(UnrealizedConversionCast, fold_cast)]],
    inlining: Some(Inlining::ALWAYS),
    ..Dialect::DEFAULT
};

/// An empty, top-level module.
pub fn new_module(ed: &mut Editor, loc: Loc) -> Op {
    let module = ed.with_point(Point::Detached, |ed| Module.at(loc).empty_regions(1).create(ed));
    ed.add_block(module.region(0), []);
    module
}

fn verify_module(module: Op) -> Result {
    for (name, _) in module.discardable_attrs().iter() {
        let rule = "can only contain attributes with dialect-prefixed names";
        ensure!(module, name.contains('.'), "{rule}, found: '{name}'");
    }
    Ok(())
}

/// A cast that changes nothing, or that undoes another.
fn fold_cast(_: &mut Editor, cast: Op) -> Option<Folded> {
    let inner = cast.operands().next()?.def_of(UnrealizedConversionCast);
    let undone = inner.filter(|inner| inner.results().eq(cast.operands()));
    let mut candidates = [Some(cast), undone].into_iter().flatten();
    let source = candidates.find(|op| op.operands().types().eq(cast.results().types()))?;
    Some(Folded::all(source.operands()))
}
