//! Parsing regions, blocks and their arguments.

use tfmill_ir::{Block, Dict, HashMap, Loc, Region, Result, Type};

use super::locations::{Owner, Trailing};
use super::{Operand, Parser};

/// `%name: type {attributes} loc(...)`, waiting for its block.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    name: Operand<'a>,
    pub ty: Type,
    pub attrs: Dict,
    loc: Loc,
    trailing: Option<Trailing>,
}

/// The blocks of one region by name, each with the offset of its first mention until it is defined.
#[derive(Default)]
pub(super) struct Labels<'a>(HashMap<&'a [u8], (Block, Option<usize>)>);

impl<'a> Parser<'a> {
    /// An argument with its type, and with attributes if it is a function's.
    pub fn argument(&mut self, allow_attrs: bool) -> Result<Argument<'a>> {
        let (loc, name) = (self.here(), self.operand()?);
        self.expect_or(b':', "expected ':' and type for SSA operand")?;
        let ty = self.ty()?;
        let attrs = if allow_attrs && self.at(b'{') { self.dict()? } else { Dict::empty() };
        Ok(Argument { name, ty, attrs, loc, trailing: self.trailing_loc()? })
    }

    /// An argument that is only a name here. The caller sets its type.
    pub fn untyped_argument(&mut self) -> Result<Argument<'a>> {
        let (loc, name) = (self.here(), self.operand()?);
        Ok(Argument { name, ty: Type::none(), attrs: Dict::empty(), loc, trailing: None })
    }

    /// Skips the `loc(...)` after an argument that has no name.
    pub fn skip_location(&mut self) -> Result {
        self.trailing_loc().map(drop)
    }

    /// `{ ... }`, whose entry block takes `arguments` if there are any.
    pub fn region(&mut self, arguments: &[Argument<'a>]) -> Result<Region> {
        self.expect_or(b'{', "expected '{' to begin a region")?;
        let region = self.ed.new_region();
        if !arguments.is_empty() || !self.at(b'}') {
            let scope = self.values.enter_scope();
            self.labels.push(Labels::default());
            self.nested(|p| p.blocks(region, arguments))?;
            self.check_labels()?;
            self.values.leave_scope(scope);
        }
        self.expect(b'}')?;
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument<'a>]) -> Result {
        if self.at(b'^') && !arguments.is_empty() {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        let mut block =
            if self.at(b'^') { self.label(region)? } else { self.ed.add_block(region, []) };
        self.add_arguments(block, arguments)?;
        loop {
            match self.peek() {
                b'}' => return Ok(()),
                b'^' => block = self.label(region)?,
                _ => self.next_ops(block)?,
            }
        }
    }

    /// `^name(%a: i32):`
    fn label(&mut self, region: Region) -> Result<Block> {
        let start = self.pos;
        let (name, block) = (self.peek_sigil_name()?, self.successor()?);
        let labels = &mut self.labels.last_mut().expect("inside a region").0;
        if labels.insert(name, (block, None)).is_some_and(|(_, mention)| mention.is_none()) {
            return Err(self.error_at(
                start,
                format_args!("redefinition of block '^{}'", name.escape_ascii()),
            ));
        }
        self.ed.move_block(block, region, None);
        if self.at(b'(') {
            let arguments = self.delimited(b"()", |p| p.argument(false))?;
            self.add_arguments(block, &arguments)?;
        }
        self.expect_or(b':', "expected ':' after block name").map(|()| block)
    }

    fn add_arguments(&mut self, block: Block, arguments: &[Argument<'a>]) -> Result {
        for argument in arguments {
            let value = self.ed.add_argument(block, argument.ty, argument.loc);
            if let Some(trailing) = argument.trailing {
                self.apply_loc(Owner::Argument(value), trailing);
            }
            self.define(argument.name, value, 1)?;
        }
        Ok(())
    }

    /// `^name`, which may be defined later.
    pub fn successor(&mut self) -> Result<Block> {
        if !self.at(b'^') {
            return Err(self.missing("expected block name"));
        }
        let (start, name) = (self.pos, self.sigil_name()?);
        let labels = &mut self.labels.last_mut().expect("inside a region").0;
        Ok(labels.entry(name).or_insert_with(|| (self.ed.new_block(), Some(start))).0)
    }

    /// Ends the innermost region's labels.
    pub(super) fn check_labels(&mut self) -> Result {
        let labels = self.labels.pop().unwrap_or_default().0;
        match labels.values().filter_map(|&(_, mention)| mention).min() {
            Some(first) => Err(self.error_at(first, "reference to an undefined block")),
            None => Ok(()),
        }
    }
}
