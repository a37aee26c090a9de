//! The function for one subgraph.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Dict, Editor, Loc, Name, Op, Type, Value, Visibility, sym};

use super::operator::{self, Made};
use super::{Import, Source, item, tensor};
use crate::flatbuffer::Table;
use crate::{block_scales, stored};

struct Tensors<'a> {
    source: &'a Source<'a>,
    tables: &'a [Table],
    values: Vec<Option<Value>>,
    no_value: Option<Value>,
}

pub fn import<'a>(
    ed: &mut Editor,
    source: &'a Source<'a>,
    subgraph: &'a Table,
    name: Name,
    made: &mut Vec<Made<'a>>,
) -> Import<Function> {
    let tables = subgraph.tables("tensors");
    let mut tensors = Tensors { source, tables, values: vec![None; tables.len()], no_value: None };
    let (inputs, outputs) = (subgraph.ints("inputs"), subgraph.ints("outputs"));

    let function = Function::create(ed, Loc::UNKNOWN, name, &tensors.types(inputs)?, &[]);
    for (argument, &index) in function.arguments().zip(inputs) {
        ed.set_argument_loc(argument, tensor::loc_of(tensors.table(index)?));
        let fields = tensors.bind(index, argument)?;
        if !fields.is_empty() {
            function.set_arg_attr(ed, argument.index(), stored::tensors(), fields.as_attr());
        }
    }
    ed.at_end(function.body());
    for table in subgraph.tables("operators") {
        made.push(tensors.operator(ed, table)?);
    }
    let returned = tensors.values(ed, outputs)?;
    func::Return.at(Loc::UNKNOWN).operands(returned).create(ed);
    function.sync_signature(ed);

    let ends =
        [(sym!("inputs"), tensors.names(inputs)?), (sym!("outputs"), tensors.names(outputs)?)];
    ed.set_attr(*function, sym!("tf.entry_function"), Dict::new(ends).as_attr());
    if subgraph.text("name") != name.as_str() {
        ed.set_attr(*function, sym!("tfl.subgraph_name"), Attr::string(subgraph.text("name")));
    }
    if subgraph.get("debug_metadata_index").is_some() {
        ed.set_attr(*function, stored::debug_index(), subgraph.int("debug_metadata_index"));
    }
    if name != source.functions[0] {
        ed.set_visibility(*function, Visibility::Private);
    }
    Ok(function)
}

impl<'a> Tensors<'a> {
    fn table(&self, index: i64) -> Import<&'a Table> {
        item(self.tables, index, "tensor")
    }

    fn types(&self, indices: &[i64]) -> Import<Vec<Type>> {
        indices.iter().map(|&index| tensor::type_of(self.table(index)?)).collect()
    }

    fn names(&self, indices: &[i64]) -> Import<Attr> {
        let names = indices.iter().map(|&index| Ok(self.table(index)?.text("name")));
        Ok(Attr::string(names.collect::<Import<Vec<_>>>()?.join(",")))
    }

    /// Gives what the value does not tell of the tensor.
    fn bind(&mut self, index: i64, value: Value) -> Import<Dict> {
        let table = self.table(index)?;
        if self.values[index as usize].replace(value).is_some() {
            let name = table.text("name");
            return Err(format!("the tensor `{name}` is written after it has a value"));
        }
        block_scales::store(table, tensor::unexplained(table, value), |index| {
            let table = self.table(index)?;
            Ok((table.clone(), self.source.buffer(table.int("buffer"))?))
        })
    }

    fn bind_results(&mut self, ed: &mut Editor, op: Op, indices: &[i64]) -> Import<()> {
        let fields =
            indices.iter().zip(op.results()).map(|(&index, value)| self.bind(index, value));
        let fields: Vec<Dict> = fields.collect::<Import<_>>()?;
        if fields.iter().any(|fields| !fields.is_empty()) {
            ed.set_attr(op, stored::tensors(), Attr::array(fields.into_iter().map(Dict::as_attr)));
        }
        Ok(())
    }

    fn values(&mut self, ed: &mut Editor, indices: &[i64]) -> Import<Vec<Value>> {
        indices.iter().map(|&index| self.value(ed, index)).collect()
    }

    fn value(&mut self, ed: &mut Editor, index: i64) -> Import<Value> {
        if index == -1 {
            return Ok(*self.no_value.get_or_insert_with(|| tfl::no_value(ed, Loc::UNKNOWN)));
        }
        if let Some(value) = *item(&self.values, index, "tensor")? {
            return Ok(value);
        }
        let value = tensor::constant(ed, self.source, self.table(index)?)?;
        self.bind_results(ed, value.def().expect("a constant is an op"), &[index])?;
        Ok(value)
    }

    fn operator(&mut self, ed: &mut Editor, table: &'a Table) -> Import<Made<'a>> {
        let outputs = table.ints("outputs");
        let locs = outputs.iter().map(|&index| self.table(index).map(tensor::loc_of));
        let loc = Loc::fused(locs.collect::<Import<Vec<_>>>()?);
        let operands = self.values(ed, table.ints("inputs"))?;
        let made = operator::create(ed, self.source, table, loc, operands, self.types(outputs)?)?;
        self.bind_results(ed, made.op, outputs)?;

        let whole =
            |&index: &i64| Ok(stored::table_attr(&self.table(index)?.clone().with("buffer", 0i64)));
        let intermediates: Vec<Attr> =
            table.ints("intermediates").iter().map(whole).collect::<Import<_>>()?;
        if !intermediates.is_empty() {
            ed.set_attr(made.op, stored::intermediates(), Attr::array(intermediates));
        }
        Ok(made)
    }
}
