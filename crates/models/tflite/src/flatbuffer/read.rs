//! Reads a tree of tables, checking every offset. Strings and buffers stay in the file's mapping.

use bytes::Bytes;

use super::schema::{self, Kind, Scalar, TableDef};
use super::{FILE_IDENTIFIER, Field, Table};

type Read<T> = Result<T, String>;

/// Tables may share what they point to. A file may name this many times its own size in all.
const MAX_SHARING: usize = 8;

pub fn read_root(file: &Bytes, root: &str) -> Read<Table> {
    read(file, root, false)
}

/// Also keeps the fields that the file spells out though they have their defaults.
pub fn read_verbatim(file: &Bytes, root: &str) -> Read<Table> {
    read(file, root, true)
}

fn read(file: &Bytes, root: &str, keeps_defaults: bool) -> Read<Table> {
    if file.get(4..8) != Some(FILE_IDENTIFIER) {
        return Err("it lacks the mark TFL3".into());
    }
    read_tables(file, root, keeps_defaults)
}

/// For a flatbuffer that lies inside a file, and has no mark.
pub fn read_unmarked(bytes: &Bytes, root: &str) -> Read<Table> {
    read_tables(bytes, root, false)
}

fn read_tables(file: &Bytes, root: &str, keeps_defaults: bool) -> Read<Table> {
    let mut reader =
        Reader { file, keeps_defaults, budget: file.len().saturating_mul(MAX_SHARING) };
    reader.table(root, reader.follow(0)?)
}

struct Reader<'a> {
    file: &'a Bytes,
    keeps_defaults: bool,
    budget: usize,
}

impl<'a> Reader<'a> {
    fn slice(&self, start: usize, length: usize) -> Read<&'a [u8]> {
        let slice = self.file.get(start..).and_then(|rest| rest.get(..length));
        slice.ok_or_else(|| format!("{length} bytes at offset {start} lie past its end"))
    }

    fn unsigned(&self, at: usize, size: usize) -> Read<usize> {
        Ok(integer(self.slice(at, size)?, false) as usize)
    }

    fn follow(&self, at: usize) -> Read<usize> {
        Ok(at + self.unsigned(at, 4)?)
    }

    fn spend(&mut self, bytes: usize) -> Read<()> {
        self.budget = self.budget.checked_sub(bytes).ok_or("its tables overlap too much")?;
        Ok(())
    }

    /// The schema has no cycles, so this recursion is shallow.
    fn table(&mut self, name: &str, start: usize) -> Read<Table> {
        let def = TableDef::named(name).ok_or_else(|| format!("it has an unknown table {name}"))?;
        self.spend(16)?;
        let vtable = usize::try_from(start as i64 - integer(self.slice(start, 4)?, true));
        let vtable = vtable.map_err(|_| format!("the table at offset {start} has no layout"))?;
        let slots = self.slice(vtable, self.unsigned(vtable, 2)?)?.as_chunks::<2>().0;
        let place = |slot: usize| {
            let offset = usize::from(u16::from_le_bytes(*slots.get(slot + 2)?));
            (offset != 0).then_some(start + offset)
        };

        let mut table = Table::of(def);
        for field in &def.fields {
            let is_tag =
                def.fields.iter().any(|next| next.is_union() && next.slot == field.slot + 1);
            let Some(at) = place(field.slot).filter(|_| !is_tag) else { continue };
            let kind = match field.kind {
                Kind::Union(union) => {
                    let tag = place(field.slot - 1).map_or(Ok(0), |at| self.unsigned(at, 1))?;
                    match schema::case_name(union, tag as i64) {
                        Some("NONE") => continue,
                        Some(member) => Kind::Table(member),
                        None => return Err(format!("it has an unknown kind of {union}, {tag}")),
                    }
                }
                kind => kind,
            };
            let value = self.field(kind, at)?;
            if self.keeps_defaults {
                table.put_verbatim(field, value);
            } else {
                table.put(field, Some(value));
            }
        }
        Ok(table)
    }

    fn field(&mut self, kind: Kind, at: usize) -> Read<Field> {
        const BYTE: Scalar = Scalar::Int { size: 1, is_signed: false };
        Ok(match kind {
            Kind::Scalar(Scalar::F32) => Field::Float(float(self.slice(at, 4)?)),
            Kind::Scalar(scalar) => Field::Int(number(self.slice(at, scalar.size())?, scalar)),
            Kind::Scalars(BYTE) => Field::Bytes(self.file.slice_ref(self.vector(at, 1)?.1)),
            Kind::String => {
                let text = self.vector(at, 1)?.1;
                self.spend(text.len())?;
                Field::Bytes(self.file.slice_ref(text))
            }
            Kind::Scalars(scalar) => {
                let bytes = self.vector(at, scalar.size())?.1;
                self.spend(bytes.len())?;
                let items = bytes.chunks_exact(scalar.size());
                match scalar {
                    Scalar::F32 => Field::Floats(items.map(float).collect()),
                    _ => Field::Ints(items.map(|item| number(item, scalar)).collect()),
                }
            }
            Kind::Table(name) | Kind::Union(name) => self.table(name, self.follow(at)?)?.into(),
            Kind::Tables(name) => {
                let (first, offsets) = self.vector(at, 4)?;
                let places = (first..first + offsets.len()).step_by(4);
                Field::Tables(
                    places.map(|at| self.table(name, self.follow(at)?)).collect::<Read<_>>()?,
                )
            }
        })
    }

    /// Where the items start, and their bytes.
    fn vector(&self, at: usize, width: usize) -> Read<(usize, &'a [u8])> {
        let start = self.follow(at)?;
        Ok((start + 4, self.slice(start + 4, self.unsigned(start, 4)?.saturating_mul(width))?))
    }
}

fn integer(bytes: &[u8], is_signed: bool) -> i64 {
    let is_negative = is_signed && bytes.last().is_some_and(|&top| top >= 0x80);
    let mut wide = [if is_negative { 0xFF } else { 0 }; 8];
    wide[..bytes.len()].copy_from_slice(bytes);
    i64::from_le_bytes(wide)
}

fn number(bytes: &[u8], scalar: Scalar) -> i64 {
    match scalar {
        Scalar::Int { is_signed, .. } => integer(bytes, is_signed),
        _ => (bytes[0] != 0).into(),
    }
}

fn float(bytes: &[u8]) -> f32 {
    f32::from_bits(integer(bytes, false) as u32)
}
