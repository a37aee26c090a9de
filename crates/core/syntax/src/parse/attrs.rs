//! Parsing attributes.

use tfmill_ir::{
    Attr, AttrKind, Dict, FloatKind, HashSet, Name, NewOp, Result, Sign, SmallVec, Type, TypeKind,
};

use super::Parser;
use super::tokens::Number;
use super::types::{DialectItem, LONGEST_REMEMBERED};

impl Parser<'_> {
    pub fn attr(&mut self) -> Result<Attr> {
        self.nested(|p| p.fresh_attr(None))
    }

    /// An attribute whose type is known, and so is not written after it.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.nested(|p| p.fresh_attr(Some(ty)))
    }

    fn fresh_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        match self.peek() {
            b'"' => {
                let string = Attr::string(self.string()?);
                return self.optional_type(ty).map(|_| string);
            }
            b'[' => return self.array(),
            b'{' => return self.dict().map(Dict::as_attr),
            b'@' => return self.symbol_ref(),
            b'#' => return self.dialect_attr(ty),
            b'-' | b'0'..=b'9' => return self.number_attr(ty),
            _ => {}
        }
        if self.at_type() {
            return self.ty().map(Attr::from);
        }
        let unknown = self.pos;
        match self.optional_keyword().unwrap_or_default() {
            "true" => Ok(true.into()),
            "false" => Ok(false.into()),
            "unit" => Ok(Attr::unit()),
            "dense" => self.dense(ty),
            "sparse" => self.sparse(ty),
            "dense_resource" => self.resource(ty),
            "array" => self.dense_array(),
            "loc" => self.parenthesized_loc().map(Attr::from),
            "affine_map" => {
                let text = String::from_utf8_lossy(self.bracketed_text()?);
                Ok(Attr::new(AttrKind::AffineMap(Name::new(&text))))
            }
            "" => Err(self.missing("expected attribute value")),
            _ => Err(self.error_at(unknown, "expected attribute value")),
        }
    }

    /// The known type, or else the one after a colon, if there is one.
    pub(super) fn optional_type(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(b':') { self.ty().map(Some) } else { Ok(known) }
    }

    fn array(&mut self) -> Result<Attr> {
        self.expect(b'[')?;
        let items = if self.at(b']') { Vec::new() } else { self.separated(Self::attr)? };
        self.expect_or(b']', "expected ',' or ']'")?;
        Ok(Attr::new(AttrKind::Array(&items)))
    }

    pub fn dict(&mut self) -> Result<Dict> {
        let window = &self.rest()[..self.rest().len().min(LONGEST_REMEMBERED)];
        let end = memchr::memchr2(b'}', b'\n', window).filter(|&end| window[end] == b'}');
        // Remembered text would hide how deeply an alias nests.
        let end = end.filter(|_| !self.aliases.is_defining);
        let Some(text) = end.map(|end| &window[..=end]) else { return self.fresh_dict() };
        if let Some(&dict) = self.seen.dicts.get(text) {
            self.advance(text.len());
            return Ok(dict);
        }
        let end = self.pos + text.len();
        let dict = self.fresh_dict()?;
        if self.ended_at(end) {
            self.seen.dicts.insert(text, dict);
        }
        Ok(dict)
    }

    fn fresh_dict(&mut self) -> Result<Dict> {
        self.expect_or(b'{', "expected '{' in attribute dictionary")?;
        let mut entries = SmallVec::<[(Name, Attr); 12]>::new();
        let mut starts = SmallVec::<[usize; 12]>::new();
        while if entries.is_empty() { !self.at(b'}') } else { self.eat(b',') } {
            starts.push(self.pos);
            let name = self.attr_name()?;
            entries.push((name, if self.eat(b'=') { self.attr()? } else { Attr::unit() }));
        }
        self.expect_or(b'}', "expected '}' in attribute dictionary")?;
        let dict = Dict::new(entries.iter().copied());
        if dict.entries().len() == entries.len() {
            return Ok(dict);
        }
        let mut seen = HashSet::default();
        let repeat = entries.iter().position(|entry| !seen.insert(entry.0)).unwrap_or_default();
        let name = entries[repeat].0;
        Err(self.error_at(
            starts[repeat],
            format_args!("duplicate key '{name}' in dictionary attribute"),
        ))
    }

    fn attr_name(&mut self) -> Result<Name> {
        let word = self.peek_word();
        if let Some(&name) = self.seen.names.get(word) {
            self.advance(word.len());
            return Ok(name);
        }
        let name = if self.at(b'"') {
            Some(self.quoted_name()?)
        } else {
            self.optional_keyword().map(Name::new)
        };
        match name {
            Some(name) if name.is_empty() => Err(self.error("expected valid attribute name")),
            Some(name) => {
                self.seen.names.extend((!word.is_empty()).then_some((word, name)));
                Ok(name)
            }
            None => Err(self.missing("expected attribute name")),
        }
    }

    /// Adds the dictionary here, if there is one, to `op`.
    pub fn optional_attrs(&mut self, op: &mut NewOp) -> Result {
        if self.at(b'{') {
            op.set_attrs(self.dict()?);
        }
        Ok(())
    }

    /// Adds `attributes {...}`, if it is here, to `op`.
    pub fn attrs_after_keyword(&mut self, op: &mut NewOp) -> Result {
        if self.eat_keyword("attributes") {
            op.set_attrs(self.dict()?);
        }
        Ok(())
    }

    fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.rest().starts_with(b"::") {
            self.advance(2);
            path.push(self.symbol_name()?);
        }
        Ok(Attr::new(AttrKind::Symbol(&path)))
    }

    fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.pos;
        match self.dialect_item("attribute", |syntax| syntax.parse_attr)? {
            DialectItem::Alias(name) => {
                let found = self.aliases.attrs.get(name).copied();
                let (attr, depth) = found.ok_or_else(|| self.undefined_alias(start, name))?;
                self.reach_depth(depth).map(|()| attr)
            }
            DialectItem::Opaque { dialect, text } => {
                Ok(Attr::new(AttrKind::Opaque { dialect, text, ty: self.optional_type(ty)? }))
            }
            DialectItem::Parsed(attr) => match *attr.kind() {
                AttrKind::Dialect { def, params } if def.is_typed => {
                    let ty = self.optional_type(ty)?.ok_or_else(|| self.missing("expected ':'"))?;
                    Ok(Attr::dialect(def, &[&[ty.into()], params].concat()))
                }
                _ => Ok(attr),
            },
        }
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.pos;
        let number = self.signed_number();
        let (number, is_negative) = number
            .ok_or_else(|| self.missing("expected constant integer or floating point value"))?;
        let is_float = matches!(number, Number::Float(_));
        let ty =
            self.optional_type(ty)?.unwrap_or_else(if is_float { Type::f64 } else { Type::i64 });
        if let Some(kind) = ty.float_kind() {
            return Ok(Attr::new(AttrKind::Float {
                bits: self.float_bits(number, is_negative, kind, start)?,
                ty,
            }));
        }
        if is_float {
            return Err(self.error("floating point value not valid for specified type"));
        }
        if ty.bit_width().is_none() {
            return Err(self.error_at(start, "integer literal not valid for specified type"));
        }
        if is_negative && ty.is_unsigned() {
            return Err(self
                .error_at(start, "negative integer literal not valid for unsigned integer type"));
        }
        let value = integer_of(number, is_negative, ty);
        Ok(Attr::int(
            value.ok_or_else(|| {
                self.error_at(start, "integer constant out of range for attribute")
            })?,
            ty,
        ))
    }

    pub(super) fn float_bits(
        &self,
        number: Number<'_>,
        is_negative: bool,
        kind: FloatKind,
        offset: usize,
    ) -> Result<u64> {
        let problem = match number {
            Number::Float(text) => {
                let value: f64 = str::from_utf8(text)
                    .ok()
                    .and_then(|text| text.parse().ok())
                    .unwrap_or(f64::NAN);
                return Ok(kind.encode(if is_negative { -value } else { value }));
            }
            Number::Decimal(_) => {
                let error = self.error_at(
                    offset,
                    "unexpected decimal integer literal for a floating point value",
                );
                return Err(error.with_note(
                    self.loc_at(offset),
                    "add a trailing dot to make the literal a float",
                ));
            }
            Number::Hex(_) if is_negative => {
                "hexadecimal float literal should not have a leading minus"
            }
            Number::Hex(_) => match number.magnitude() {
                Some(bits) if bits.checked_shr(kind.width()).unwrap_or(0) == 0 => return Ok(bits),
                _ => "hexadecimal float constant out of range for type",
            },
        };
        Err(self.error_at(offset, problem))
    }

    /// `array<i32: 1, 2>`
    fn dense_array(&mut self) -> Result<Attr> {
        self.expect_or(b'<', "expected '<' after 'array'")?;
        let (start, element) = (self.pos, self.ty()?);
        if !element.is_int() && !element.is_float() {
            return Err(self.error_at(
                start,
                format_args!("expected integer or float type, got: '{element}'"),
            ));
        }
        let item = |p: &mut Self| match *p.attr_of_type(element)?.kind() {
            AttrKind::Int { value, ty } if ty == element => Ok(value),
            AttrKind::Float { bits, .. } => Ok(bits as i64),
            _ => Err(p.error("expected integer or floating point literal")),
        };
        let values = if self.eat(b':') { self.separated(item)? } else { Vec::new() };
        self.expect_or(b'>', "expected '>' to close an array attribute")?;
        Ok(Attr::dense_array(element, &values))
    }
}

/// The value of an integer literal, sign-extended, if it fits `ty`. A signless type takes both
/// the signed and the unsigned range.
pub(super) fn integer_of(number: Number<'_>, is_negative: bool, ty: Type) -> Option<i64> {
    let (width, sign) = match *ty.kind() {
        TypeKind::Int { width, sign } if width <= 64 => (width.max(1), sign),
        _ => (64, Sign::Signed),
    };
    let magnitude = i128::from(number.magnitude()?);
    let value = if is_negative { -magnitude } else { magnitude };
    let range = match sign {
        Sign::Signless => -(1 << (width - 1))..1 << width,
        Sign::Signed => -(1 << (width - 1))..1 << (width - 1),
        Sign::Unsigned => 0..1 << width,
    };
    let spare = if sign == Sign::Unsigned { 0 } else { 64 - width };
    range.contains(&value).then_some((value as i64) << spare >> spare)
}
