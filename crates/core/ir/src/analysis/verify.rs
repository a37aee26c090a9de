//! The verifier: structure, rows, dialect hooks, symbols and dominance.

use std::mem::take;

use super::outline::{Outline, Passed};
use super::verify_row::{verify_blocks, verify_endings, verify_row};
use crate::schema::{AttrSite, dialect_named};
use crate::{
    Attr, Block, Diagnostic, Dict, Dominance, HashMap, Op, OpInfo, Result, Traits, Use, ensure,
    parallel, sym,
};

/// Checks `root` and all that it contains. Gives the first error in each isolated op, such as a
/// function, in order; those are checked in parallel.
pub fn verify(root: Op) -> Vec<Diagnostic> {
    let mut errors = verify_with_warnings(root);
    errors.retain(|error| !error.is_only_warnings());
    errors
}

/// Like [`verify`], with the warnings of the dialects' verifiers in front.
pub fn verify_with_warnings(root: Op) -> Vec<Diagnostic> {
    let mut verifier = Verifier::default();
    if let Err(error) = verifier.op(root, None) {
        verifier.errors.push(error);
    }
    if verifier.errors.is_empty() {
        let mut symbol_users = verifier.symbol_users.iter();
        let checked = symbol_users.try_for_each(|&op| run(&op.info().symbol_verifiers, op));
        verifier.errors.extend(checked.err());
    }
    let errors = verifier.errors.into_iter().filter(|error| !error.is_silent());
    verifier.warnings.into_iter().chain(errors).collect()
}

#[derive(Default)]
struct Verifier {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    symbol_users: Vec<Op>,
    dominance: Dominance,
    /// Dominance errors wait until the rest of their isolated op is known to be sound.
    bad_use: Option<Diagnostic>,
    passed: Passed,
}

fn run(hooks: &[crate::Verifier], op: Op) -> Result {
    hooks.iter().try_for_each(|hook| hook(op))
}

