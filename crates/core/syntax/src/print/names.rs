//! Naming values and blocks.
//!
//! A region is named whole before the regions inside it, and sibling regions reuse names. Repeated
//! names such as `%cst` take a suffix from one counter that all names share. In generic form nothing
//! has a name and nothing is reused, and the last region goes first.

use std::borrow::Cow;

use tfmill_ir::text::Writer;
use tfmill_ir::{Block, HashMap, Op, OpKind, Region, Traits, Value};

use crate::hooks;

const ABSENT: u32 = u32::MAX;
/// Stems that are followed directly by their number: `%3` and `%arg3`.
const PLAIN: u32 = 1;
const ARGUMENT: u32 = 2;

/// A stem of 0 means that the value has no name.
#[derive(Clone, Copy, Default)]
struct ValueName {
    stem: u32,
    number: u32,
    /// The place in a group of results, as in `%3#1`.
    member: u32,
}

pub(super) struct Names {
    /// Indexed by the id of the value.
    values: Vec<ValueName>,
    stems: Vec<Cow<'static, str>>,
    blocks: HashMap<Block, u32>,
    /// How many ops each op with regions holds.
    sizes: HashMap<Op, usize>,
}

impl Names {
    pub fn new(root: Op, is_generic: bool) -> Self {
        let stems = ["", "", "arg"].map(Cow::Borrowed).to_vec();
        let mut namer = Namer {
            names: Self {
                values: Vec::new(),
                stems,
                blocks: HashMap::default(),
                sizes: HashMap::default(),
            },
            is_generic,
            next: Counters::default(),
            stem_ids: HashMap::default(),
            taken: vec![false; 3],
            taken_log: Vec::new(),
            suffix_owners: Vec::new(),
            suffixed_stems: HashMap::default(),
            hooks: HashMap::default(),
        };
        // An op is printed with the names that it has in its function.
        let top = root
            .ancestors()
            .find(|op| op.has(Traits::ISOLATED))
            .or(root.ancestors().last())
            .unwrap_or(root);
        namer.results(top);
        namer.regions(top);
        namer.names
    }

    pub fn size_of(&self, op: Op) -> usize {
        if op.region_count() == 0 { 1 } else { self.sizes.get(&op).copied().unwrap_or(SMALL) }
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks.get(&block).copied().unwrap_or(0)
    }

    #[inline]
    fn of(&self, value: Value) -> ValueName {
        self.values.get(value.id() as usize).copied().unwrap_or_default()
    }

    #[inline]
    fn write(&self, text: &mut Writer<'_>, name: ValueName) {
        match name.stem {
            0 => text.str("<<UNKNOWN SSA VALUE>>"),
            PLAIN => text.str("%").int(name.number),
            ARGUMENT => text.str("%arg").int(name.number),
            stem if name.number == ABSENT => text.str("%").str(&self.stems[stem as usize]),
            stem => text.str("%").str(&self.stems[stem as usize]).str("_").int(name.number),
        };
    }

    #[inline]
    pub fn write_use(&self, text: &mut Writer<'_>, value: Value) {
        let name = self.of(value);
        self.write(text, name);
        if name.member != ABSENT && name.stem != 0 {
            text.str("#").int(name.member);
        }
    }

    /// `%0:2` or `%outputs:2, %control`.
    #[inline]
    pub fn write_results(&self, text: &mut Writer<'_>, op: Op) {
        let mut names = op.results().map(|result| self.of(result)).peekable();
        while let Some(first) = names.next() {
            self.write(text, first);
            let members = std::iter::from_fn(|| {
                names.next_if(|name| name.member != ABSENT && name.member > 0)
            });
            if let Some(last) = members.last() {
                text.str(":").int(last.member + 1);
            }
            text.str(if names.peek().is_some() { ", " } else { "" });
        }
    }
}

/// Ops that hold no more than this are not worth listing in `sizes`.
const SMALL: usize = 4;

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    suffix: u32,
}

struct Namer {
    names: Names,
    is_generic: bool,
    next: Counters,
    stem_ids: HashMap<Cow<'static, str>, u32>,
    /// Whether each stem is in use without a suffix, and the order in which they came to be.
    taken: Vec<bool>,
    taken_log: Vec<u32>,
    /// The stem that took each suffix, and the stems such as `x_1` that look like one with a suffix.
    suffix_owners: Vec<u32>,
    suffixed_stems: HashMap<u32, Vec<(u32, u32)>>,
    hooks: HashMap<OpKind, Option<hooks::ResultNamer>>,
}

impl Namer {
    /// Names what is inside `op`, and gives the number of ops there, itself included.
    fn regions(&mut self, op: Op) -> usize {
        let size = 1 + op.regions().rev().map(|region| self.region(region)).sum::<usize>();
        if size > SMALL {
            self.names.sizes.insert(op, size);
        }
        size
    }

