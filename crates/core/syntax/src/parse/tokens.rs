//! Tokens, positions and errors.

use std::borrow::Cow;
use std::fmt::Display;

use tfmill_ir::{Diagnostic, Loc, Name, Result};

use super::Parser;

const fn class(extra: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut index = 0;
    while index < 256 {
        table[index] = (index as u8).is_ascii_alphanumeric();
        index += 1;
    }
    index = 0;
    while index < extra.len() {
        table[extra[index] as usize] = true;
        index += 1;
    }
    table
}

static KEYWORD: [bool; 256] = class(b"_$.");
/// After `%`, `^`, `#` or `!`.
static SUFFIX: [bool; 256] = class(b"_$.-");

/// A number as written, without its sign.
#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Decimal(&'a [u8]),
    Hex(&'a [u8]),
    Float(&'a [u8]),
}

impl Number<'_> {
    /// `None` for a float, or on overflow.
    pub fn magnitude(self) -> Option<u64> {
        let (digits, radix) = match self {
            Self::Decimal(digits) => (digits, 10),
            Self::Hex(digits) => (digits, 16),
            Self::Float(_) => return None,
        };
        digits.iter().try_fold(0u64, |value, &digit| {
            value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
        })
    }
}

/// Moving through the text.
impl<'a> Parser<'a> {
    /// The offset of the next token, to give to [`Parser::error_at`] later.
    pub fn offset(&self) -> usize {
        self.pos
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    #[inline(always)]
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.pos..]
    }

    /// Steps over `length` bytes of one line, then over any blanks and comments.
    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        self.pos += length;
        if self.peek() == b' ' {
            self.pos += 1;
        }
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        while let Some(byte) = self.text.get(self.pos) {
            match byte {
                b' ' | b'\t' | b'\r' | 0 => self.pos += 1,
                b'\n' => {
                    self.pos += 1;
                    (self.line, self.line_start) = (self.line.wrapping_add(1), self.pos);
                }
                b'/' if self.byte(self.pos + 1) == b'/' => {
                    self.pos +=
                        memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
                }
                _ => break,
            }
        }
    }

    pub(super) fn advance_over_lines(&mut self, length: usize) {
        for newline in memchr::memchr_iter(b'\n', &self.rest()[..length]) {
            (self.line, self.line_start) = (self.line.wrapping_add(1), self.pos + newline + 1);
        }
        self.advance(length);
    }

    /// Whether the token just read ended at `end`, on the line that it was expected on.
    pub(super) fn ended_at(&self, end: usize) -> bool {
        let gap = self.text.get(end..self.pos);
        gap.is_some_and(|gap| gap.iter().all(u8::is_ascii_whitespace))
    }

    /// The location of the next token.
    #[inline]
    pub fn here(&self) -> Loc {
        Loc::file(self.file, self.line, (self.pos - self.line_start + 1) as u32)
    }

    #[inline(always)]
    fn run_of(&self, start: usize, class: &[bool; 256]) -> usize {
        let tail = self.text.get(start..).unwrap_or_default();
        start + tail.iter().position(|&byte| !class[usize::from(byte)]).unwrap_or(tail.len())
    }

    pub(super) fn digits_end(&self, start: usize) -> usize {
        (start..).find(|&offset| !self.byte(offset).is_ascii_digit()).unwrap_or(start)
    }
}

/// Errors.
impl Parser<'_> {
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.pos, message)
    }

    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.loc_at(offset), message)
    }

    /// An error in a custom form, which MLIR prefixes with the op's name.
    #[cold]
    pub fn op_error(&self, offset: usize, message: impl Display) -> Diagnostic {
        match self.custom_op {
            Some(kind) => {
                self.error_at(offset, format_args!("custom op '{}' {message}", kind.name()))
            }
            None => self.error_at(offset, message),
        }
    }

    /// An error about a token that is missing. It points just after the last one that is there.
    #[cold]
    pub fn missing(&self, message: impl Display) -> Diagnostic {
        let mut before = self.text[..self.pos].trim_ascii_end();
        while self.text[before.len()..self.pos].contains(&b'\n') {
            let line = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            let Some(comment) = memchr::memmem::find(&before[line..], b"//") else { break };
            before = before[..line + comment].trim_ascii_end();
        }
        self.error_at(if before.is_empty() { self.pos } else { before.len() }, message)
    }

    pub(super) fn loc_at(&self, offset: usize) -> Loc {
        let before = &self.text[..offset.min(self.text.len())];
        let line = memchr::memchr_iter(b'\n', before).count() as u32 + self.options.line_offset + 1;
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Loc::file(self.file, line, (before.len() - line_start + 1) as u32)
    }
}