impl Verifier {
    fn op(&mut self, op: Op, parent: Option<Op>) -> Result {
        let info = op.info();
        let outline = Outline::of(op, parent);
        if outline.is_some_and(|outline| self.passed.contains(&outline)) {
            if op.region_count() > 0 {
                verify_blocks(op, info)?;
            }
        } else {
            let has_dialect_attrs = dialect_attrs(op, AttrSite::Op, op.attrs())?;
            verify_row(op, info)?;
            outline
                .filter(|_| !has_dialect_attrs)
                .into_iter()
                .for_each(|outline| self.passed.insert(outline));
        }
        if info.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL | Traits::FUNCTION) {
            traits(op, info)?;
        }
        for hook in &info.verifiers {
            match hook(op) {
                Err(warning) if warning.is_only_warnings() => self.warnings.push(warning),
                result => result?,
            }
        }
        if !info.symbol_verifiers.is_empty() {
            self.symbol_users.push(op);
        }
        if op.region_count() > 0 { self.regions(op, info) } else { Ok(()) }
    }

    fn regions(&mut self, op: Op, info: &OpInfo) -> Result {
        let mut isolated = Vec::new();
        for block in op.regions().flat_map(|region| region.blocks()) {
            self.block(block, op, &mut isolated)?;
        }
        if !isolated.is_empty() {
            self.in_parallel(&isolated)?;
        }
        verify_endings(op, info)?;
        if info.traits.contains(Traits::SYMBOL_TABLE) {
            unique_symbols(op)?;
        }
        run(&info.region_verifiers, op)?;
        match self.bad_use.take_if(|_| op.has(Traits::ISOLATED) || op.parent().is_none()) {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn in_parallel(&mut self, isolated: &[Op]) -> Result {
        const FEWEST_OPS: usize = 1000;
        let verify_one = |verifier: &mut Self, &op: &Op| {
            let result = verifier.op(op, op.parent());
            verifier.bad_use = None;
            verifier.errors.extend(result.err());
            (
                take(&mut verifier.errors),
                take(&mut verifier.warnings),
                take(&mut verifier.symbol_users),
            )
        };
        let errors_before = self.errors.len();
        let outcomes = if parallel::are_small(isolated, FEWEST_OPS) {
            let verifier = &mut Self::default();
            isolated.iter().map(|op| verify_one(verifier, op)).collect()
        } else {
            parallel::map_with(isolated, Self::default, verify_one)
        };
        for (errors, warnings, symbol_users) in outcomes {
            self.errors.extend(errors);
            self.warnings.extend(warnings);
            self.symbol_users.extend(symbol_users);
        }
        if self.errors.len() > errors_before {
            return Err(Diagnostic::already_reported());
        }
        Ok(())
    }

    fn block(&mut self, block: Block, parent: Op, isolated: &mut Vec<Op>) -> Result {
        let is_alone = block.prev().is_none() && block.next().is_none();
        let needs_terminator =
            !(is_alone && parent.has(Traits::NO_TERMINATOR | Traits::UNREGISTERED));
        if needs_terminator && block.first().is_none() {
            return Err(parent.bare_error("empty block: expect at least a terminator"));
        }
        let outer_block = parent.block().filter(|_| !parent.has(Traits::ISOLATED));
        for op in block.ops() {
            for successor in op.successors() {
                branch(op, successor)?;
            }
            if op.region_count() > 0 && op.has(Traits::ISOLATED) {
                isolated.push(op);
            } else {
                self.op(op, Some(parent))?;
            }
            for operand in op.operand_uses() {
                // Nearly always, the definition is earlier in this block or in the one around it.
                let def = operand.value().def();
                let is_plain = def.is_some_and(|def| match def.block() {
                    home if home == Some(block) => def.is_before(op),
                    home => home.is_some() && home == outer_block && def.is_before(parent),
                });
                if !is_plain && self.bad_use.is_none() {
                    self.bad_use = self.operand(operand, block).err();
                }
            }
        }
        match block.last().filter(|_| needs_terminator && block.terminator().is_none()) {
            Some(last) => {
                Err(last.bare_error(format_args!("block with no terminator, has {}", last.name())))
            }
            None => Ok(()),
        }
    }

    fn operand(&mut self, operand: Use, block: Block) -> Result {
        let (value, user) = (operand.value(), operand.user());
        let is_live = value
            .argument_of()
            .is_none_or(|owner| owner.arguments().get(value.index()) == Some(value));
        let Some(home) = value.region().filter(|_| is_live) else {
            return Err(user.error(format_args!("operand #{} was erased", operand.index())));
        };
        let inner = user.ancestors().take_while(|op| op.parent_region() != Some(home));
        if let Some(barrier) = inner.filter_map(Op::parent).find(|op| op.has(Traits::ISOLATED))
            && !barrier.regions().any(|region| region.defines(value))
        {
            let error = user.error("using value defined outside the region");
            return Err(error.with_note(barrier.loc(), "required by region isolation constraints"));
        }
        if self.dominance.value_dominates(value, user) || !self.dominance.is_reachable(block) {
            return Ok(());
        }
        Err(dominance_error(operand))
    }
}

fn dominance_error(operand: Use) -> Diagnostic {
    let (value, user) = (operand.value(), operand.user());
    let error =
        user.bare_error(format_args!("operand #{} does not dominate this use", operand.index()));
    let encloses =
        |region: Option<crate::Region>, op: Op| region.is_some_and(|region| region.contains(op));
    let Some(def) = value.def() else {
        return error.with_note(value.loc(), "operand defined as a block argument");
    };
    let place = if def.block() == user.block() {
        "in the same block"
    } else if def.parent_region() == user.parent_region() {
        "in the same region"
    } else if encloses(def.parent_region(), user) {
        "in a parent region"
    } else if encloses(user.parent_region(), def) {
        "in a child region"
    } else {
        "is neither in a parent nor in a child region"
    };
    error.with_note(def.loc(), format_args!("operand defined here (op {place})"))
}

fn branch(op: Op, successor: Block) -> Result {
    let problem = if op.next().is_some() {
        "operation with block successors must terminate its parent block"
    } else if successor.region() != op.parent_region() {
        "branching to block of a different region"
    } else if successor.is_entry() {
        "entry block of region may not have predecessors"
    } else {
        return Ok(());
    };
    Err(op.parent().filter(|_| successor.is_entry()).unwrap_or(op).bare_error(problem))
}

/// Lets dialects check the attributes named after them, and says whether any did.
fn dialect_attrs(op: Op, site: AttrSite, attrs: Dict) -> Result<bool> {
    let mut any = false;
    for (name, value) in attrs.iter() {
        if let Some(check) =
            name.split_once('.').and_then(|(prefix, _)| dialect_named(prefix)?.verify_attr)
        {
            check(op, site, name, value)?;
            any = true;
        }
    }
    Ok(any)
}

fn traits(op: Op, info: &OpInfo) -> Result {
    if info.traits.contains(Traits::TERMINATOR) {
        ensure!(op, op.next().is_none(), "must be the last operation in the parent block");
    }
    if info.traits.contains(Traits::SYMBOL) && op.has_attr(sym!("sym_name")) {
        symbol(op)?;
    }
    if info.traits.contains(Traits::FUNCTION) {
        function(op)?;
    }
    Ok(())
}

fn symbol(op: Op) -> Result {
    if let Some(visibility) = op.attr(sym!("sym_visibility")) {
        let is_known = matches!(visibility.as_str(), Some("public" | "private" | "nested"));
        let choices = r#"["public", "private", "nested"]"#;
        ensure!(op, is_known, "visibility expected to be one of {choices}, but got {visibility}");
    }
    let is_declaration = op.has(Traits::FUNCTION) && op.region(0).is_empty();
    ensure!(
        op,
        !(is_declaration && op.is_public()),
        "symbol declaration cannot have public visibility"
    );
    let has_table =
        op.parent().is_none_or(|parent| parent.has(Traits::SYMBOL_TABLE | Traits::UNREGISTERED));
    ensure!(op, has_table, "symbol's parent must have the SymbolTable trait");
    Ok(())
}

fn function(op: Op) -> Result {
    let (inputs, results) =
        op.type_attr(sym!("function_type")).and_then(|ty| ty.signature()).unwrap_or_default();
    signature_attrs(op, "argument", op.attr(sym!("arg_attrs")), inputs.len(), AttrSite::Argument)?;
    signature_attrs(op, "result", op.attr(sym!("res_attrs")), results.len(), AttrSite::Result)?;
    let Some(entry) = op.region(0).entry() else { return Ok(()) };
    let count = inputs.len();
    ensure!(
        op,
        entry.argument_count() == count,
        "entry block must have {count} arguments to match function signature"
    );
    for (index, (found, &declared)) in entry.arguments().types().zip(inputs).enumerate() {
        ensure!(
            op,
            found == declared,
            "type of entry block argument #{index}('{found}') must match the type of the corresponding argument in function signature('{declared}')"
        );
    }
    Ok(())
}

fn signature_attrs(
    op: Op,
    what: &str,
    dicts: Option<Attr>,
    count: usize,
    site: fn(usize) -> AttrSite,
) -> Result {
    let Some(dicts) = dicts.and_then(Attr::as_array) else { return Ok(()) };
    ensure!(
        op,
        dicts.len() == count,
        "expects {what} attribute array to have the same number of elements as the number of function {what}s, got {}, but expected {count}",
        dicts.len()
    );
    for (index, dict) in dicts.iter().filter_map(|dict| dict.as_dict()).enumerate() {
        let are_prefixed = dict.iter().all(|(name, _)| name.contains('.'));
        ensure!(op, are_prefixed, "{what}s may only have dialect attributes");
        dialect_attrs(op, site(index), dict)?;
    }
    Ok(())
}

fn unique_symbols(table: Op) -> Result {
    let mut seen = HashMap::default();
    for op in table.regions().flat_map(|region| region.ops()) {
        let Some(name) = op.attr(sym!("sym_name")) else { continue };
        if let Some(first) = seen.insert(name, op) {
            let name = String::from_utf8_lossy(name.as_bytes().unwrap_or_default());
            let error = op.bare_error(format_args!("redefinition of symbol named '{name}'"));
            return Err(error.with_note(first.loc(), "see existing symbol definition here"));
        }
    }
    Ok(())
}
