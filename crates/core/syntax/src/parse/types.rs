//! Parsing types.

use tfmill_ir::schema::dialect_named;
use tfmill_ir::{DYNAMIC, FloatKind, Name, Result, Sign, SmallVec, Type, TypeKind};

use super::Parser;
use super::tokens::Number;
use crate::hooks::{self, DialectSyntax, ItemParser};

/// Longer text is not worth remembering.
pub(super) const LONGEST_REMEMBERED: usize = 512;
const WIDEST_INTEGER: u64 = (1 << 24) - 1;

type Shape = SmallVec<[i64; 6]>;

/// What follows `!` or `#`.
pub(super) enum DialectItem<'a, T> {
    Alias(&'a [u8]),
    Parsed(T),
    Opaque { dialect: Name, text: Name },
}

impl<'a> Parser<'a> {
    pub fn ty(&mut self) -> Result<Type> {
        let Some(text) = self.tensor_text().filter(|_| !self.aliases.is_defining) else {
            return self.nested(Self::fresh_type);
        };
        if let Some(&ty) = self.seen.types.get(text) {
            self.advance(text.len());
            return Ok(ty);
        }
        let end = self.pos + text.len();
        let ty = self.nested(Self::fresh_type)?;
        if self.ended_at(end) {
            self.seen.types.insert(text, ty);
        }
        Ok(ty)
    }

