//! Turns a `.tflite` file into a module of `tfl` ops. Each subgraph becomes a function.

mod operator;
mod signatures;
mod subgraph;
pub(crate) mod tensor;

use bytes::Bytes;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Dict, Editor, HashSet, Loc, Name, Op, builtin, sym};

use crate::archive;
use crate::flatbuffer::{Table, read_root};

/// What is wrong with the file.
type Import<T> = Result<T, String>;

/// A file, with the names that its subgraphs get.
pub(crate) struct Source<'a> {
    file: &'a Bytes,
    model: &'a Table,
    functions: Vec<Name>,
}

/// Whether a module came from a `.tflite` file, so that it needs no passes to go back into one.
pub fn is_imported(module: Op) -> bool {
    module.has_attr(sym!("tfl.schema_version"))
}

pub fn import(file: &Bytes) -> Import<Op> {
    let damaged = |problem| format!("the .tflite file is damaged: {problem}");
    let model = read_root(file, "Model").map_err(damaged)?;
    match model.int("version") {
        3 if model.tables("external_buffers").is_empty() => {}
        3 => return Err("weights that lie in other files are not supported yet".into()),
        version => return Err(format!("the file has schema version {version}; only 3 is known")),
    }
    let source = Source { file, model: &model, functions: function_names(&model) };
    source.module().map_err(damaged)
}

/// The item at an index that the file gives.
fn item<'a, T>(items: &'a [T], index: i64, what: &str) -> Import<&'a T> {
    let found = usize::try_from(index).ok().and_then(|index| items.get(index));
    found.ok_or_else(|| format!("it refers to {what} {index} of {}", items.len()))
}

fn function_names(model: &Table) -> Vec<Name> {
    let mut taken = HashSet::default();
    let name = |(index, subgraph): (usize, &Table)| {
        let mut name = if index == 0 { "main".to_owned() } else { subgraph.text("name") };
        while name.is_empty() || !taken.insert(name.clone()) {
            name += &format!("_{index}");
        }
        Name::new(&name)
    };
    model.tables("subgraphs").iter().enumerate().map(name).collect()
}

impl Source<'_> {
    fn module(&self) -> Import<Op> {
        let ed = &mut Editor::new();
        let module = builtin::new_module(ed, Loc::UNKNOWN);
        let (mut functions, mut operators): (Vec<Function>, _) = (Vec::new(), Vec::new());
        for (subgraph, &name) in self.model.tables("subgraphs").iter().zip(&self.functions) {
            ed.at_end(module.body());
            functions.push(subgraph::import(ed, self, subgraph, name, &mut operators)?);
        }
        item(&functions, 0, "subgraph")?;
        ed.set_attrs(module, self.module_attrs()?);
        signatures::attach(ed, module, self.model, &functions)?;
        operator::settle_all(ed, self, module, operators)?;
        Ok(module)
    }

    fn module_attrs(&self) -> Import<Dict> {
        let entry = |entry: &Table| {
            Ok((Name::new(&entry.text("name")), Attr::string(self.buffer(entry.int("buffer"))?)))
        };
        let metadata: Vec<_> =
            self.model.tables("metadata").iter().map(entry).collect::<Import<_>>()?;
        let attrs = [
            (sym!("tfl.archive"), archive::extract(self.file).map(Attr::string)),
            (sym!("tfl.description"), Some(Attr::string(self.model.bytes("description")))),
            (sym!("tfl.metadata"), (!metadata.is_empty()).then(|| Dict::new(metadata).as_attr())),
            (sym!("tfl.schema_version"), Some(3i32.into())),
        ];
        Ok(Dict::new(attrs.into_iter().filter_map(|(name, value)| Some((name, value?)))))
    }

    fn buffer(&self, index: i64) -> Import<Bytes> {
        if index == 0 && self.model.tables("buffers").is_empty() {
            return Ok(Bytes::new());
        }
        let buffer = item(self.model.tables("buffers"), index, "buffer")?;
        self.inside_or_after(buffer.bytes("data"), buffer.int("offset"), buffer.int("size"))
    }

    /// Large files keep bytes after the flatbuffer. Offsets of 0 and 1 mean that they do not.
    fn inside_or_after(&self, inside: Bytes, offset: i64, size: i64) -> Import<Bytes> {
        if matches!(offset, 0 | 1) {
            return Ok(inside);
        }
        let after = self.file.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        let after =
            after.ok_or_else(|| format!("{size} bytes at offset {offset} lie past its end"))?;
        Ok(self.file.slice_ref(after))
    }
}
