//! The parser. It reads bytes directly, and always stands at the start of a token.
//!
//! Real modules repeat a few types, signatures and dictionaries endlessly, so those are remembered
//! by their source text, and most ops cost a few hash lookups.

mod attrs;
mod chunks;
mod dense;
mod locations;
mod names;
mod ops;
mod regions;
mod tokens;
mod types;

pub use names::Operand;
pub use regions::Argument;
use tfmill_ir::{
    Attr, Block, Diagnostic, Dict, Editor, HashMap, Loc, MAX_NESTING, Name, Op, OpKind, Point,
    Result, Type, builtin,
};

#[derive(Clone, Copy, Default)]
pub struct ParseOptions {
    pub allow_unregistered_dialects: bool,
    /// How many lines of the file come before this text.
    pub line_offset: u32,
}

pub struct Parser<'a> {
    text: &'a [u8],
    pos: usize,
    line: u32,
    line_start: usize,
    file: Name,
    options: ParseOptions,
    depth: usize,
    ed: Editor,
    aliases: Aliases<'a>,
    late_locations: Vec<locations::Late>,
    values: names::ValueNames<'a>,
    labels: Vec<regions::Labels<'a>>,
    /// The op whose custom form is being read, for messages, and the dialect that it implies.
    custom_op: Option<OpKind>,
    default_dialect: &'static str,
    may_split: bool,
    seen: Seen<'a>,
}

#[derive(Default, Clone)]
struct Aliases<'a> {
    /// Each with how deeply it nests, since a chain of aliases can nest without looking so.
    attrs: HashMap<&'a [u8], (Attr, usize)>,
    types: HashMap<&'a [u8], (Type, usize)>,
    is_defining: bool,
    deepest: usize,
}

/// What earlier text turned out to mean.
#[derive(Default)]
struct Seen<'a> {
    types: HashMap<&'a [u8], Type>,
    signatures: HashMap<&'a [u8], Type>,
    dicts: HashMap<&'a [u8], Dict>,
    names: HashMap<&'a [u8], Name>,
    kinds: HashMap<&'a [u8], OpKind>,
    custom_forms: HashMap<(&'a [u8], &'static str), (OpKind, crate::OpSyntax, &'static str)>,
    merged_attrs: HashMap<(OpKind, Option<Dict>, Option<Dict>), Dict>,
}

/// Parses a file. Ops at the top are wrapped in a module, unless there is one module and no more.
/// The result is not yet verified.
pub fn parse_module(text: &[u8], file_name: &str, options: &ParseOptions) -> Result<Op> {
    let mut parser = Parser::new(text, Name::new(file_name), *options);
    let module = builtin::new_module(&mut parser.ed, Loc::file(parser.file, 0, 0));
    parser.file_body(module.body())?;
    match module.body().first() {
        Some(only) if only.next().is_none() && only.is(builtin::Module) => {
            parser.ed.move_op(only, Point::Detached);
            Ok(only)
        }
        _ => Ok(module),
    }
}

/// Parses text that is exactly one type.
pub fn parse_type(text: &str) -> Result<Type> {
    parse_whole(text, Parser::ty)
}

/// Parses text that is exactly one attribute.
pub fn parse_attr(text: &str) -> Result<Attr> {
    parse_whole(text, Parser::attr)
}

fn parse_whole<'a, T>(text: &'a str, item: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let mut parser = Parser::new(text.as_bytes(), Name::new("-"), ParseOptions::default());
    let parsed = item(&mut parser)?;
    if parser.pos < text.len() {
        Err(parser.error("found trailing characters"))
    } else {
        Ok(parsed)
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], file: Name, options: ParseOptions) -> Self {
        let mut parser = Self {
            text,
            pos: 0,
            line: options.line_offset + 1,
            line_start: 0,
            file,
            options,
            depth: 0,
            ed: Editor::new(),
            aliases: Aliases::default(),
            late_locations: Vec::new(),
            values: names::ValueNames::default(),
            labels: vec![regions::Labels::default()],
            custom_op: None,
            default_dialect: "builtin",
            may_split: true,
            seen: Seen::default(),
        };
        parser.advance(0);
        parser
    }

    /// For custom forms that make ops of their own, such as an implied terminator.
    pub fn editor(&mut self) -> &mut Editor {
        &mut self.ed
    }

    fn file_body(&mut self, block: Block) -> Result {
        while self.pos < self.text.len() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.rest().starts_with(b"{-#") => self.skip_file_metadata()?,
                _ => self.next_ops(block)?,
            }
        }
        self.check_forward_references()?;
        self.check_labels()?;
        self.resolve_late_locations()
    }

    fn alias_definition(&mut self) -> Result {
        let (start, is_type) = (self.pos, self.at(b'!'));
        let what = if is_type { "type" } else { "attribute" };
        let name = self.sigil_name()?;
        let is_taken = if is_type {
            self.aliases.types.contains_key(name)
        } else {
            self.aliases.attrs.contains_key(name)
        };
        if is_taken {
            return Err(self.error_at(
                start,
                format_args!("redefinition of {what} alias id '{}'", name.escape_ascii()),
            ));
        }
        if name.contains(&b'.') {
            return Err(self.error_at(
                start,
                format_args!("{what} names with a '.' are reserved for dialect-defined names"),
            ));
        }
        self.expect_or(b'=', &format!("expected '=' in {what} alias definition"))?;
        (self.aliases.is_defining, self.aliases.deepest) = (true, 0);
        if is_type {
            let ty = self.ty()?;
            self.aliases.types.insert(name, (ty, self.aliases.deepest));
        } else {
            let attr = self.attr()?;
            self.aliases.attrs.insert(name, (attr, self.aliases.deepest));
        }
        self.aliases.is_defining = false;
        Ok(())
    }

    /// `{-# ... #-}` holds resource blobs, for [`crate::inline_resources`], and reproducer settings.
    fn skip_file_metadata(&mut self) -> Result {
        let length = memchr::memmem::find(self.rest(), b"#-}")
            .ok_or_else(|| self.error("expected '#-}'"))?;
        self.advance_over_lines(length + 3);
        Ok(())
    }

    /// Runs `parse` one level deeper. Everything that recurses goes through here.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    #[inline]
    fn reach_depth(&mut self, levels: usize) -> Result {
        self.aliases.deepest = self.aliases.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&self) -> Diagnostic {
        self.error(format_args!("nesting is too deep: the limit is {MAX_NESTING} levels"))
    }
}
