//! Parsing ops, in generic and custom form.

use tfmill_ir::{Block, Dict, NewOp, Op, OpKind, Result, SmallVec, sym};

use super::locations::Owner;
use super::types::HOW_TO_ALLOW;
use super::{Operand, Parser};
use crate::{OpSyntax, hooks};

type Bindings<'a> = SmallVec<[(Operand<'a>, u32); 2]>;

impl<'a> Parser<'a> {
    /// `%a, %b:2 = op loc(...)`, appended to `block`.
    pub(super) fn op(&mut self, block: Block) -> Result {
        let start = self.pos;
        let mut bindings = Bindings::new();
        if self.at(b'%') {
            self.bindings(&mut bindings)?;
        }
        let op = if self.at(b'"') { self.generic_op(block)? } else { self.custom_op(block)? };
        if bindings.is_empty() {
            return Ok(());
        }
        let (defined, bound) =
            (op.result_count(), bindings.iter().map(|&(_, count)| count as usize).sum::<usize>());
        if defined == 0 {
            return Err(self.error_at(start, "cannot name an operation with no results"));
        }
        if defined != bound {
            return Err(self.error_at(
                start,
                format_args!(
                    "operation defines {defined} results but was provided {bound} to bind"
                ),
            ));
        }
        let mut next = 0;
        for &(name, count) in &bindings {
            self.define(name, op.result(next), count)?;
            next += count as usize;
        }
        Ok(())
    }

    #[inline]
    fn bindings(&mut self, bindings: &mut Bindings<'a>) -> Result {
        while bindings.is_empty() || self.eat(b',') {
            let name = self.operand()?;
            let count = if self.eat(b':') { self.integer()? } else { 1 };
            let count = u32::try_from(count).ok().filter(|&count| count > 0);
            bindings.push((
                name,
                count.ok_or_else(|| {
                    self.error("expected named operation to have at least 1 result")
                })?,
            ));
        }
        self.expect_or(b'=', "expected '=' after SSA name")
    }

