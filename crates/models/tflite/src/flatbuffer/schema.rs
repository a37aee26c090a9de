//! The tables and enumerations of the file format, read from `schema.txt` on first use.

use std::sync::LazyLock;

use tfmill_ir::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int { size: usize, is_signed: bool },
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar(Scalar),
    Scalars(Scalar),
    String,
    Table(&'static str),
    Tables(&'static str),
    /// One of the tables that an enumeration names. The slot before says which.
    Union(&'static str),
}

#[derive(Debug)]
pub struct FieldDef {
    pub name: &'static str,
    pub slot: usize,
    pub kind: Kind,
    pub default: i64,
}

#[derive(Debug)]
pub struct TableDef {
    pub name: &'static str,
    pub fields: Vec<FieldDef>,
}

#[derive(Default)]
struct Schema {
    tables: HashMap<&'static str, TableDef>,
    enums: HashMap<&'static str, Vec<&'static str>>,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let mut schema = Schema::default();
    for line in include_str!("schema.txt").lines().chain(include_str!("debug_schema.txt").lines()) {
        let mut words = line.split(' ');
        match (words.next(), words.next()) {
            (Some("enum"), Some(name)) => _ = schema.enums.insert(name, words.collect()),
            (Some("table"), Some(name)) => {
                let fields = words.enumerate().filter_map(field).collect();
                schema.tables.insert(name, TableDef { name, fields });
            }
            _ => {}
        }
    }
    schema
});

fn field((slot, word): (usize, &'static str)) -> Option<FieldDef> {
    let (name, rest) = word.split_once(':')?;
    let (ty, default) = rest.split_once('=').unwrap_or((rest, "0"));
    let kind = match (ty.as_bytes()[0], ty.trim_matches(['[', ']', '|'])) {
        (b'|', union) => Kind::Union(union),
        (b'[', item) => scalar(item).map_or(Kind::Tables(item), Kind::Scalars),
        (_, "str") => Kind::String,
        (_, item) => scalar(item).map_or(Kind::Table(item), Kind::Scalar),
    };
    Some(FieldDef { name, slot, kind, default: default.parse().ok()? })
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "bool" => Scalar::Bool,
        "f32" => Scalar::F32,
        _ => {
            let size = name.strip_prefix(['i', 'u'])?.parse::<usize>().ok()? / 8;
            Scalar::Int { size, is_signed: name.starts_with('i') }
        }
    })
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { size, .. } => size,
            Self::F32 => 4,
        }
    }
}

impl Kind {
    /// The bytes that the field takes in its table.
    pub fn inline_size(self) -> usize {
        if let Self::Scalar(scalar) = self { scalar.size() } else { 4 }
    }
}

impl TableDef {
    pub fn named(name: &str) -> Option<&'static Self> {
        SCHEMA.tables.get(name)
    }

    pub fn field(&self, name: &str) -> Option<&FieldDef> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// The cases of an enumeration, each at its number.
pub fn cases(enumeration: &str) -> &'static [&'static str] {
    &SCHEMA.enums[enumeration]
}

pub fn case_number(enumeration: &str, case: &str) -> Option<i64> {
    cases(enumeration).iter().position(|&name| name == case).map(|number| number as i64)
}

pub fn case_name(enumeration: &str, number: i64) -> Option<&'static str> {
    cases(enumeration).get(usize::try_from(number).ok()?).copied()
}