    fn region(&mut self, region: Region) -> usize {
        let (outer, outer_taken) = (self.next, self.taken_log.len());
        let (mut size, mut parents) = (0, Vec::new());
        let own_name = region.parent().and_then(|op| op.info().tag("argument_name"));
        for (number, block) in (0..).zip(region.blocks()) {
            if number > 0 {
                self.names.blocks.insert(block, number);
            }
            for argument in block.arguments() {
                if let Some(name) = own_name.filter(|_| !self.is_generic) {
                    let index = argument.index();
                    self.name_group(block.arguments().slice(index..=index), Cow::Borrowed(name));
                    continue;
                }
                let (stem, counter) = if number == 0 {
                    (ARGUMENT, &mut self.next.argument)
                } else {
                    (PLAIN, &mut self.next.value)
                };
                let number = std::mem::replace(counter, *counter + 1);
                self.set(argument, ValueName { stem, number, member: ABSENT });
            }
            for op in block.ops() {
                self.results(op);
                if op.region_count() > 0 { parents.push(op) } else { size += 1 }
            }
        }
        size += parents.into_iter().rev().map(|op| self.regions(op)).sum::<usize>();
        if !self.is_generic {
            self.next = outer;
            self.taken_log.drain(outer_taken..).for_each(|stem| self.taken[stem as usize] = false);
        }
        size
    }

    #[inline]
    fn results(&mut self, op: Op) {
        if op.result_count() == 0 || (!self.is_generic && self.named_results(op)) {
            return;
        }
        self.next.value += 1;
        self.group(op.results(), PLAIN, self.next.value - 1);
    }

    #[inline]
    fn named_results(&mut self, op: Op) -> bool {
        let info = op.info();
        if info.traits.contains(Traits::NAMED_RESULTS) {
            for (index, port) in info.results.iter().enumerate() {
                self.name_group(op.result_group(index), Cow::Borrowed(port.name));
            }
            return true;
        }
        let hook = self
            .hooks
            .entry(info.kind)
            .or_insert_with(|| hooks::of_dialect(info.dialect_name)?.result_name);
        hook.and_then(|hook| hook(op)).map(|name| self.name_group(op.results(), name)).is_some()
    }

    fn name_group(&mut self, values: tfmill_ir::Values, name: Cow<'static, str>) {
        if values.is_empty() {
            return;
        }
        let stem = self.stem(name);
        if !self.taken[stem as usize] && !self.was_generated(stem) {
            self.taken[stem as usize] = true;
            self.taken_log.push(stem);
            return self.group(values, stem, ABSENT);
        }
        loop {
            let suffix = self.next.suffix;
            self.next.suffix += 1;
            let mut lookalikes = self.suffixed_stems.get(&stem).into_iter().flatten();
            let is_free =
                !lookalikes.any(|&(own, other)| own == suffix && self.taken[other as usize]);
            self.suffix_owners.truncate(suffix as usize);
            self.suffix_owners.push(if is_free { stem } else { 0 });
            if is_free {
                return self.group(values, stem, suffix);
            }
        }
    }

    /// Whether a stem such as `x_1` is already in use as `x` with a suffix.
    fn was_generated(&self, stem: u32) -> bool {
        split_suffix(&self.names.stems[stem as usize]).is_some_and(|(base, suffix)| {
            suffix < self.next.suffix
                && self.stem_ids.get(base) == self.suffix_owners.get(suffix as usize)
        })
    }

    fn stem(&mut self, name: Cow<'static, str>) -> u32 {
        if let Some(&known) = self.stem_ids.get(&name) {
            return known;
        }
        let id = self.names.stems.len() as u32;
        self.names.stems.push(name.clone());
        self.taken.push(false);
        if let Some((base, suffix)) = split_suffix(&name) {
            let base = self.stem(base.to_owned().into());
            self.suffixed_stems.entry(base).or_default().push((suffix, id));
        }
        self.stem_ids.insert(name, id);
        id
    }

    #[inline]
    fn group(&mut self, values: tfmill_ir::Values, stem: u32, number: u32) {
        let is_single = values.len() == 1;
        for (member, value) in (0..).zip(values) {
            self.set(
                value,
                ValueName { stem, number, member: if is_single { ABSENT } else { member } },
            );
        }
    }

    #[inline]
    fn set(&mut self, value: Value, name: ValueName) {
        let (values, index) = (&mut self.names.values, value.id() as usize);
        if index >= values.len() {
            values.resize(index + 1024, ValueName::default());
        }
        values[index] = name;
    }
}

fn split_suffix(name: &str) -> Option<(&str, u32)> {
    let (base, digits) = name.rsplit_once('_')?;
    Some((base, digits.parse().ok()?))
}