    /// `"name"(%a)[^b] <{...}> ({...}) {...} : (i32) -> i32 loc(...)`, appended to `block`.
    pub fn generic_op(&mut self, block: Block) -> Result<Op> {
        let loc = self.here();
        let mut op = self.generic_name()?.at(loc);
        self.expect_or(b'(', "expected '(' to start operand list")?;
        let mut operands = SmallVec::<[Operand<'a>; 6]>::new();
        while if operands.is_empty() { self.at(b'%') } else { self.eat(b',') } {
            operands.push(self.operand()?);
        }
        self.expect_or(b')', "expected ')' to end operand list")?;
        if self.at(b'[') {
            op.successors.extend(self.delimited(b"[]", Self::successor)?);
        }
        let mut properties = None;
        if self.eat(b'<') {
            properties = Some(self.dict()?);
            self.expect_or(b'>', "expected '>' to close properties")?;
        }
        if self.eat(b'(') {
            op.regions.extend(self.separated(|p| p.region(&[]))?);
            self.expect_or(b')', "expected ')' to end region list")?;
        }
        let attrs = if self.at(b'{') { Some(self.dict()?) } else { None };
        if properties.is_some() || attrs.is_some() {
            let key = (op.kind, properties, attrs);
            op.set_attrs(*self.seen.merged_attrs.entry(key).or_insert_with(|| merge(key)));
        }

        self.expect_or(b':', "expected ':' followed by operation type")?;
        let type_start = self.pos;
        let signature = self.signature()?.signature();
        let (inputs, results) =
            signature.ok_or_else(|| self.error_at(type_start, "expected function type"))?;
        if inputs.len() != operands.len() {
            let (wanted, found) = (operands.len(), inputs.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error_at(
                type_start,
                format_args!("expected {wanted} operand type{plural} but had {found}"),
            ));
        }
        self.add_operands(&mut op, &operands, inputs)?;
        op.results.extend(results.iter().copied());
        self.finish(&op, block)
    }

    #[inline]
    fn generic_name(&mut self) -> Result<OpKind> {
        let (start, rest) = (self.pos, self.rest());
        let quoted = rest
            .iter()
            .skip(1)
            .take(128)
            .position(|&byte| byte == b'"')
            .map(|end| &rest[..end + 2]);
        if let Some((quoted, &kind)) =
            quoted.and_then(|quoted| self.seen.kinds.get_key_value(quoted))
        {
            self.advance(quoted.len());
            return Ok(kind);
        }
        let name = self.quoted_name()?;
        if name.is_empty() {
            return Err(self.error_at(start, "empty operation name is invalid"));
        }
        let kind = OpKind::named(&name);
        if kind.info().dialect.is_none() && !self.options.allow_unregistered_dialects {
            let message =
                format_args!("operation being parsed with an unregistered dialect. {HOW_TO_ALLOW}");
            return Err(self.error(format_args!("{message} with the MLIR tool used")));
        }
        self.seen
            .kinds
            .extend(quoted.filter(|quoted| !quoted.contains(&b'\\')).map(|quoted| (quoted, kind)));
        Ok(kind)
    }

    fn custom_op(&mut self, block: Block) -> Result<Op> {
        let (loc, word) = (self.here(), self.peek_word());
        let key = (word, self.default_dialect);
        let form = match self.seen.custom_forms.get(&key) {
            Some(&form) => form,
            None => self
                .custom_form(word)
                .inspect(|&form| _ = self.seen.custom_forms.insert(key, form))?,
        };
        let (kind, syntax, default_dialect) = form;
        self.advance(word.len());
        let outer = (self.custom_op, self.default_dialect);
        (self.custom_op, self.default_dialect) = (Some(kind), default_dialect);
        let mut op = kind.at(loc);
        (syntax.parse)(self, &mut op)?;
        (self.custom_op, self.default_dialect) = outer;
        self.finish(&op, block)
    }

    fn custom_form(&self, word: &[u8]) -> Result<(OpKind, OpSyntax, &'static str)> {
        if word.is_empty() {
            return Err(self.missing("expected operation name in quotes"));
        }
        let name = String::from_utf8_lossy(word);
        let prefixed = |dialect| OpKind::listed(&format!("{dialect}.{name}"));
        let kind = OpKind::listed(&name)
            .or_else(|| prefixed(self.default_dialect))
            .or_else(|| prefixed("builtin"))
            .or_else(|| hooks::unlisted_op(self.default_dialect, &name));
        let Some(kind) = kind else {
            return Err(self.error(match name.split_once('.') {
                Some((dialect, _)) if tfmill_ir::schema::dialect_named(dialect).is_none() => {
                    format!("Dialect `{dialect}' not found for custom op '{name}'")
                }
                _ => format!("custom op '{name}' is unknown"),
            }));
        };
        let syntax = hooks::of_op(kind).ok_or_else(|| {
            self.error(format_args!("custom op '{name}' has no custom assembly form"))
        })?;
        Ok((kind, syntax, hooks::default_dialect(kind)))
    }

    #[inline]
    fn finish(&mut self, new: &NewOp, block: Block) -> Result<Op> {
        let op = new.create(self.ed.at_end(block));
        if let Some(trailing) = self.trailing_loc()? {
            self.apply_loc(Owner::Op(op), trailing);
        }
        Ok(op)
    }

    /// Gives `op` the location of `model`, the op just parsed inside it. If that is an alias not
    /// yet defined, `op` and the other ops inside it get it when it is.
    pub fn share_location(&mut self, model: Op, op: &mut NewOp) {
        op.loc = model.loc();
        if let Some(late) = self.late_locations.last_mut()
            && matches!(late.owner, Owner::Op(owner) if owner == model)
        {
            late.is_shared = true;
        }
    }
}

/// The one dictionary of an op. A registered op keeps only the properties that it declares; any
/// other keeps them apart, under a reserved name.
fn merge((kind, properties, attrs): (OpKind, Option<Dict>, Option<Dict>)) -> Dict {
    let (info, attrs) = (kind.info(), attrs.unwrap_or_default());
    info.with_defaults(match properties {
        None => attrs,
        Some(properties) if info.is_registered() => {
            properties.filtered(|name, _| info.is_inherent(name)).with_all(attrs.iter())
        }
        Some(properties) => attrs.with(sym!(crate::PROPERTIES), properties),
    })
}
