//! Checks one op against its row.

use crate::schema::{Arity, OpInfo, Port, split_top_level};
use crate::{Attr, AttrKind, Op, Result, Traits, Values, ensure, sym};

pub(super) fn verify_row(op: Op, info: &OpInfo) -> Result {
    if !info.is_registered() {
        let Some(dialect) = info.dialect.filter(|dialect| !dialect.allows_unknown_ops) else {
            return Ok(());
        };
        return Err(op.bare_error(format_args!(
            "unregistered operation '{}' found in dialect ('{}') that does not allow unknown operations",
            info.name, dialect.name
        )));
    }
    region_count(op, info)?;
    result_count(op, info)?;
    successor_count(op, info)?;
    operand_count(op, info)?;
    parent(op, info)?;
    block_traits(op, info)?;
    attributes(op, info)?;
    values(op, "operand", &info.operands, op.operands(), Op::operand_group)?;
    values(op, "result", &info.results, op.results(), Op::result_group)?;
    region_sizes(op, info)
}

/// The fixed number of values, and whether there may be more.
fn least(ports: &[Port]) -> (usize, bool) {
    let fixed = ports.iter().filter(|port| port.arity == Arity::One).count();
    (fixed, fixed < ports.len())
}

fn region_count(op: Op, info: &OpInfo) -> Result {
    let fixed = info.regions.iter().filter(|region| !region.is_variadic).count();
    let count = op.region_count();
    match (fixed, fixed < info.regions.len()) {
        (_, true) => ensure!(op, count >= fixed, "expected {fixed} or more regions"),
        (0, _) => ensure!(op, count == 0, "requires zero regions"),
        (1, _) => ensure!(op, count == 1, "requires one region"),
        _ => ensure!(op, count == fixed, "expected {fixed} regions"),
    }
    Ok(())
}

fn result_count(op: Op, info: &OpInfo) -> Result {
    let count = op.result_count();
    match least(&info.results) {
        (fixed, true) => ensure!(op, count >= fixed, "expected {fixed} or more results"),
        (0, _) => ensure!(op, count == 0, "requires zero results"),
        (1, _) => ensure!(op, count == 1, "requires one result"),
        (fixed, _) => ensure!(op, count == fixed, "expected {fixed} results"),
    }
    Ok(())
}

fn successor_count(op: Op, info: &OpInfo) -> Result {
    let count = op.successors().len();
    match info.successor_count {
        Some(1) => ensure!(op, count == 1, "requires 1 successor but found {count}"),
        Some(n) => ensure!(op, count == n, "requires {n} successors but found {count}"),
        None => {}
    }
    Ok(())
}

fn operand_count(op: Op, info: &OpInfo) -> Result {
    let count = op.operand_count();
    match least(&info.operands) {
        (n, true) => ensure!(op, count >= n, "expected {n} or more operands, but found {count}"),
        (0, _) => ensure!(op, count == 0, "requires zero operands"),
        (1, _) => ensure!(op, count == 1, "requires a single operand"),
        (n, _) => ensure!(op, count == n, "expected {n} operands, but found {count}"),
    }
    Ok(())
}

fn parent(op: Op, info: &OpInfo) -> Result {
    let Some(allowed) = info.tag("parent") else { return Ok(()) };
    if op.parent().is_some_and(|parent| allowed.split('|').any(|name| name == parent.name())) {
        return Ok(());
    }
    let names: Vec<&str> = split_top_level(allowed, &['|']).collect();
    let choice = if names.len() > 1 { "to be one of " } else { "" };
    Err(op.error(format_args!("expects parent op {choice}'{}'", names.join(", "))))
}

/// The part of a row that depends on what the op's regions hold.
pub(super) fn verify_blocks(op: Op, info: &OpInfo) -> Result {
    block_traits(op, info)?;
    region_sizes(op, info)
}

fn region_sizes(op: Op, info: &OpInfo) -> Result {
    for (index, region) in op.regions().enumerate() {
        let Some(spec) = info.regions.get(index).or(info.regions.last()) else { continue };
        ensure!(
            op,
            !spec.has_one_block || region.only_block().is_some(),
            "region #{index} ('{}') failed to verify constraint: region with 1 blocks",
            spec.name
        );
    }
    Ok(())
}

