//! Reading the text format.

use std::fmt::Display;
use std::str::FromStr;

use super::{Field, Ignored, MAX_DEPTH, Message};
use crate::{Error, Place, Result};

pub struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    depth: usize,
}

/// Messages.
impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// Reads fields up to the bracket `closing`, or else to the end of the text.
    pub(super) fn fields(&mut self, message: &mut dyn Message, closing: Option<u8>) -> Result {
        loop {
            if self.peek() == closing {
                self.at += usize::from(closing.is_some());
                return Ok(());
            }
            let start = self.at;
            let name = self.field_name()?;
            let Some(field) = message.number_of(name).and_then(|number| message.field_mut(number))
            else {
                self.at = start;
                return Err(self.error(format!("unknown field `{}`", shortened(name))));
            };
            self.eat(b':');
            field.parse_field(self)?;
            _ = self.eat(b',') || self.eat(b';');
        }
    }

    fn field_name(&mut self) -> Result<&'a [u8]> {
        // An extension, or the type of an `Any`.
        if self.peek() == Some(b'[') {
            return Ok(self.take_while(|byte| byte != b']')).inspect(|_| _ = self.eat(b']'));
        }
        match self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            [] => Err(self.expected("a field name")),
            name => Ok(name),
        }
    }

    pub fn message(&mut self, message: &mut dyn Message) -> Result {
        let closing = match self.peek() {
            Some(b'{') => b'}',
            Some(b'<') => b'>',
            _ => return Err(self.expected("`{`")),
        };
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("messages are nested more than {MAX_DEPTH} deep")));
        }
        self.at += 1;
        self.depth += 1;
        self.fields(message, Some(closing))?;
        self.depth -= 1;
        Ok(())
    }

    /// A value of a repeated field, or `[several, of, them]`.
    pub fn one_or_list(&mut self, value: &mut dyn FnMut(&mut Self) -> Result) -> Result {
        if !self.eat(b'[') {
            return value(self);
        }
        while !self.eat(b']') {
            value(self)?;
            if !self.eat(b',') && self.peek() != Some(b']') {
                return Err(self.expected("`,` or `]`"));
            }
        }
        Ok(())
    }

    pub fn skip_value(&mut self) -> Result {
        match self.peek() {
            Some(b'{' | b'<') => self.message(&mut AnyFields(Ignored)),
            Some(b'"' | b'\'') => self.string().map(drop),
            _ => self.word_as("a value", |word| (!word.is_empty()).then_some(())),
        }
    }
}

/// A message that accepts every field and keeps none.
struct AnyFields(Ignored);

impl Message for AnyFields {
    fn number_of(&self, _: &[u8]) -> Option<u32> {
        Some(1)
    }

    fn field_mut(&mut self, _: u32) -> Option<&mut dyn Field> {
        Some(&mut self.0)
    }

    fn for_each_field<'a>(&'a self, _: &mut dyn FnMut(u32, &'static str, &'a dyn Field)) {}
}

/// Scalars.
impl Parser<'_> {
    /// Reads a name or a number, which `convert` must accept.
    pub fn word_as<T>(&mut self, what: &str, convert: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.peek();
        let start = self.at;
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte));
        str::from_utf8(word).ok().and_then(convert).ok_or_else(|| {
            self.at = start;
            self.expected(what)
        })
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.peek();
        let start = self.at;
        let value = self.word_as("an integer", integer_value)?;
        T::try_from(value).map_err(|_| {
            self.at = start;
            self.error("the integer is out of range")
        })
    }

    pub fn float<T: FromStr>(&mut self) -> Result<T> {
        self.word_as("a number", |word| {
            word.parse().ok().or_else(|| word.strip_suffix(['f', 'F'])?.parse().ok())
        })
    }

    /// One quoted string, or several in a row.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        if !matches!(self.peek(), Some(b'"' | b'\'')) {
            return Err(self.expected("a quoted string"));
        }
        let mut bytes = Vec::new();
        while let Some(quote @ (b'"' | b'\'')) = self.peek() {
            self.at += 1;
            loop {
                bytes.extend(self.take_while(|byte| ![quote, b'\\', b'\n'].contains(&byte)));
                match self.text.get(self.at) {
                    Some(b'\\') => self.escape(&mut bytes)?,
                    Some(&byte) if byte == quote => break self.at += 1,
                    _ => return Err(self.error("the string has no closing quote")),
                }
            }
        }
        Ok(bytes)
    }

    fn escape(&mut self, out: &mut Vec<u8>) -> Result {
        self.at += 1;
        if let Some(value) = self.digits(8, 3) {
            out.push(value as u8);
            return Ok(());
        }
        let letter = self.text.get(self.at).copied();
        self.at += usize::from(letter.is_some());
        let byte = match letter {
            Some(b'a') => Some(7),
            Some(b'b') => Some(8),
            Some(b't') => Some(9),
            Some(b'n') => Some(10),
            Some(b'v') => Some(11),
            Some(b'f') => Some(12),
            Some(b'r') => Some(13),
            Some(b'\\' | b'\'' | b'"' | b'?') => letter,
            Some(b'x' | b'X') => self.digits(16, 2).map(|value| value as u8),
            Some(b'u' | b'U') => {
                let code = self.digits(16, if letter == Some(b'u') { 4 } else { 8 });
                if let Some(character) = code.and_then(char::from_u32) {
                    out.extend(character.encode_utf8(&mut [0; 4]).bytes());
                    return Ok(());
                }
                None
            }
            _ => None,
        };
        out.push(byte.ok_or_else(|| self.error("invalid escape in a string"))?);
        Ok(())
    }

    fn digits(&mut self, radix: u32, at_most: usize) -> Option<u32> {
        let rest = self.text[self.at..].iter().take(at_most);
        let mut value = None;
        for digit in rest.map_while(|&byte| char::from(byte).to_digit(radix)) {
            value = Some(value.unwrap_or(0) * radix + digit);
            self.at += 1;
        }
        value
    }
}

/// Decimal, hexadecimal or octal. Too many digits give a value that fits no field.
fn integer_value(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    is_number.then(|| sign * i128::from_str_radix(digits, radix).unwrap_or(i128::MAX))
}

/// Characters and errors.
impl<'a> Parser<'a> {
    /// The next character after any spaces and comments.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\t'..=b'\r' => self.at += 1,
                b'#' => _ = self.take_while(|byte| byte != b'\n'),
                byte => return Some(byte),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        match self.text[self.at..].split(u8::is_ascii_whitespace).next() {
            None | Some([]) => self.error(format!("expected {what}, but the text is truncated")),
            Some(found) => self.error(format!("expected {what}, found `{}`", shortened(found))),
        }
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        let before = &self.text[..self.at];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let column = 1 + before.iter().rev().take_while(|&&byte| byte != b'\n').count();
        Error::at(Place::Text { line, column }, message)
    }
}

fn shortened(text: &[u8]) -> impl Display {
    text[..text.len().min(40)].escape_ascii()
}
