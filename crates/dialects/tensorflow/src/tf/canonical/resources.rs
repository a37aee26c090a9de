//! Variables, tables and lists.

use tfmill_ir::{Editor, Op, OpKind, Rule, Type, Use, rule, sym};

use super::{finish, fusion, scalar_i32, successor, with_attrs_of};
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(tf::InitializeTableFromTextFile, |ed, op| {
        table_by_handle(ed, op, tf::InitializeTableFromTextFileV2)
    })
    .benefit(2),
    rule(tf::LookupTableFind, |ed, op| table_by_handle(ed, op, tf::LookupTableFindV2)).benefit(2),
    rule(tf::LookupTableSize, |ed, op| table_by_handle(ed, op, tf::LookupTableSizeV2)).benefit(2),
    rule(tf::ReadVariableOp, read_through_cast).benefit(2),
    rule(tf::TensorListGetItem, item_of_tensor),
    rule(tf::VarIsInitializedOp, |ed, op| op.is_unused().then(|| ed.erase(op))),
];

/// A use of a `HashTable` becomes a use of a `HashTableV2` of its own. Only a shared name makes
/// those all one table.
fn table_by_handle(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let table = op.operand(0).def_of(tf::HashTable)?;
    table.str_attr(sym!("shared_name")).filter(|name| !name.is_empty())?;
    let ty = Type::tensor(&[], types::resource(&[]));
    let handle = with_attrs_of(fusion(tf::HashTableV2, op, table), table).result(ty).value(ed);
    let new = with_attrs_of(fusion(kind, op, table), op).operand(handle);
    finish(ed, op, new.operands(op.operands().slice(1..)))
}

/// The op that makes operand 0, if it is of `kind` and only ops like `op` use it. The caller
/// rewrites them all, so that each need not look at the others again.
fn private_source(op: Op, kind: OpKind) -> Option<Op> {
    let is_alike = |use_: Use| use_.user().is(op.kind()) && use_.index() == 0;
    op.operand(0).def_of(kind).filter(|_| op.operand(0).uses().all(is_alike))
}

/// `read(cast(handle))  =>  read(handle)`
fn read_through_cast(ed: &mut Editor, op: Op) -> Option<()> {
    let cast =
        private_source(op, tf::Cast).filter(|cast| types::is_resource(cast.operand(0).ty()))?;
    for read in cast.users().collect::<Vec<_>>() {
        fusion(tf::ReadVariableOp, read, cast).operands(cast.operands()).replace(ed, read);
    }
    Some(())
}

/// `list_from_tensor(x)[i]  =>  gather(x, i)`
fn item_of_tensor(ed: &mut Editor, op: Op) -> Option<()> {
    let list = private_source(op, tf::TensorListFromTensor)?;
    for read in list.users().collect::<Vec<_>>() {
        let axis = scalar_i32(ed.before(read), read.loc(), 0);
        let gather = successor(tf::GatherV2, read).attr(sym!("batch_dims"), 0i64);
        gather.operands([list.operand(0), read.operand(1), axis]).replace(ed, read);
    }
    Some(())
}