fn block_traits(op: Op, info: &OpInfo) -> Result {
    for (index, region) in op.regions().enumerate() {
        if info.traits.contains(Traits::SINGLE_BLOCK) && !region.is_empty() {
            let Some(block) = region.only_block() else {
                return Err(op.error(format_args!("expects region #{index} to have 0 or 1 blocks")));
            };
            let may_be_empty = info.traits.contains(Traits::NO_TERMINATOR);
            ensure!(op, may_be_empty || block.first().is_some(), "expects a non-empty block");
        }
        if info.traits.contains(Traits::NO_REGION_ARGUMENTS) && !region.arguments().is_empty() {
            ensure!(op, op.region_count() == 1, "region #{index} should have no arguments");
            return Err(op.error("region should have no arguments"));
        }
    }
    Ok(())
}

fn attributes(op: Op, info: &OpInfo) -> Result {
    let is_implied = |name| name == sym!("operandSegmentSizes") && op.operand_count() == 0;
    for spec in &info.attrs {
        ensure!(
            op,
            spec.is_optional || op.has_attr(spec.name) || is_implied(spec.name),
            "requires attribute '{}'",
            spec.name
        );
    }
    for spec in &info.attrs {
        let (name, constraint) = (spec.name, &spec.constraint);
        let is_met = op.attr(name).is_none_or(&constraint.accepts);
        ensure!(
            op,
            is_met,
            "attribute '{name}' failed to satisfy constraint: {}",
            constraint.description
        );
    }
    Ok(())
}

#[inline]
fn values(
    op: Op,
    what: &str,
    ports: &[Port],
    all: Values,
    group: fn(Op, usize) -> Values,
) -> Result {
    let check = |index: usize, port: &Port, ty| {
        let variadic = if port.arity == Arity::Variadic { "variadic of " } else { "" };
        let wanted = &port.constraint.description;
        ensure!(
            op,
            (port.constraint.accepts)(ty),
            "{what} #{index} must be {variadic}{wanted}, but got '{ty}'"
        );
        Ok(())
    };
    if ports.iter().all(|port| port.arity == Arity::One) {
        return ports
            .iter()
            .zip(all.types())
            .enumerate()
            .try_for_each(|(i, (port, ty))| check(i, port, ty));
    }
    segment_sizes(op, what, ports.len(), all.len())?;
    let mut index = 0;
    for (position, port) in ports.iter().enumerate() {
        let values = group(op, position);
        let count = values.len();
        ensure!(
            op,
            port.arity != Arity::Optional || count <= 1,
            "{what} group starting at #{index} requires 0 or 1 element, but found {count}"
        );
        for ty in values.types() {
            check(index, port, ty)?;
            index += 1;
        }
    }
    Ok(())
}

fn segment_sizes(op: Op, what: &str, groups: usize, count: usize) -> Result {
    let name =
        if what == "operand" { sym!("operandSegmentSizes") } else { sym!("resultSegmentSizes") };
    let sizes = op.attr(name).filter(|_| op.info().is_inherent(name)).map(Attr::kind);
    let Some(AttrKind::DenseArray { values: sizes, .. }) = sizes else { return Ok(()) };
    let found = sizes.len();
    ensure!(
        op,
        found == groups,
        "'{name}' attribute for specifying {what} segments must have {groups} elements, but got {found}"
    );
    ensure!(
        op,
        sizes.iter().all(|&size| size >= 0),
        "'{name}' attribute cannot have negative elements"
    );
    let total: i64 = sizes.iter().sum();
    ensure!(
        op,
        total == count as i64,
        "{what} count ({count}) does not match with the total size ({total}) specified in attribute '{name}'"
    );
    Ok(())
}

/// The check for `ends_with(op)`, once the regions themselves are known to be sound.
pub(super) fn verify_endings(op: Op, info: &OpInfo) -> Result {
    let Some(expected) = info.terminator else { return Ok(()) };
    let mut endings = op.regions().filter_map(|region| region.entry()?.last());
    let Some(wrong) = endings.find(|last| !last.is(expected)) else { return Ok(()) };
    let expected = expected.name();
    let message = format!("expects regions to end with '{expected}', found '{}'", wrong.name());
    let note = format!("in custom textual format, the absence of terminator implies '{expected}'");
    Err(op.error(message).with_note(op.loc(), note))
}
