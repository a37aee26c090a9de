//! The printer. Values are named in one pass, after which any run of ops can be printed on any thread.

mod aliases;
mod names;
mod ops;
mod output;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;

use tfmill_ir::text::{Style, Writer};
use tfmill_ir::{Attr, Dict, HashMap, Name, Op, OpKind, Type, Values};

pub use ops::RegionStyle;

use names::Names;
use output::Output;

#[derive(Clone, Copy, Default)]
pub struct PrintOptions {
    /// The only form that is safe for IR that fails the verifier.
    pub generic: bool,
    pub debug_info: bool,
    /// No aliases, and no newline at the end.
    pub local_scope: bool,
    pub elide_above: Option<usize>,
    pub hex_above: Option<usize>,
}

/// Writes `op` and all that it contains.
pub fn print_op(op: Op, options: &PrintOptions, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let is_whole_file = !options.local_scope && op.parent().is_none();
    let mut style = Style {
        elide_above: options.elide_above,
        hex_above: options.hex_above,
        ..Style::default()
    };
    let definitions =
        if is_whole_file { aliases::assign(op, options, &mut style) } else { Vec::new() };
    let output = Mutex::new(Output::new(out));
    let shared = Shared {
        options: *options,
        style,
        names: Names::new(op, options.generic),
        output: &output,
    };

    let mut printer = Printer::new(&shared, true);
    definitions
        .iter()
        .filter(|alias| !alias.is_deferred)
        .for_each(|alias| alias.define(&mut printer.text));
    printer.op(op);
    printer.str(if is_whole_file { "\n" } else { "" });
    definitions
        .iter()
        .filter(|alias| alias.is_deferred)
        .for_each(|alias| alias.define(&mut printer.text));
    printer.flush();
    output::lock(&output).finish()
}

/// The op in its usual form, or in generic form if it is not valid.
pub fn to_text(op: Op) -> String {
    let options =
        PrintOptions { generic: !tfmill_ir::verify(op).is_empty(), ..PrintOptions::default() };
    let mut text = Vec::new();
    print_op(op, &options, &mut text).expect("writing to memory");
    String::from_utf8_lossy(&text).into_owned()
}

struct Shared<'a> {
    options: PrintOptions,
    style: Style,
    names: Names,
    output: &'a dyn output::Sink,
}

pub struct Printer<'a> {
    text: Writer<'a>,
    shared: &'a Shared<'a>,
    /// Only the first printer writes straight to the output, and hands out work to others.
    is_first: bool,
    indent: usize,
    default_dialect: &'static str,
    /// Text printed before, in `remembered`.
    types: HashMap<Type, Range<usize>>,
    attrs: HashMap<(OpKind, Dict), Range<usize>>,
    remembered: Vec<u8>,
    forms: HashMap<OpKind, Option<crate::OpSyntax>>,
}

impl<'a> Printer<'a> {
    fn new(shared: &'a Shared<'a>, is_first: bool) -> Self {
        Self {
            text: Writer { deferred: Some(Vec::new()), ..Writer::new(&shared.style) },
            shared,
            is_first,
            indent: 0,
            default_dialect: "builtin",
            types: HashMap::default(),
            attrs: HashMap::default(),
            remembered: Vec::new(),
            forms: HashMap::default(),
        }
    }

    /// For anything that has no method here.
    pub fn writer(&mut self) -> &mut Writer<'a> {
        &mut self.text
    }

    pub fn options(&self) -> &PrintOptions {
        &self.shared.options
    }

    #[inline(always)]
    pub fn str(&mut self, text: &str) -> &mut Self {
        self.text.str(text);
        self
    }

    pub fn int(&mut self, value: i64) -> &mut Self {
        self.text.int(value);
        self
    }

    pub fn symbol(&mut self, name: &str) -> &mut Self {
        self.text.symbol(name);
        self
    }

    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.text.attr(attr);
        self
    }

    /// Each item, with `", "` between.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.str(", ");
            }
            print(self, item);
        }
        self
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        if let Some(range) = self.types.get(&ty) {
            self.text.out.extend_from_slice(&self.remembered[range.clone()]);
        } else if let Some(range) = self.remember(|text| _ = text.ty(ty)) {
            self.types.insert(ty, range);
        }
        self
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |p, ty| _ = p.ty(ty))
    }

    /// What follows an arrow: one type alone, or any other number in parentheses.
    pub fn result_types(
        &mut self,
        types: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> &mut Self {
        match types.clone().next() {
            Some(only) if types.len() == 1 && only.signature().is_none() => self.ty(only),
            _ => self.str("(").types(types).str(")"),
        }
    }

    /// `(operand types) -> result types`
    pub fn signature(&mut self, op: Op) -> &mut Self {
        self.str("(").types(op.operands().types()).str(") -> ").result_types(op.results().types())
    }

    #[inline]
    pub fn value(&mut self, value: tfmill_ir::Value) -> &mut Self {
        self.shared.names.write_use(&mut self.text, value);
        self
    }

    pub fn values(&mut self, values: Values) -> &mut Self {
        self.list(values, |p, value| _ = p.value(value))
    }

    /// ` %a, %b : i32, f32`, or nothing for no values.
    pub fn typed_operands(&mut self, values: Values) -> &mut Self {
        if values.is_empty() {
            self
        } else {
            self.str(" ").values(values.clone()).str(" : ").types(values.types())
        }
    }

    /// ` {...}` of all attributes but the `elided`, or nothing if there are none.
    pub fn attrs(&mut self, op: Op, elided: &[Name]) -> &mut Self {
        self.dict_after(" ", op.attrs(), elided)
    }

    /// Like [`Printer::attrs`], as ` attributes {...}`.
    pub fn attrs_after_keyword(&mut self, op: Op, elided: &[Name]) -> &mut Self {
        self.dict_after(" attributes ", op.attrs(), elided)
    }

    pub fn dict_after(&mut self, prefix: &str, dict: Dict, elided: &[Name]) -> &mut Self {
        let mut entries = dict.iter().filter(|(name, _)| !elided.contains(name)).peekable();
        if entries.peek().is_some() {
            self.text.str(prefix).dict(entries);
        }
        self
    }

    /// Prints with `write`, and keeps a copy of the text if it is short.
    fn remember(&mut self, write: impl FnOnce(&mut Writer<'a>)) -> Option<Range<usize>> {
        const LONGEST: usize = 512;
        let deferred_count = |text: &Writer<'_>| text.deferred.as_ref().map(Vec::len);
        let (start, deferred) = (self.text.out.len(), deferred_count(&self.text));
        write(&mut self.text);
        let (written, kept_at) = (&self.text.out[start..], self.remembered.len());
        (written.len() <= LONGEST && deferred_count(&self.text) == deferred).then(|| {
            self.remembered.extend_from_slice(written);
            kept_at..self.remembered.len()
        })
    }
}
