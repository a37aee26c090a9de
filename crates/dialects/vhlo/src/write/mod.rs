//! Writes a portable artifact. It has the oldest bytecode format and the oldest version of each op
//! that will do, so that as many consumers as possible can read it.

mod entries;
mod output;

use std::io::{self, Write};

use tfmill_ir::{Block, HashMap, Op, Region, Result, Traits, Value, builtin};

use self::entries::{BUILTIN, DIALECTS, Entries, Entry, VHLO};
use self::output::Output;
use crate::codes::{has, section};
use crate::ops::VersionedOp;
use crate::version::PRODUCER_PREFIX;
use crate::{MAGIC, Version};

const FORMAT: u64 = 0;

/// A file that is ready to be written. Its weights are still those of the module.
pub struct Artifact {
    output: Output,
    pub version: Version,
}

impl Artifact {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.output.write_to(out)
    }
}

/// Without a `target`, the artifact is for the oldest version that has all it needs.
pub fn write(module: Op, target: Option<Version>) -> Result<Artifact> {
    let mut writer = Writer::default();
    let mut ops = Output::default();
    writer.op(module, ops.flagged(1, false), 0)?;
    let needed = writer.entries.needs.unwrap_or(Version::OLDEST);
    let version = target.unwrap_or(needed);
    if version < needed {
        return Err(module.bare_error(format_args!(
            "the module needs StableHLO {needed}, which is later than {version}"
        )));
    }
    let dialects = writer.dialect_section();
    let Entries { strings, attrs, types, .. } = writer.entries;
    let (sizes, contents) = entry_sections(attrs, types);

    let mut output = Output::default();
    output.bytes(MAGIC).number(FORMAT).bytes(format!("{PRODUCER_PREFIX}{version}\0").as_bytes());
    output.section(section::DIALECTS, dialects).section(section::ENTRY_SIZES, sizes);
    output.section(section::ENTRIES, contents).section(section::OPS, ops);
    output.section(section::STRINGS, string_section(&strings));
    Ok(Artifact { output, version })
}

#[derive(Default)]
struct Writer {
    entries: Entries,
    /// The number of the dialect, and the name.
    op_names: Vec<(u64, &'static str)>,
    numbers: HashMap<Value, u64>,
}

impl Writer {
    /// The values of the op's regions are numbered from `first_number`.
    fn op(&mut self, op: Op, out: &mut Output, first_number: u64) -> Result {
        let is_portable = !op.is(builtin::Module);
        let (name, attrs) = if is_portable {
            let (version, attrs) =
                VersionedOp::of(op).ok_or_else(|| op.error("is not portable StableHLO"))?;
            self.entries.needs = self.entries.needs.max(Some(version.since));
            ((VHLO, version.name), attrs)
        } else {
            ((BUILTIN, "module"), op.attrs())
        };
        if !self.op_names.contains(&name) {
            self.op_names.push(name);
        }
        let unportable =
            |what: String| op.error(format_args!("uses {what}, which is not portable"));
        let flag = |bit: u8, count: usize| if count > 0 { bit } else { 0 };
        let parts = flag(has::ATTRS, attrs.iter().len())
            | flag(has::RESULTS, op.result_count())
            | flag(has::OPERANDS, op.operand_count())
            | flag(has::REGIONS, op.region_count());
        out.count(self.op_names.iter().position(|&known| known == name).unwrap_or(0));
        out.bytes(&[parts]).number(self.entries.loc(op.loc()).map_err(unportable)?);
        if !attrs.is_empty() {
            out.number(self.entries.op_attrs(attrs, is_portable).map_err(unportable)?);
        }
        if op.result_count() > 0 {
            out.list(&self.entries.types(op.results().types()).map_err(unportable)?);
        }
        if op.operand_count() > 0 {
            let numbers: Option<Vec<u64>> =
                op.operands().map(|value| self.numbers.get(&value).copied()).collect();
            out.list(&numbers.ok_or_else(|| op.error("uses a value from outside the module"))?);
        }
        if op.region_count() > 0 {
            let is_isolated = op.has(Traits::ISOLATED);
            out.flagged(op.region_count(), is_isolated);
            let first_number = if is_isolated { 0 } else { first_number };
            op.regions().try_for_each(|region| self.region(op, region, out, first_number))?;
        }
        Ok(())
    }

    fn region(&mut self, owner: Op, region: Region, out: &mut Output, first_number: u64) -> Result {
        out.count(region.blocks().count());
        let values = |block: Block| block.arguments().chain(block.ops().flat_map(Op::results));
        let values: Vec<Value> = region.blocks().flat_map(values).collect();
        if !region.is_empty() {
            out.count(values.len());
        }
        let next_number = first_number + values.len() as u64;
        self.numbers.extend(values.into_iter().zip(first_number..));
        for block in region.blocks() {
            out.flagged(block.ops().count(), block.argument_count() > 0);
            if block.argument_count() > 0 {
                out.count(block.argument_count());
            }
            for argument in block.arguments() {
                let indices = self
                    .entries
                    .ty(argument.ty())
                    .and_then(|ty| Ok((ty, self.entries.loc(argument.loc())?)));
                let (ty, loc) = indices.map_err(|what| {
                    owner.error(format_args!("takes {what}, which is not portable"))
                })?;
                out.number(ty).number(loc);
            }
            block.ops().try_for_each(|op| self.op(op, out, next_number))?;
        }
        Ok(())
    }

    fn dialect_section(&mut self) -> Output {
        let mut out = Output::default();
        out.list(&DIALECTS.map(|name| self.entries.string(name.as_bytes())));
        for run in self.op_names.chunk_by(|a, b| a.0 == b.0) {
            let names: Vec<u64> =
                run.iter().map(|(_, name)| self.entries.string(name.as_bytes())).collect();
            out.number(run[0].0).list(&names);
        }
        out
    }
}

fn entry_sections(attrs: Vec<Entry>, types: Vec<Entry>) -> (Output, Output) {
    let (mut sizes, mut contents) = (Output::default(), Output::default());
    sizes.count(attrs.len()).count(types.len());
    for run in
        [&attrs, &types].into_iter().flat_map(|all| all.chunk_by(|a, b| a.dialect == b.dialect))
    {
        sizes.number(run[0].dialect).count(run.len());
        run.iter().for_each(|entry| _ = sizes.flagged(entry.content.len(), entry.is_encoded));
    }
    attrs.into_iter().chain(types).for_each(|entry| _ = contents.append(entry.content));
    (sizes, contents)
}

fn string_section(strings: &[&[u8]]) -> Output {
    let mut out = Output::default();
    out.list(&strings.iter().rev().map(|text| text.len() as u64 + 1).collect::<Vec<_>>());
    strings.iter().for_each(|text| _ = out.bytes(text).bytes(&[0]));
    out
}
