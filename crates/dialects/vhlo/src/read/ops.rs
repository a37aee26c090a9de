//! Builds the ops of a file.

use tfmill_dialect_standard::func;
use tfmill_ir::{
    Block, Dict, Editor, Loc, MAX_NESTING, Name, NewOp, Op, OpKind, Point, Region, Value, builtin,
};

use super::{Cursor, Read, Tables, item};
use crate::codes::has;
use crate::ops::VersionedOp;

pub fn module<'a>(tables: Tables<'a>, mut from: Cursor<'a>) -> Read<Op> {
    let mut reader = Reader { tables, ed: Editor::new(), values: Vec::new(), depth: 0 };
    let holder = reader.ed.new_block();
    reader.block(&mut from, holder, &mut Place::default())?;
    let module = holder.first().filter(|op| op.is(builtin::Module)).ok_or("it holds no module")?;
    reader.ed.move_op(module, Point::Detached);
    Ok(module)
}

struct Reader<'a> {
    tables: Tables<'a>,
    ed: Editor,
    /// A run for each open region, since the last isolated one.
    values: Vec<Option<Value>>,
    depth: usize,
}

/// The region being read.
#[derive(Default)]
struct Place {
    blocks: Vec<Block>,
    next_value: usize,
    is_function: bool,
}

impl<'a> Reader<'a> {
    fn region(&mut self, from: &mut Cursor<'a>, owner: OpKind) -> Read<Region> {
        let region = self.ed.new_region();
        let block_count = from.number()?;
        if block_count == 0 {
            return Ok(region);
        }
        let (first_value, value_count) = (self.values.len(), from.number()?);
        // Each takes a byte or more, and so do the values that the open regions still lack.
        if block_count.max(value_count) > from.rest().len() as u64 || self.depth >= MAX_NESTING {
            return Err("a region is larger or deeper than it can be".into());
        }
        self.values.resize(first_value + value_count as usize, None);
        let blocks: Vec<Block> = (0..block_count).map(|_| self.ed.add_block(region, [])).collect();
        let mut place = Place {
            blocks: blocks.clone(),
            next_value: first_value,
            is_function: owner == func::Func,
        };
        self.depth += 1;
        blocks.into_iter().try_for_each(|block| self.block(from, block, &mut place))?;
        self.depth -= 1;
        self.values.truncate(first_value);
        Ok(region)
    }

    fn define(&mut self, value: Value, place: &mut Place) -> Read<()> {
        *self.values.get_mut(place.next_value).ok_or("a region has more values than it says")? =
            Some(value);
        place.next_value += 1;
        Ok(())
    }

    fn block(&mut self, from: &mut Cursor<'a>, block: Block, place: &mut Place) -> Read<()> {
        let (op_count, has_arguments) = from.flagged()?;
        if has_arguments {
            for _ in 0..from.number()? {
                let (ty, has_loc) = self.tables.flagged_since(4, from)?;
                let loc = if has_loc || self.tables.format < 4 {
                    self.tables.loc(from)?
                } else {
                    Loc::UNKNOWN
                };
                let argument = self.ed.add_argument(block, self.tables.type_at(ty)?, loc);
                self.define(argument, place)?;
            }
            if self.tables.format >= 3 && from.byte()? != 0 {
                skip_use_orders(from, block.argument_count())?;
            }
        }
        for _ in 0..op_count {
            let op = self.op(from, place)?.create(self.ed.at_end(block));
            op.results().try_for_each(|result| self.define(result, place))?;
        }
        Ok(())
    }

    fn op(&mut self, from: &mut Cursor<'a>, place: &Place) -> Read<NewOp> {
        let (dialect, name) = *item(&self.tables.op_names, from.number()?, "op name")?;
        let versioned = VersionedOp::named(name).filter(|_| dialect == "vhlo");
        let kind = match versioned {
            Some(versioned) => versioned.kind(place.is_function),
            None => OpKind::listed(&format!("{dialect}.{name}")),
        };
        let kind = kind.ok_or_else(|| format!("the op `{dialect}.{name}` is unknown"))?;
        let parts = from.byte()?;
        let mut new = kind.at(self.tables.loc(from)?);
        let mut attrs = Dict::empty();
        if parts & has::ATTRS != 0 {
            attrs = self.tables.attr(from)?.as_dict().ok_or("attributes are no dictionary")?;
        }
        if parts & has::PROPERTIES != 0 {
            attrs = attrs.with_all(self.properties(from.number()?, kind, versioned)?.iter());
        }
        new.set_attrs(versioned.map_or(attrs, |versioned| versioned.restore(kind, attrs)));
        if parts & has::RESULTS != 0 {
            new.results.extend(from.list(|from| self.tables.ty(from))?);
        }
        if parts & has::OPERANDS != 0 {
            let operand = |from: &mut Cursor<'a>| {
                item(&self.values, from.number()?, "value")?
                    .ok_or("a value is used before it is made".into())
            };
            new.operands.extend(from.list(operand)?);
        }
        if parts & has::SUCCESSORS != 0 {
            new.successors
                .extend(from.list(|from| item(&place.blocks, from.number()?, "block").copied())?);
        }
        if parts & has::USE_ORDERS != 0 {
            skip_use_orders(from, new.results.len())?;
        }
        if parts & has::REGIONS != 0 {
            let (count, is_isolated) = from.flagged()?;
            let outer = is_isolated.then(|| std::mem::take(&mut self.values));
            let mut own =
                (is_isolated && self.tables.format >= 2).then(|| from.section()).transpose()?;
            let from = own.as_mut().map_or(from, |section| &mut section.1);
            for _ in 0..count {
                new.regions.push(self.region(from, kind)?);
            }
            self.values = outer.unwrap_or_else(|| std::mem::take(&mut self.values));
        }
        Ok(new)
    }

    /// An op's own attributes are stored in the order of their names, without those.
    fn properties(
        &mut self,
        index: u64,
        kind: OpKind,
        versioned: Option<&VersionedOp>,
    ) -> Read<Dict> {
        let mut from = item(&self.tables.properties, index, "properties")?.clone();
        let mut names: Vec<(Name, bool)> = match versioned {
            Some(versioned) => versioned.attrs.iter().map(|&name| (name, false)).collect(),
            None if matches!(kind.info().dialect_name, "builtin" | "func" | "chlo") => {
                kind.info().attrs.iter().map(|spec| (spec.name, spec.is_optional)).collect()
            }
            None => {
                return Err(format!(
                    "`{}` is not portable; give it as text or as an artifact",
                    kind.name()
                ));
            }
        };
        names.sort_by_key(|(name, _)| name.as_str());
        let mut all = Vec::new();
        for (name, is_optional) in names {
            let (index, is_present) =
                if is_optional { from.flagged()? } else { (from.number()?, true) };
            if is_present {
                all.push((name, self.tables.attr_at(index)?));
            }
        }
        Ok(Dict::new(all))
    }
}

/// The order of a value's uses changes nothing that it computes.
fn skip_use_orders(from: &mut Cursor<'_>, value_count: usize) -> Read<()> {
    for _ in 0..if value_count > 1 { from.number()? } else { 1 } {
        if value_count > 1 {
            from.number()?;
        }
        (0..from.flagged()?.0).try_for_each(|_| from.number().map(drop))?;
    }
    Ok(())
}
