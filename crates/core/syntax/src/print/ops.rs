//! Printing ops, blocks and regions.

use tfmill_ir::text::Writer;
use tfmill_ir::{Block, Dict, HashMap, Op, OpInfo, Region, Value, sym};

use super::Printer;
use crate::hooks;

/// Which parts of a region its op leaves to the region to show.
#[derive(Clone, Copy)]
pub struct RegionStyle {
    pub entry_arguments: bool,
    pub terminators: bool,
    /// Label the entry block even if it is empty, to tell it from no block.
    pub empty_block: bool,
}

impl RegionStyle {
    pub const FULL: Self = Self { entry_arguments: true, terminators: true, empty_block: false };
    /// For an op that prints the arguments itself.
    pub const WITHOUT_ARGUMENTS: Self = Self { entry_arguments: false, ..Self::FULL };
    const GENERIC: Self = Self { empty_block: true, ..Self::FULL };
}

impl Printer<'_> {
    pub(super) fn op(&mut self, op: Op) {
        if op.result_count() > 0 {
            self.shared.names.write_results(&mut self.text, op);
            self.str(" = ");
        }
        let kind = op.kind();
        let form = *self.forms.entry(kind).or_insert_with(|| hooks::of_op(kind));
        match form.filter(|_| !self.shared.options.generic) {
            Some(form) => {
                let info = kind.info();
                let is_implied =
                    info.dialect_name == self.default_dialect && !info.short_name().contains('.');
                self.str(if is_implied { info.short_name() } else { &info.name });
                (form.print)(self, op);
            }
            None => self.generic_op(op),
        }
        if self.shared.options.debug_info {
            self.text.str(" ").loc(op.loc());
        }
    }

    pub(super) fn op_line(&mut self, op: Op) {
        self.indentation(self.indent).op(op);
        self.str("\n");
    }

    #[inline]
    fn indentation(&mut self, width: usize) -> &mut Self {
        self.text.out.resize(self.text.out.len() + width, b' ');
        self
    }

    /// Starts a new line, inside a custom form.
    pub fn newline(&mut self) -> &mut Self {
        let width = self.indent;
        self.str("\n").indentation(width)
    }

    /// The generic form, without results or location.
    pub fn generic_op(&mut self, op: Op) {
        let (info, attrs) = (op.info(), op.attrs());
        if info.is_registered() {
            self.str("\"").str(&info.name).str("\"");
        } else {
            self.text.quoted(info.name.as_bytes());
        }
        self.str("(").values(op.operands()).str(")");
        if op.successors().len() > 0 {
            self.str("[").list(op.successors(), |p, block| _ = p.label(block)).str("]");
        }
        if op.region_count() > 0 {
            write_properties(&mut self.text, info, attrs);
            self.str(" (")
                .list(op.regions(), |p, region| _ = p.region(region, RegionStyle::GENERIC))
                .str(")");
            write_discardable(&mut self.text, info, attrs);
        } else if !attrs.is_empty() {
            self.both_dictionaries(info, attrs);
        }
        self.str(" : ").signature(op);
    }

    #[inline]
    fn both_dictionaries(&mut self, info: &OpInfo, attrs: Dict) {
        if let Some(range) = self.attrs.get(&(info.kind, attrs)) {
            return self.text.out.extend_from_slice(&self.remembered[range.clone()]);
        }
        let written = self.remember(|text| {
            write_properties(text, info, attrs);
            write_discardable(text, info, attrs);
        });
        self.attrs.extend(written.map(|range| ((info.kind, attrs), range)));
    }

    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        let inner_dialect = region.parent().map_or("", |op| hooks::default_dialect(op.kind()));
        let outer_dialect = std::mem::replace(&mut self.default_dialect, inner_dialect);
        let predecessors = predecessors(region);
        self.str("{\n");
        for block in region.blocks() {
            let shows_arguments = style.entry_arguments && block.argument_count() > 0;
            if !block.is_entry()
                || shows_arguments
                || (style.empty_block && block.first().is_none())
            {
                self.block_header(block, predecessors.get(&block).map_or(&[], Vec::as_slice));
            }
            self.indent += 2;
            let hides_terminator = !style.terminators && block.is_entry();
            self.op_lines(block, block.terminator().filter(|_| hides_terminator));
            self.indent -= 2;
        }
        self.default_dialect = outer_dialect;
        self.indentation(self.indent).str("}")
    }

    fn block_header(&mut self, block: Block, predecessors: &[Block]) {
        self.indentation(self.indent).label(block);
        if block.argument_count() > 0 {
            self.str("(")
                .list(block.arguments(), |p, argument| _ = p.argument(argument, Dict::empty()))
                .str(")");
        }
        self.str(":");
        match predecessors {
            [] if block.is_entry() => self.str(""),
            [] => self.str("  // no predecessors"),
            [only] => self.str("  // pred: ").label(*only),
            several => {
                self.str("  // ").int(several.len() as i64).str(" preds: ");
                self.list(several, |p, &block| _ = p.label(block))
            }
        };
        self.str("\n");
    }

    /// `^bb1`
    pub fn label(&mut self, block: Block) -> &mut Self {
        let number = self.shared.names.block_number(block);
        self.str("^bb").int(number.into())
    }

    /// `%arg0: i32 {attrs} loc(...)`
    pub fn argument(&mut self, argument: Value, attrs: Dict) -> &mut Self {
        self.value(argument).str(": ").ty(argument.ty()).dict_after(" ", attrs, &[]);
        if self.shared.options.debug_info {
            self.text.str(" ").unaliased_attr(argument.loc().into());
        }
        self
    }
}

fn predecessors(region: Region) -> HashMap<Block, Vec<Block>> {
    let mut predecessors: HashMap<Block, Vec<Block>> = HashMap::default();
    for block in region.blocks() {
        block
            .successors()
            .for_each(|successor| predecessors.entry(successor).or_default().push(block));
    }
    predecessors
}

fn write_properties(text: &mut Writer<'_>, info: &OpInfo, attrs: Dict) {
    let mut inherent = attrs.iter().filter(|&(name, _)| info.is_inherent(name)).peekable();
    if inherent.peek().is_some() {
        text.str(" <").dict(inherent).str(">");
    } else if let Some(properties) = attrs.get(sym!(crate::PROPERTIES)) {
        text.str(" <").attr(properties).str(">");
    }
}

fn write_discardable(text: &mut Writer<'_>, info: &OpInfo, attrs: Dict) {
    let is_discardable = |name| !info.is_inherent(name) && name != sym!(crate::PROPERTIES);
    let mut discardable = attrs.iter().filter(|&(name, _)| is_discardable(name)).peekable();
    if discardable.peek().is_some() {
        text.str(" ").dict(discardable);
    }
}
