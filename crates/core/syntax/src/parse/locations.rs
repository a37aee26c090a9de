//! Parsing locations.

use tfmill_ir::{Attr, Loc, LocKind, Op, Result, Value};

use super::Parser;

/// `loc(#alias)` whose alias is defined at the end of the file.
pub(super) struct Late {
    pub owner: Owner,
    /// Of the `#`.
    pub offset: usize,
    /// See [`Parser::share_location`].
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Op(Op),
    Argument(Value),
}

#[derive(Clone, Copy)]
pub(super) enum Trailing {
    Known(Loc),
    Late(usize),
}

impl Parser<'_> {
    /// The `loc(...)` after an op or an argument.
    #[inline]
    pub(super) fn trailing_loc(&mut self) -> Result<Option<Trailing>> {
        if !self.at(b'l') || !self.eat_keyword("loc") {
            return Ok(None);
        }
        self.expect_or(b'(', "expected '(' in location")?;
        let is_late = self.at(b'#') && !self.aliases.attrs.contains_key(self.peek_sigil_name()?);
        let offset = self.pos;
        let trailing = if is_late {
            self.sigil_name().map(|_| Trailing::Late(offset))?
        } else {
            Trailing::Known(self.loc()?)
        };
        self.expect_or(b')', "expected ')' in location")?;
        Ok(Some(trailing))
    }

    pub(super) fn apply_loc(&mut self, owner: Owner, trailing: Trailing) {
        match (trailing, owner) {
            (Trailing::Late(offset), _) => {
                self.late_locations.push(Late { owner, offset, is_shared: false })
            }
            (Trailing::Known(loc), Owner::Op(op)) => self.ed.set_loc(op, loc),
            (Trailing::Known(loc), Owner::Argument(value)) => self.ed.set_argument_loc(value, loc),
        }
    }

    pub(super) fn resolve_late_locations(&mut self) -> Result {
        for Late { owner, offset, is_shared } in std::mem::take(&mut self.late_locations) {
            self.pos = offset;
            let alias = self.aliases.attrs.get(self.peek_sigil_name()?);
            let &(attr, _) =
                alias.ok_or_else(|| self.error("operation location alias was never defined"))?;
            let loc = self.as_location(attr)?;
            if let (Owner::Op(op), true) = (owner, is_shared) {
                [op.parent(), op.next()]
                    .into_iter()
                    .flatten()
                    .for_each(|op| self.ed.set_loc(op, loc));
            }
            self.apply_loc(owner, Trailing::Known(loc));
        }
        Ok(())
    }

    fn as_location(&self, attr: Attr) -> Result<Loc> {
        attr.as_loc()
            .ok_or_else(|| self.error(format_args!("expected location, but found '{attr}'")))
    }

    pub(super) fn parenthesized_loc(&mut self) -> Result<Loc> {
        self.expect_or(b'(', "expected '(' in inline location")?;
        let loc = self.loc()?;
        self.expect_or(b')', "expected ')' in inline location").map(|()| loc)
    }

    fn loc(&mut self) -> Result<Loc> {
        self.nested(|p| match p.peek() {
            b'"' => p.file_or_name(),
            b'#' => p.attr().and_then(|attr| p.as_location(attr)),
            _ if p.eat_keyword("unknown") => Ok(Loc::UNKNOWN),
            _ if p.eat_keyword("callsite") => p.call_site(),
            _ if p.eat_keyword("fused") => p.fusion(),
            _ => Err(p.missing("expected location instance")),
        })
    }

    fn file_or_name(&mut self) -> Result<Loc> {
        let name = self.quoted_name()?;
        if self.eat(b':') {
            let line = self.integer()? as u32;
            let column = if self.eat(b':') { self.integer()? as u32 } else { 0 };
            // Only the start of a range is kept.
            if self.eat_keyword("to") {
                while self.eat(b':') || self.signed_number().is_some() {}
            }
            return Ok(Loc::file(name, line, column));
        }
        let child = if self.at(b'(') { self.parenthesized_loc()? } else { Loc::UNKNOWN };
        Ok(Loc::new(LocKind::Name { name, child }))
    }

    fn call_site(&mut self) -> Result<Loc> {
        self.expect_or(b'(', "expected '(' in callsite location")?;
        let callee = self.loc()?;
        if !self.eat_keyword("at") {
            return Err(self.missing("expected 'at' in callsite location"));
        }
        let caller = self.loc()?;
        self.expect_or(b')', "expected ')' in callsite location")?;
        Ok(Loc::call_site(callee, caller))
    }

    fn fusion(&mut self) -> Result<Loc> {
        let metadata = if self.at(b'<') { self.delimited(b"<>", Self::attr)?.pop() } else { None };
        Ok(Loc::fused_with(self.delimited(b"[]", Self::loc)?, metadata))
    }
}
