//! Writing the text format.

use std::fmt::Display;
use std::io::{self, Write};

use super::Message;

pub struct Printer<'a> {
    out: &'a mut dyn Write,
    is_one_line: bool,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub(super) fn new(out: &'a mut dyn Write, is_one_line: bool) -> Self {
        Self { out, is_one_line, depth: 0 }
    }

    pub fn fields(&mut self, message: &dyn Message) -> io::Result<()> {
        let mut result = Ok(());
        message.for_each_field(&mut |_, name, field| {
            if result.is_ok() && (message.is_oneof() || !field.is_absent()) {
                result = field.print_field(name, self);
            }
        });
        result
    }

    pub fn nested(
        &mut self,
        name: &str,
        content: &mut dyn FnMut(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.line(format_args!("{name} {{"))?;
        self.depth += 1;
        content(self)?;
        self.depth -= 1;
        self.line(format_args!("}}"))
    }

    pub fn scalar(&mut self, name: &str, value: &dyn Display) -> io::Result<()> {
        self.line(format_args!("{name}: {value}"))
    }

    pub fn string(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.indent()?;
        write!(self.out, "{name}: \"")?;
        let mut escaped = Vec::new();
        for chunk in bytes.chunks(1 << 14) {
            escaped.clear();
            chunk.iter().for_each(|&byte| escape(byte, &mut escaped));
            self.out.write_all(&escaped)?;
        }
        self.out.write_all(b"\"")?;
        self.end_line()
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        self.indent()?;
        self.out.write_fmt(text)?;
        self.end_line()
    }

    fn indent(&mut self) -> io::Result<()> {
        let depth = if self.is_one_line { 0 } else { self.depth };
        (0..depth).try_for_each(|_| self.out.write_all(b"  "))
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.out.write_all(if self.is_one_line { b" " } else { b"\n" })
    }
}

fn escape(byte: u8, out: &mut Vec<u8>) {
    match byte {
        b'\n' => out.extend(b"\\n"),
        b'\r' => out.extend(b"\\r"),
        b'\t' => out.extend(b"\\t"),
        b'"' | b'\'' | b'\\' => out.extend([b'\\', byte]),
        b' '..=b'~' => out.push(byte),
        _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
    }
}