    /// A guess at the extent of the tensor type here, if it is short and on one line.
    #[inline]
    fn tensor_text(&self) -> Option<&'a [u8]> {
        let rest = self.rest();
        let mut depth = 1;
        for (offset, byte) in
            rest.strip_prefix(b"tensor<")?.iter().take(LONGEST_REMEMBERED).enumerate()
        {
            match byte {
                b'>' if depth == 1 => return Some(&rest[.."tensor<".len() + offset + 1]),
                b'>' => depth -= 1,
                b'<' => depth += 1,
                b'\n' => return None,
                _ => {}
            }
        }
        None
    }

    /// One or more types between commas.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at(b'(') { self.delimited(b"()", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// Like [`Parser::ty`], and quicker for the function type that ends a line.
    pub fn signature(&mut self) -> Result<Type> {
        let window = &self.rest()[..self.rest().len().min(LONGEST_REMEMBERED)];
        let Some(length) = memchr::memchr(b'\n', window) else { return self.ty() };
        if let Some(&ty) = self.seen.signatures.get(&window[..length]) {
            self.advance(length);
            return Ok(ty);
        }
        let end = self.pos + length;
        let ty = self.ty()?;
        if self.ended_at(end) {
            self.seen.signatures.insert(&window[..length], ty);
        }
        Ok(ty)
    }

    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'(' | b'!')
            || matches!(
                word,
                b"tensor" | b"memref" | b"vector" | b"tuple" | b"complex" | b"index" | b"none"
            )
            || integer_type(word).is_some()
            || FloatKind::from_name(word).is_some()
    }

    fn fresh_type(&mut self) -> Result<Type> {
        if !self.at_type() {
            return Err(self.missing("expected non-function type"));
        }
        match self.peek() {
            b'(' => return self.function_type(),
            b'!' => return self.dialect_type(),
            _ => {}
        }
        let (start, word) = (self.pos, self.peek_word());
        self.advance(word.len());
        match word {
            b"tensor" => self.tensor_type(),
            b"memref" => self.memref_type(),
            b"vector" => self.vector_type(),
            b"tuple" => Ok(Type::new(TypeKind::Tuple(&self.delimited(b"<>", Self::ty)?))),
            b"complex" => self.complex_type(),
            b"index" => Ok(Type::index()),
            b"none" => Ok(Type::none()),
            _ => match (FloatKind::from_name(word), integer_type(word)) {
                (Some(kind), _) => Ok(Type::new(TypeKind::Float(kind))),
                (_, Some((sign, Some(width @ ..=WIDEST_INTEGER)))) => {
                    Ok(Type::new(TypeKind::Int { width: width as u32, sign }))
                }
                _ => Err(self.error_at(
                    start,
                    format_args!("integer bitwidth is limited to {WIDEST_INTEGER} bits"),
                )),
            },
        }
    }

    fn function_type(&mut self) -> Result<Type> {
        let inputs = self.delimited(b"()", Self::ty)?;
        if !self.eat_arrow() {
            return Err(self.missing("expected '->' in function type"));
        }
        Ok(Type::function(&inputs, &self.result_types()?))
    }

    fn tensor_type(&mut self) -> Result<Type> {
        self.expect_or(b'<', "expected '<' in tensor type")?;
        let shape = self.dimensions()?;
        let element_start = self.pos;
        let element = self.ty()?;
        let encoding = if self.eat(b',') { Some(self.attr()?) } else { None };
        self.expect_or(b'>', "expected '>' in tensor type")?;
        use TypeKind::{Function, MemRef, None as NoType, Tensor, Tuple};
        if matches!(
            element.kind(),
            Tensor { .. } | MemRef { .. } | Tuple(_) | Function { .. } | NoType
        ) {
            return Err(self.error_at(element_start, "invalid tensor element type"));
        }
        if shape.is_none() && encoding.is_some() {
            return Err(self.error("cannot apply encoding to unranked tensor"));
        }
        Ok(Type::new(TypeKind::Tensor { shape: shape.as_deref(), element, encoding }))
    }

    fn memref_type(&mut self) -> Result<Type> {
        self.expect_or(b'<', "expected '<' in memref type")?;
        let (shape, element) = (self.dimensions()?, self.ty()?);
        let attrs = if self.eat(b',') { self.separated(Self::attr)? } else { Vec::new() };
        self.expect_or(b'>', "expected ',' or '>' in memref type")?;
        Ok(Type::new(TypeKind::MemRef { shape: shape.as_deref(), element, attrs: &attrs }))
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.expect_or(b'<', "expected '<' in vector type")?;
        let shape = self.dimensions()?.filter(|shape| shape.iter().all(|&size| size > 0));
        let shape =
            shape.ok_or_else(|| self.error("vector types must have positive constant sizes"))?;
        let element = self.ty()?;
        self.expect_or(b'>', "expected '>' in vector type")?;
        Ok(Type::new(TypeKind::Vector { shape: &shape, element }))
    }

    fn complex_type(&mut self) -> Result<Type> {
        self.expect_or(b'<', "expected '<' in complex type")?;
        let (start, part) = (self.pos, self.ty()?);
        self.expect_or(b'>', "expected '>' in complex type")?;
        if !part.is_float() && !part.is_int() {
            return Err(self.error_at(start, "invalid element type for complex"));
        }
        Ok(Type::complex(part))
    }

    /// `2x?x`, or `*x` for no shape.
    fn dimensions(&mut self) -> Result<Option<Shape>> {
        const NO_X: &str = "expected 'x' in dimension list";
        if self.eat(b'*') {
            return self.expect_or(b'x', NO_X).map(|()| None);
        }
        let mut shape = Shape::new();
        while let Some(size) = self.optional_dimension()? {
            shape.push(size);
            self.expect_or(b'x', NO_X)?;
        }
        Ok(Some(shape))
    }

    /// A size or `?`. Unlike an integer, `0x4` is a zero followed by an `x`.
    pub fn optional_dimension(&mut self) -> Result<Option<i64>> {
        if self.eat(b'?') {
            return Ok(Some(DYNAMIC));
        }
        let digits = &self.text[self.pos..self.digits_end(self.pos)];
        if digits.is_empty() {
            return Ok(None);
        }
        let size = Number::Decimal(digits).magnitude().and_then(|size| size.try_into().ok());
        let size = size.ok_or_else(|| self.error("invalid dimension"))?;
        self.advance(digits.len());
        Ok(Some(size))
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let start = self.pos;
        match self.dialect_item("type", |syntax| syntax.parse_type)? {
            DialectItem::Parsed(ty) => Ok(ty),
            DialectItem::Opaque { dialect, text } => {
                Ok(Type::new(TypeKind::Opaque { dialect, text }))
            }
            DialectItem::Alias(name) => {
                let found = self.aliases.types.get(name).copied();
                let (ty, depth) = found.ok_or_else(|| self.undefined_alias(start, name))?;
                self.reach_depth(depth).map(|()| ty)
            }
        }
    }

    pub(super) fn undefined_alias(&self, offset: usize, name: &[u8]) -> tfmill_ir::Diagnostic {
        self.error_at(offset, format_args!("undefined symbol alias id '{}'", name.escape_ascii()))
    }

    /// An alias, `!dialect.mnemonic<...>` or `!dialect<mnemonic ...>`; likewise with `#`.
    pub(super) fn dialect_item<T>(
        &mut self,
        what: &str,
        hook: fn(&DialectSyntax) -> ItemParser<T>,
    ) -> Result<DialectItem<'a, T>> {
        let (start, name) = (self.pos, self.peek_sigil_name()?);
        let has_brackets = self.byte(start + 1 + name.len()) == b'<';
        self.advance(name.len() + 1);
        let full_name = str::from_utf8(name).unwrap_or_default();
        let (dialect, mnemonic) = match full_name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, Some(mnemonic)),
            None if has_brackets => (full_name, None),
            None => return Ok(DialectItem::Alias(name)),
        };
        if let Some(syntax) = hooks::of_dialect(dialect) {
            let is_wrapped = mnemonic.is_none() && self.eat(b'<');
            let mnemonic = mnemonic.or_else(|| self.optional_keyword()).unwrap_or_default();
            let custom_op = self.custom_op.take();
            let parsed = hook(syntax)(self, mnemonic)?;
            self.custom_op = custom_op;
            let unknown = || {
                self.error_at(
                    start,
                    format_args!("unknown {what} `{mnemonic}` in dialect `{dialect}`"),
                )
            };
            let parsed = parsed.ok_or_else(unknown)?;
            if is_wrapped {
                self.expect(b'>')?;
            }
            return Ok(DialectItem::Parsed(parsed));
        }
        let inside =
            if has_brackets { String::from_utf8_lossy(self.bracketed_text()?) } else { "".into() };
        let text = match mnemonic {
            Some(mnemonic) if has_brackets => format!("{mnemonic}<{inside}>"),
            Some(mnemonic) => mnemonic.to_owned(),
            None => inside.into_owned(),
        };
        if dialect_named(dialect).is_some() {
            return Err(self.error_at(
                start,
                format_args!("dialect '{dialect}' provides no {what} parsing hook"),
            ));
        }
        if !self.options.allow_unregistered_dialects {
            let sigil = char::from(self.byte(start));
            let item = format_args!("`{sigil}\"{dialect}\"<\"{text}\">` {what}");
            return Err(self.error_at(
                start,
                format_args!("{item} created with unregistered dialect. {HOW_TO_ALLOW}"),
            ));
        }
        Ok(DialectItem::Opaque { dialect: Name::new(dialect), text: Name::new(&text) })
    }
}

pub(super) const HOW_TO_ALLOW: &str = "If this is intended, please use -allow-unregistered-dialect";

/// The sign and width of `i32`, `si8` or `ui16`. The width is `None` if it overflows.
fn integer_type(word: &[u8]) -> Option<(Sign, Option<u64>)> {
    let (sign, digits) = match word {
        [b'i', digits @ ..] => (Sign::Signless, digits),
        [b's', b'i', digits @ ..] => (Sign::Signed, digits),
        [b'u', b'i', digits @ ..] => (Sign::Unsigned, digits),
        _ => return None,
    };
    let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| (sign, Number::Decimal(digits).magnitude()))
}
