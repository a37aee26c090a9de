//! TensorFlow's op registry: how a GraphDef node's attributes determine its inputs and outputs.
//!
//! An op's row (`ops.rs`) says how it looks in MLIR; its [`OpDef`] says how it looks in a GraphDef.
//! Attributes such as `T` and `N` are *derived*: a node has them, but an op's types imply them.

mod derived;
pub(super) mod parse;

use std::sync::{LazyLock, OnceLock};

pub use derived::{derived_attrs, is_derived};
use tfmill_ir::{Attr, Dict, HashMap, Name, OpKind, SmallVec, Type};

use crate::types;

pub struct OpDef {
    pub name: &'static str,
    pub inputs: Vec<ArgDef>,
    pub outputs: Vec<ArgDef>,
    pub attrs: Vec<AttrDef>,
    pub is_stateful: bool,
}

/// A named input or output, which may stand for several tensors.
pub struct ArgDef {
    pub name: &'static str,
    pub types: ArgTypes,
    /// The attribute that says how often the one type repeats.
    pub count: Option<Name>,
    pub is_ref: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgTypes {
    Fixed(Type),
    /// Given by a type attribute.
    Attr(Name),
    /// Given by an attribute that lists types.
    List(Name),
}

pub struct AttrDef {
    pub name: Name,
    /// As TensorFlow spells it: `int`, `list(shape)`, `func` and so on.
    pub kind: &'static str,
    /// Integers are `i64`, floats `f32`, lists arrays. Default tensors and functions are left out.
    pub default: Option<Attr>,
}

/// The most tensors that one input or output may stand for.
pub const MAX_ARG_SIZE: usize = 1 << 24;

type Entry = (&'static str, OnceLock<Box<OpDef>>);

/// Every conversion builds this index, so it is kept small and is allocated once.
static DEFS: LazyLock<HashMap<&'static str, Entry>> = LazyLock::new(|| {
    let table = include_str!("table.txt");
    let ends = Vec::from_iter(memchr::memchr_iter(b'\n', table.as_bytes()));
    // This leaves out the first line, which is a comment.
    let lines = ends.windows(2).map(|ends| table[ends[0] + 1..ends[1]].trim_ascii_end());
    let rows = lines.map(|line| line.split_once(' ').expect("a row follows its name"));
    rows.map(|(name, row)| (name, (row, OnceLock::new()))).collect()
});

impl OpDef {
    /// The definition of a node's op, such as `AddV2`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let (name, (row, def)) = DEFS.get_key_value(name)?;
        Some(def.get_or_init(|| Box::new(parse::op_def(name, row))))
    }

    /// `None` for ops that exist only in MLIR, and for those of other dialects.
    pub fn of(kind: OpKind) -> Option<&'static Self> {
        Self::named(kind.name().strip_prefix("tf.")?)
    }

    pub fn attr(&self, name: Name) -> Option<&AttrDef> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    /// `attrs`, plus the default of each attribute that it lacks.
    pub fn with_defaults(&self, attrs: Dict) -> Dict {
        let defaults = self.attrs.iter().filter_map(|attr| Some((attr.name, attr.default?)));
        Dict::new(defaults.chain(attrs.iter()))
    }

    /// How many tensors `arg` stands for on a node with `attrs`.
    /// The error names the attribute that is missing or malformed.
    pub fn size(&self, arg: &ArgDef, attrs: Dict) -> Result<usize, Name> {
        match (arg.count, arg.types) {
            (Some(count), _) => {
                let size = self.value(count, attrs).and_then(Attr::as_int);
                let size = size.and_then(|size| usize::try_from(size).ok());
                size.filter(|&size| size <= MAX_ARG_SIZE).ok_or(count)
            }
            (None, ArgTypes::List(list)) => {
                Ok(self.value(list, attrs).and_then(Attr::as_array).ok_or(list)?.len())
            }
            _ => Ok(1),
        }
    }

    /// The element type of each tensor that `arg` stands for; a reference type where it is one.
    pub fn elements(&self, arg: &ArgDef, attrs: Dict) -> Result<SmallVec<[Type; 4]>, Name> {
        let finish = |ty| if arg.is_ref { types::to_ref(ty).unwrap_or(ty) } else { ty };
        let element = match arg.types {
            ArgTypes::Fixed(ty) => ty,
            ArgTypes::Attr(name) => self.value(name, attrs).and_then(Attr::as_type).ok_or(name)?,
            ArgTypes::List(name) => {
                let list = self.value(name, attrs).and_then(Attr::as_array).ok_or(name)?;
                return list.iter().map(|item| item.as_type().map(finish).ok_or(name)).collect();
            }
        };
        Ok(SmallVec::from_elem(finish(element), self.size(arg, attrs)?))
    }

    /// The element type of every output of a node with `attrs`.
    pub fn output_elements(&self, attrs: Dict) -> Result<SmallVec<[Type; 4]>, Name> {
        let mut all = SmallVec::new();
        for output in &self.outputs {
            all.extend(self.elements(output, attrs)?);
        }
        Ok(all)
    }

    fn value(&self, name: Name, attrs: Dict) -> Option<Attr> {
        attrs.get(name).or_else(|| self.attr(name)?.default)
    }
}

/// Whether the registry marks the op stateful; `None` if it does not list it.
pub fn is_stateful(kind: OpKind) -> Option<bool> {
    Some(OpDef::of(kind)?.is_stateful)
}