/// Punctuation and keywords. `eat` takes a token if it is there, and `expect` insists.
impl<'a> Parser<'a> {
    #[inline(always)]
    pub fn at(&self, punctuation: u8) -> bool {
        self.peek() == punctuation
    }

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let is_there = self.at(punctuation);
        if is_there {
            self.advance(1);
        }
        is_there
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Result {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.missing(format_args!("expected '{}'", punctuation as char)))
        }
    }

    #[inline(always)]
    pub fn expect_or(&mut self, punctuation: u8, message: &str) -> Result {
        if self.eat(punctuation) { Ok(()) } else { Err(self.missing(message)) }
    }

    pub fn eat_arrow(&mut self) -> bool {
        let is_there = self.rest().starts_with(b"->");
        if is_there {
            self.advance(2);
        }
        is_there
    }

    pub fn expect_arrow(&mut self) -> Result {
        if self.eat_arrow() { Ok(()) } else { Err(self.missing("expected '->'")) }
    }

    /// The next token if it is a bare identifier, or else nothing.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        let starts = self.peek().is_ascii_alphabetic() || self.at(b'_');
        &self.text[self.pos..if starts { self.run_of(self.pos, &KEYWORD) } else { self.pos }]
    }

    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().starts_with(keyword.as_bytes())
            && !KEYWORD[usize::from(self.byte(self.pos + keyword.len()))]
    }

    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.at_keyword(keyword);
        if is_there {
            self.advance(keyword.len());
        }
        is_there
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Result {
        if self.eat_keyword(keyword) {
            Ok(())
        } else {
            Err(self.op_error(self.pos, format_args!("expected '{keyword}'")))
        }
    }

    pub fn optional_keyword(&mut self) -> Option<&'a str> {
        let word = str::from_utf8(self.peek_word()).ok().filter(|word| !word.is_empty())?;
        self.advance(word.len());
        Some(word)
    }

    pub fn keyword(&mut self) -> Result<&'a str> {
        self.optional_keyword().ok_or_else(|| self.op_error(self.pos, "expected valid keyword"))
    }

    /// One or more items between commas.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between commas, inside `brackets` such as `b"[]"`.
    pub fn delimited<T>(
        &mut self,
        brackets: &[u8; 2],
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(brackets[0])?;
        let items = if self.at(brackets[1]) { Vec::new() } else { self.separated(item)? };
        self.expect(brackets[1])?;
        Ok(items)
    }
}

