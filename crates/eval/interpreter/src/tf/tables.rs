//! Lookup tables, and the vocabulary files that fill them.

use std::rc::Rc;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DType, Op, Tensor, sym};

use crate::datum::{Data, Datum};
use crate::fault::check;
use crate::machine::Machine;
use crate::math::{Math, strings};
use crate::shared::table::Table;
use crate::state::{Resource, ResourceName};
use crate::{Fault, Result, storage_of};

const WHOLE_LINE: i64 = -2;
const LINE_NUMBER: i64 = -1;

pub fn execute(machine: &mut Machine<'_>, op: Op, x: &mut Data) -> Result<Option<Data>> {
    let state = &mut *machine.state;
    let dtype = |name| op.type_attr(name).and_then(storage_of).ok_or("the table has no type");
    match op.kind() {
        tf::HashTableV2
        | tf::HashTable
        | tf::MutableHashTableV2
        | tf::MutableHashTableOfTensorsV2 => {
            let table = Table::new([dtype(sym!("key_dtype"))?, dtype(sym!("value_dtype"))?]);
            let handle = state.handle(ResourceName::of(op), || Resource::Table(Rc::new(table)));
            return Ok(Some(vec![handle]));
        }
        tf::LookupTableFindV2 | tf::LookupTableFind => {
            let found = state.table(&x[0])?.find(x[1].tensor()?, x[2].tensor()?)?;
            return Ok(Some(vec![found.into()]));
        }
        tf::LookupTableSizeV2 | tf::LookupTableSize => {
            return Ok(Some(vec![Tensor::scalar(state.table(&x[0])?.size() as i64).into()]));
        }
        tf::LookupTableImportV2 | tf::InitializeTableV2 | tf::InitializeTable => {
            let table = state.table_mut(&x[0])?;
            *table = Table::new(table.dtypes);
            table.insert(x[1].tensor()?, x[2].tensor()?)?;
        }
        tf::LookupTableInsertV2 => {
            state.table_mut(&x[0])?.insert(x[1].tensor()?, x[2].tensor()?)?
        }
        tf::LookupTableRemoveV2 => state.table_mut(&x[0])?.remove(x[1].tensor()?),
        tf::InitializeTableFromTextFileV2 | tf::InitializeTableFromTextFile => {
            fill_from_file(machine, op, x)?;
        }
        _ => return Ok(None),
    }
    Ok(Some(Vec::new()))
}

fn fill_from_file(machine: &mut Machine<'_>, op: Op, x: &[Datum]) -> Result<()> {
    let path = x[1].tensor()?.elements().next().ok_or("the vocabulary has no file name")?;
    let path = String::from_utf8_lossy(path);
    let text = (machine.assets)(&path).map_err(Fault::new)?;
    let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
    let mut lines = Vec::from_iter(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)));
    if let Some(size) = op.int_attr(sym!("vocab_size")).and_then(|n| usize::try_from(n).ok()) {
        check!(size <= lines.len(), "{size} words are needed, but {path} has {}", lines.len());
        lines.truncate(size);
    }
    let table = machine.state.table_mut(&x[0])?;
    let keys = column(op, &lines, op.int_attr(sym!("key_index")), table.dtypes[0])?;
    table.insert(&keys, &column(op, &lines, op.int_attr(sym!("value_index")), table.dtypes[1])?)
}

fn column(op: Op, lines: &[&[u8]], index: Option<i64>, dtype: DType) -> Result<Tensor> {
    let shape = [lines.len() as i64];
    let delimiter = op.str_attr(sym!("delimiter")).and_then(|text| text.bytes().next());
    let field = |line: &&[u8]| match index.unwrap_or(WHOLE_LINE) {
        WHOLE_LINE => Ok(line.to_vec()),
        index => {
            let field = line.split(|&byte| byte == delimiter.unwrap_or(b'\t')).nth(index as usize);
            field.map(<[u8]>::to_vec).ok_or(Fault::new(format!("a line has no column {index}")))
        }
    };
    if index == Some(LINE_NUMBER) {
        let first = op.int_attr(sym!("offset")).unwrap_or(0);
        let numbers = (0..shape[0]).map(|line| first.wrapping_add(line));
        return Tensor::vector(&Vec::from_iter(numbers)).cast(dtype);
    }
    let fields = strings(&shape, lines.iter().map(field).collect::<Result<Vec<_>>>()?)?;
    if dtype == DType::String { Ok(fields) } else { super::strings::to_numbers(&fields, dtype) }
}
