//! The launch on the host of one core, and its end of each transfer.

use tfmill_ir::NewOp;

use crate::prelude::*;
use crate::support::ops::program_key_type;

pub struct Host {
    pub launch: Op,
    core: usize,
    program: Value,
    /// In a replicate, the core's number on its host differs between replicas.
    ordinal: Option<Value>,
    device_type: Option<Attr>,
}

impl Host {
    pub fn new(ed: &mut Editor, cluster: Op, core: usize, device: &str) -> Self {
        let loc = cluster.loc();
        let launch =
            enclose(ed.before(cluster), device::Launch.at(loc).attr(attrs::device(), device), &[]);
        let program = tf::_XlaCompileMlirPlaceholderProgramKey
            .at(loc)
            .result(program_key_type())
            .value(ed.at_start(launch.body()));
        let ordinal = tf::_TPUDeviceOrdinalPlaceholder
            .at(loc)
            .attr(sym!("logical_core"), core as i64)
            .result(Type::tensor(&[], Type::i64()));
        let ordinal = cluster.enclosing(device::Replicate).map(|_| ordinal.value(ed));
        Self {
            launch,
            core,
            program,
            ordinal,
            device_type: cluster.attr(attrs::compile_device_type()),
        }
    }

    pub fn receive(
        &self,
        ed: &mut Editor,
        loc: Loc,
        key: &str,
        types: impl IntoIterator<Item = Type>,
    ) -> Op {
        let kind = if self.ordinal.is_some() { tf::_XlaRecvAtHostV2 } else { tf::_XlaRecvAtHost };
        self.addressed(kind.at(loc).results(types), key).create(ed)
    }

    pub fn send(
        &self,
        ed: &mut Editor,
        loc: Loc,
        key: &str,
        values: impl IntoIterator<Item = Value>,
    ) {
        let kind =
            if self.ordinal.is_some() { tf::_XlaSendFromHostV2 } else { tf::_XlaSendFromHost };
        self.addressed(kind.at(loc).operands(values), key).create(ed);
    }

    fn addressed(&self, op: NewOp, key: &str) -> NewOp {
        op.operand(self.program)
            .operands(self.ordinal)
            .attr(sym!("key"), key)
            .optional_attr(
                sym!("device_ordinal"),
                self.ordinal.is_none().then(|| (self.core as i64).into()),
            )
            .optional_attr(sym!("device_type"), self.device_type)
            .attr(sym!("_xla_has_host_transfer"), true)
    }

    /// Gives the launch, without placeholders that nothing came to use.
    pub fn finish(self, ed: &mut Editor) -> Op {
        let unused =
            self.ordinal.into_iter().chain([self.program]).filter(|value| value.is_unused());
        unused.filter_map(Value::def).for_each(|op| ed.erase(op));
        self.launch
    }
}