/// Names, strings and numbers.
impl<'a> Parser<'a> {
    /// The name after the `%`, `^`, `#` or `!` here, without moving on.
    #[inline(always)]
    pub(super) fn peek_sigil_name(&self) -> Result<&'a [u8]> {
        let start = self.pos + 1;
        let is_number = self.byte(start).is_ascii_digit();
        let end = if is_number { self.digits_end(start) } else { self.run_of(start, &SUFFIX) };
        if end > start {
            return Ok(&self.text[start..end]);
        }
        Err(self.error(match self.peek() {
            b'%' => "invalid SSA name",
            b'^' => "invalid block name",
            b'#' => "invalid attribute name",
            _ => "invalid type identifier",
        }))
    }

    #[inline(always)]
    pub(super) fn sigil_name(&mut self) -> Result<&'a [u8]> {
        let name = self.peek_sigil_name()?;
        self.advance(name.len() + 1);
        Ok(name)
    }

    /// `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Name> {
        if !self.at(b'@') {
            return Err(self.op_error(self.pos, "expected valid '@'-identifier for symbol name"));
        }
        self.pos += 1;
        if self.at(b'"') {
            return self.quoted_name();
        }
        let name = self.optional_keyword().map(Name::new);
        name.ok_or_else(|| {
            self.error_at(self.pos - 1, "@ identifier expected to start with letter or '_'")
        })
    }

    pub(super) fn quoted_name(&mut self) -> Result<Name> {
        Ok(Name::new(&String::from_utf8_lossy(&self.string()?)))
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if !self.at(b'"') {
            return Err(self.op_error(self.pos, "expected string"));
        }
        let (contents, end) = self.string_at(self.pos)?;
        self.advance(end - self.pos);
        Ok(contents)
    }

    /// The contents of the string whose quote is at `start`, and the offset after it.
    pub(super) fn string_at(&self, start: usize) -> Result<(Cow<'a, [u8]>, usize)> {
        let mut unescaped = Vec::new();
        let mut from = start + 1;
        loop {
            let tail = &self.text[from..];
            let stop = from + memchr::memchr3(b'"', b'\\', b'\n', tail).unwrap_or(tail.len());
            let plain = &self.text[from..stop];
            match self.byte(stop) {
                b'"' if from == start + 1 => return Ok((Cow::Borrowed(plain), stop + 1)),
                b'"' => return Ok((Cow::Owned([&unescaped, plain].concat()), stop + 1)),
                b'\\' => unescaped.extend_from_slice(plain),
                _ => return Err(self.error_at(stop, "expected '\"' in string literal")),
            }
            let hex = |offset| char::from(self.byte(offset)).to_digit(16);
            let (byte, length) = match (self.byte(stop + 1), hex(stop + 1).zip(hex(stop + 2))) {
                (byte @ (b'"' | b'\\'), _) => (byte, 2),
                (b'n', _) => (b'\n', 2),
                (b't', _) => (b'\t', 2),
                (_, Some((high, low))) => ((high * 16 + low) as u8, 3),
                _ => return Err(self.error_at(stop, "unknown escape in string literal")),
            };
            unescaped.push(byte);
            from = stop + length;
        }
    }

    /// The number that starts at `start`, if one does, and the offset after it.
    pub(super) fn number_at(&self, start: usize) -> Option<(Number<'a>, usize)> {
        if self.text.get(start..)?.starts_with(b"0x") && self.byte(start + 2).is_ascii_hexdigit() {
            let end = (start + 2..).find(|&offset| !self.byte(offset).is_ascii_hexdigit())?;
            return Some((Number::Hex(&self.text[start + 2..end]), end));
        }
        let mut end = Some(self.digits_end(start)).filter(|&end| end > start)?;
        if self.byte(end) != b'.' {
            return Some((Number::Decimal(&self.text[start..end]), end));
        }
        end = self.digits_end(end + 1);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = self.digits_end(exponent);
        }
        Some((Number::Float(&self.text[start..end]), end))
    }

    /// A number and whether it had a minus sign.
    pub(super) fn signed_number(&mut self) -> Option<(Number<'a>, bool)> {
        let is_negative = self.eat(b'-');
        let (number, end) = self.number_at(self.pos)?;
        self.advance(end - self.pos);
        Some((number, is_negative))
    }

    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || (self.at(b'-') && self.byte(self.pos + 1) != b'>')
    }

    pub fn integer(&mut self) -> Result<i64> {
        let start = self.pos;
        let number = self.signed_number().filter(|(number, _)| !matches!(number, Number::Float(_)));
        let (number, is_negative) =
            number.ok_or_else(|| self.op_error(start, "expected integer value"))?;
        let value =
            number.magnitude().map(|n| if is_negative { -i128::from(n) } else { i128::from(n) });
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| self.op_error(start, "integer value too large"))
    }

    /// A float literal, or the bits of an `f64` in hexadecimal.
    pub fn float(&mut self) -> Result<f64> {
        let start = self.pos;
        let (number, is_negative) =
            self.signed_number().ok_or_else(|| self.error("expected floating point literal"))?;
        self.float_bits(number, is_negative, tfmill_ir::FloatKind::F64, start).map(f64::from_bits)
    }

    /// The text inside the `<...>` here, whatever it is, with nested brackets and strings skipped.
    pub fn bracketed_text(&mut self) -> Result<&'a [u8]> {
        let (start, mut end, mut depth) = (self.pos, self.pos, 0usize);
        loop {
            match self.text.get(end) {
                None => return Err(self.error("unbalanced '<' character in pretty dialect name")),
                Some(b'"') => end = self.string_at(end)?.1 - 1,
                Some(b'-') if self.byte(end + 1) == b'>' => end += 1,
                Some(b'>') if self.byte(end + 1) == b'=' && depth > 1 => {}
                Some(b'<' | b'(' | b'[' | b'{') => depth += 1,
                Some(b'>' | b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                Some(_) => {}
            }
            end += 1;
            if depth == 0 {
                break;
            }
        }
        let inside =
            self.text.get(start + 1..end - 1).ok_or_else(|| self.missing("expected '<'"))?;
        self.advance_over_lines(end - start);
        Ok(inside)
    }
}
