//! Lays a tree of tables out from front to back: each table, then what it points to, then the
//! vectors of numbers, and the weights last.
//! Equal vectors, such as shapes and zero points, are written once. Only the tables are held in memory.

use std::io::{self, Write};

use tfmill_ir::{HashMap, Tensor};

use super::schema::{self, FieldDef, Kind, Scalar};
use super::{FILE_IDENTIFIER, Field, Table};

/// Kernels read weights in place, with vector instructions.
const WEIGHT_ALIGNMENT: usize = 16;
const OFFSET_SIZE: usize = 4;

pub struct Encoded {
    head: Vec<u8>,
    /// Each with the bytes that come before it: padding and its length.
    weights: Vec<(Vec<u8>, Tensor)>,
    size: usize,
}

impl Encoded {
    pub fn new(root: &Table) -> Self {
        let mut writer = Writer::default();
        writer.out.extend([0; OFFSET_SIZE].iter().chain(FILE_IDENTIFIER));
        let position = writer.table(root);
        writer.point(0, position);
        writer.write_numbers();

        let (mut size, mut weights) = (writer.out.len(), Vec::new());
        for Pending { at, is_absolute, tensor } in std::mem::take(&mut writer.pending) {
            let start = (size + OFFSET_SIZE).next_multiple_of(WEIGHT_ALIGNMENT);
            let mut prefix = vec![0; start - size - OFFSET_SIZE];
            prefix.extend((tensor.byte_len() as u32).to_le_bytes());
            match is_absolute {
                true => writer.put(at, &(start as u64).to_le_bytes()),
                false => writer.point(at, start - OFFSET_SIZE),
            }
            size = start + tensor.byte_len();
            weights.push((prefix, tensor));
        }
        Self { head: writer.out, weights, size }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.head)?;
        self.weights.iter().try_for_each(|(prefix, tensor)| {
            out.write_all(prefix)?;
            tensor.write_to(out)
        })
    }
}

struct Pending {
    at: usize,
    is_absolute: bool,
    tensor: Tensor,
}

#[derive(Default)]
struct Writer {
    out: Vec<u8>,
    vtables: HashMap<Vec<u16>, usize>,
    pending: Vec<Pending>,
    /// Where each vector is pointed to, the width of its items, and their bytes.
    numbers: Vec<(usize, usize, Vec<u8>)>,
}

impl Writer {
    /// Pads so that what comes `ahead` bytes from here is aligned.
    fn align(&mut self, alignment: usize, ahead: usize) -> usize {
        self.out.resize((self.out.len() + ahead).next_multiple_of(alignment) - ahead, 0);
        self.out.len()
    }

    fn put(&mut self, at: usize, bytes: &[u8]) {
        self.out[at..at + bytes.len()].copy_from_slice(bytes);
    }

    fn point(&mut self, at: usize, target: usize) {
        self.put(at, &((target - at) as u32).to_le_bytes());
    }

    fn table(&mut self, table: &Table) -> usize {
        // The widest fields come first, so that none needs padding.
        let mut slots: Vec<(usize, usize)> = Vec::new();
        for (def, _) in table.fields() {
            slots.extend(def.is_union().then(|| (def.slot - 1, 1)));
            slots.push((def.slot, def.kind.inline_size()));
        }
        let mut vtable = vec![0; 2 + slots.last().map_or(0, |&(slot, _)| slot + 1)];
        slots.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        let mut size = OFFSET_SIZE;
        for &(slot, width) in &slots {
            vtable[2 + slot] = size as u16;
            size += width;
        }
        (vtable[0], vtable[1]) = (2 * vtable.len() as u16, size as u16);

        let vtable_position = self.vtable(&vtable);
        let start = self.align(slots.first().map_or(0, |widest| widest.1).max(4), OFFSET_SIZE);
        self.out.resize(start + size, 0);
        self.put(start, &((start - vtable_position) as i32).to_le_bytes());
        for (def, value) in table.fields() {
            if let (Kind::Union(union), Field::Table(member)) = (def.kind, value) {
                let tag =
                    schema::case_number(union, member.def.name).expect("a member of the union");
                self.put(start + vtable[1 + def.slot] as usize, &[tag as u8]);
            }
            self.field(start + vtable[2 + def.slot] as usize, def, value);
        }
        start
    }

    fn vtable(&mut self, words: &[u16]) -> usize {
        if let Some(&position) = self.vtables.get(words) {
            return position;
        }
        let position = self.align(2, 0);
        self.out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.vtables.insert(words.to_vec(), position);
        position
    }

    fn field(&mut self, at: usize, def: &FieldDef, value: &Field) {
        let width = if let Kind::Scalars(item) = def.kind { item.size() } else { 1 };
        let target = match value {
            Field::Int(number) => {
                return self.put(at, &number.to_le_bytes()[..def.kind.inline_size()]);
            }
            Field::Float(number) => return self.put(at, &number.to_le_bytes()),
            Field::Weights(tensor) => {
                let is_absolute = matches!(def.kind, Kind::Scalar(Scalar::Int { .. }));
                return self.pending.push(Pending { at, is_absolute, tensor: tensor.clone() });
            }
            Field::Ints(numbers) => {
                let bytes = numbers.iter().flat_map(|x| x.to_le_bytes().into_iter().take(width));
                return self.numbers.push((at, width, bytes.collect()));
            }
            Field::Floats(numbers) => {
                let bytes = numbers.iter().flat_map(|number| number.to_le_bytes());
                return self.numbers.push((at, width, bytes.collect()));
            }
            Field::Bytes(bytes) => {
                let position = self.start_vector(bytes.len(), width);
                self.out.extend_from_slice(bytes);
                self.out.extend((def.kind == Kind::String).then_some(0));
                position
            }
            Field::Table(table) => self.table(table),
            Field::Tables(tables) => self.tables(tables),
        };
        self.point(at, target);
    }

    fn write_numbers(&mut self) {
        let mut written = HashMap::default();
        for (at, width, bytes) in std::mem::take(&mut self.numbers) {
            let position = *written.entry((width, bytes)).or_insert_with_key(|(_, bytes)| {
                let position = self.start_vector(bytes.len() / width, width);
                self.out.extend_from_slice(bytes);
                position
            });
            self.point(at, position);
        }
    }

    fn start_vector(&mut self, length: usize, width: usize) -> usize {
        let position = self.align(width.max(OFFSET_SIZE), OFFSET_SIZE);
        self.out.extend((length as u32).to_le_bytes());
        position
    }

    fn tables(&mut self, tables: &[Table]) -> usize {
        let position = self.start_vector(tables.len(), OFFSET_SIZE);
        self.out.resize(self.out.len() + OFFSET_SIZE * tables.len(), 0);
        for (index, table) in tables.iter().enumerate() {
            let target = self.table(table);
            self.point(position + OFFSET_SIZE * (index + 1), target);
        }
        position
    }
}
