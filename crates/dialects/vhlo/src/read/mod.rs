//! Reads bytecode: first its tables, and then the ops that point into them.

mod attrs;
mod cursor;
mod ops;
mod types;

use bytes::Bytes;
use tfmill_ir::{Attr, HashMap, MAX_NESTING, Op, Type};

use self::cursor::Cursor;
use crate::codes::section;
use crate::version::PRODUCER_PREFIX;
use crate::{MAGIC, Version};

/// The error says what is wrong with the file.
type Read<T> = Result<T, String>;

const NEWEST_FORMAT: u64 = 6;

pub struct Loaded {
    /// Not yet verified.
    pub module: Op,
    /// The version that a portable artifact was written for.
    pub version: Option<Version>,
}

pub fn read(file: &Bytes) -> Result<Loaded, String> {
    let mut from = Cursor::new(file);
    if !from.part(MAGIC.len() as u64).is_ok_and(|start| start.rest() == MAGIC) {
        return Err("this is not MLIR bytecode".into());
    }
    let header = from.number().and_then(|format| Ok((format, from.text()?)));
    let (format, producer) =
        header.map_err(|problem| format!("the bytecode is damaged: {problem}"))?;
    if format > NEWEST_FORMAT {
        return Err(format!(
            "the bytecode has format {format}, and tfmill reads up to {NEWEST_FORMAT}"
        ));
    }
    let version = producer.strip_prefix(PRODUCER_PREFIX).and_then(Version::parse);
    let module = Tables::read(format, from).and_then(|(tables, ops)| ops::module(tables, ops));
    module.map(|module| Loaded { module, version }).map_err(|problem| match version {
        Some(version) if version > Version::NEWEST => {
            format!(
                "the artifact is for StableHLO {version}, and tfmill knows up to {}: {problem}",
                Version::NEWEST
            )
        }
        Some(version) => format!("the artifact for StableHLO {version} is damaged: {problem}"),
        None => format!("the bytecode (format {format}) cannot be read: {problem}"),
    })
}

/// An attribute or type, which is decoded when it is first used.
#[derive(Clone)]
struct Entry<'a, T> {
    dialect: &'a str,
    /// Otherwise it is stored as text.
    is_encoded: bool,
    content: Cursor<'a>,
    decoded: Option<T>,
}

struct Tables<'a> {
    format: u64,
    strings: Vec<&'a [u8]>,
    /// The dialect and the name.
    op_names: Vec<(&'a str, &'a str)>,
    attrs: Vec<Entry<'a, Attr>>,
    types: Vec<Entry<'a, Type>>,
    properties: Vec<Cursor<'a>>,
    depth: usize,
}

fn item<'t, T>(items: &'t [T], index: u64, what: &str) -> Read<&'t T> {
    let found = usize::try_from(index).ok().and_then(|index| items.get(index));
    found.ok_or_else(|| format!("it refers to {what} {index} of {}", items.len()))
}

impl<'a> Tables<'a> {
    /// Also gives the section of ops.
    fn read(format: u64, mut from: Cursor<'a>) -> Read<(Self, Cursor<'a>)> {
        let mut sections = HashMap::default();
        while !from.is_empty() {
            sections.extend([from.section()?]);
        }
        let take = |id: u8| sections.get(&id).cloned().ok_or(format!("it lacks section {id}"));
        let (strings, op_names, attrs, types, properties) = Default::default();
        let mut tables = Self { format, strings, op_names, attrs, types, properties, depth: 0 };
        tables.read_strings(take(section::STRINGS)?)?;
        let dialects = tables.read_dialects(take(section::DIALECTS)?)?;

        let (mut sizes, mut contents) = (take(section::ENTRY_SIZES)?, take(section::ENTRIES)?);
        let (attr_count, type_count) = (sizes.number()?, sizes.number()?);
        tables.attrs = entries(attr_count, &dialects, &mut sizes, &mut contents)?;
        tables.types = entries(type_count, &dialects, &mut sizes, &mut contents)?;
        if let Some(mut from) = take(section::PROPERTIES).ok().filter(|from| !from.is_empty()) {
            tables.properties = from.list(|from| from.number().and_then(|size| from.part(size)))?;
        }
        Ok((tables, take(section::OPS)?))
    }

    /// The lengths come last first, and count a closing zero.
    fn read_strings(&mut self, mut from: Cursor<'a>) -> Read<()> {
        for length in from.list(Cursor::number)?.into_iter().rev() {
            self.strings.push(from.part(length)?.rest().split_last().map_or(&[], |parts| parts.1));
        }
        Ok(())
    }

    fn read_dialects(&mut self, mut from: Cursor<'a>) -> Read<Vec<&'a str>> {
        let dialects = from.list(|from| {
            let (name, has_version) = self.flagged_since(1, from)?;
            if has_version {
                from.section()?;
            }
            self.name(name)
        })?;
        if self.format >= 4 {
            from.number()?;
        }
        while !from.is_empty() {
            let dialect = *item(&dialects, from.number()?, "dialect")?;
            let names = from.list(|from| self.name(self.flagged_since(5, from)?.0))?;
            self.op_names.extend(names.into_iter().map(|name| (dialect, name)));
        }
        Ok(dialects)
    }

    /// A number that has a flag from some format on.
    fn flagged_since(&self, format: u64, from: &mut Cursor<'a>) -> Read<(u64, bool)> {
        if self.format >= format { from.flagged() } else { Ok((from.number()?, false)) }
    }

    fn name(&self, index: u64) -> Read<&'a str> {
        std::str::from_utf8(item(&self.strings, index, "string")?)
            .map_err(|_| "a name is not UTF-8".into())
    }

    /// Everything that recurses goes through here, which also ends cycles.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth >= MAX_NESTING {
            return Err(format!("it nests deeper than {MAX_NESTING}"));
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }
}

fn entries<'a, T>(
    count: u64,
    dialects: &[&'a str],
    sizes: &mut Cursor<'a>,
    contents: &mut Cursor<'a>,
) -> Read<Vec<Entry<'a, T>>> {
    let mut all = Vec::new();
    while (all.len() as u64) < count {
        let dialect = *item(dialects, sizes.number()?, "dialect")?;
        for (size, is_encoded) in sizes.list(Cursor::flagged)? {
            all.push(Entry { dialect, is_encoded, content: contents.part(size)?, decoded: None });
        }
    }
    Ok(all)
}
