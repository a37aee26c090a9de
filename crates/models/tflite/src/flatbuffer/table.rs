//! A table in memory.

use bytes::Bytes;
use tfmill_ir::Tensor;

use super::schema::{FieldDef, Kind, TableDef};

#[derive(Clone, Debug)]
pub struct Table {
    pub def: &'static TableDef,
    /// In the order of their slots, without those that have their default. The tag of a union
    /// follows from its table, and is not here.
    fields: Vec<(&'static FieldDef, Field)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// An integer of any width, a boolean or the case of an enumeration.
    Int(i64),
    Float(f32),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    /// A string, or a vector of `u8`.
    Bytes(Bytes),
    /// Bytes that are streamed after all tables. A `u64` field gets their position in the file.
    Weights(Tensor),
    Table(Box<Table>),
    Tables(Vec<Table>),
}

impl Table {
    /// # Panics
    /// If the schema has no such table. The same goes for the names of fields below.
    pub fn new(name: &str) -> Self {
        Self::of(TableDef::named(name).unwrap_or_else(|| panic!("the schema has no {name}")))
    }

    pub fn of(def: &'static TableDef) -> Self {
        Self { def, fields: Vec::new() }
    }

    pub fn field_def(&self, name: &str) -> &'static FieldDef {
        self.def.field(name).unwrap_or_else(|| panic!("{} has no field {name}", self.def.name))
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Field>) -> Self {
        self.set(name, value);
        self
    }

    pub fn set(&mut self, name: &str, value: impl Into<Field>) {
        self.put(self.field_def(name), Some(value.into()));
    }

    pub fn put(&mut self, def: &'static FieldDef, value: Option<Field>) {
        let is_default = |value: &Field| match *value {
            Field::Int(number) => number == def.default,
            Field::Float(number) => number.to_bits() == (def.default as f32).to_bits(),
            _ => false,
        };
        match value.filter(|value| !is_default(value)) {
            Some(value) => self.put_verbatim(def, value),
            None => self.fields.retain(|(other, _)| other.slot != def.slot),
        }
    }

    /// Keeps the field even if it has its default.
    pub fn put_verbatim(&mut self, def: &'static FieldDef, value: Field) {
        self.fields.retain(|(other, _)| other.slot != def.slot);
        let index = self.fields.partition_point(|(other, _)| other.slot < def.slot);
        self.fields.insert(index, (def, value));
    }

    pub fn fields(&self) -> &[(&'static FieldDef, Field)] {
        &self.fields
    }

    pub fn get(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|(def, _)| def.name == name).map(|(_, value)| value)
    }

    pub fn int(&self, name: &str) -> i64 {
        if let Some(&Field::Int(number)) = self.get(name) {
            number
        } else {
            self.field_def(name).default
        }
    }

    /// Like those below, this is empty if the field is absent.
    pub fn ints(&self, name: &str) -> &[i64] {
        if let Some(Field::Ints(numbers)) = self.get(name) { numbers } else { &[] }
    }

    pub fn floats(&self, name: &str) -> &[f32] {
        if let Some(Field::Floats(numbers)) = self.get(name) { numbers } else { &[] }
    }

    pub fn bytes(&self, name: &str) -> Bytes {
        if let Some(Field::Bytes(bytes)) = self.get(name) { bytes.clone() } else { Bytes::new() }
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.bytes(name)).into_owned()
    }

    pub fn tables(&self, name: &str) -> &[Table] {
        if let Some(Field::Tables(tables)) = self.get(name) { tables } else { &[] }
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        if let Some(Field::Table(table)) = self.get(name) { Some(table) } else { None }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let entries =
            |table: &Self| table.fields.iter().map(|(def, _)| def.slot).collect::<Vec<_>>();
        self.def.name == other.def.name
            && entries(self) == entries(other)
            && self.fields.iter().zip(&other.fields).all(|(a, b)| a.1 == b.1)
    }
}

impl FieldDef {
    pub fn is_union(&self) -> bool {
        matches!(self.kind, Kind::Union(_))
    }
}

macro_rules! conversions {
    ($($from:ty => |$value:ident| $field:expr;)*) => {$(
        impl From<$from> for Field {
            fn from($value: $from) -> Self {
                $field
            }
        }
    )*};
}

conversions! {
    bool => |value| Self::Int(value.into());
    i64 => |value| Self::Int(value);
    usize => |value| Self::Int(value as i64);
    Vec<i64> => |values| Self::Ints(values);
    Vec<f32> => |values| Self::Floats(values);
    &str => |text| Self::Bytes(Bytes::copy_from_slice(text.as_bytes()));
    &'static [u8] => |bytes| Self::Bytes(Bytes::from_static(bytes));
    Table => |table| Self::Table(Box::new(table));
    Vec<Table> => |tables| Self::Tables(tables);
}
