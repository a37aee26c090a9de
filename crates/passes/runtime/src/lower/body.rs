//! Lowers one function, op by op, into a new block.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::{Function, func, tensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Dict, Editor, HashMap, NewOp, Op, OpKind, Result, Type, Value, ensure, sym};

use super::{Lowering, lowered_type, lowered_types};

pub struct Body<'a> {
    pub ed: &'a mut Editor,
    pub module: &'a mut Lowering,
    pub function: Function,
    /// What each original value has become. A tensor may have become a future.
    values: HashMap<Value, Value>,
    futures: Vec<Value>,
}

pub fn lower(
    ed: &mut Editor,
    module: &mut Lowering,
    function: Function,
    inputs: &[Type],
) -> Result {
    function.set_signature(ed, inputs, &lowered_types(function.outputs()));
    // What these say is about tensors, and their dialects check that.
    function.retain_signature_attrs(ed, |name, _| !name.starts_with("tf_saved_model."));
    let Some(old) = function.entry() else { return Ok(()) };
    ensure!(function, old.next().is_none(), "has several blocks, which MLRT cannot run");
    let new = ed.add_block(function.region(0), inputs.iter().copied());
    let (values, futures) = Default::default();
    let mut body = Body { ed: ed.at_end(new), module, function, values, futures };
    body.bind(old.arguments(), new.arguments());
    for op in old.ops() {
        body.ed.at_end(new);
        body.op(op)?;
    }
    ed.erase_block(old);
    Ok(())
}

impl Body<'_> {
    fn op(&mut self, op: Op) -> Result {
        ensure!(op, op.region_count() == 0, "has regions, and so no form in MLRT");
        let only = |name| op.attrs().filtered(|own, _| own == name);
        let inherent = || op.attrs().filtered(|name, _| op.info().is_inherent(name));
        match op.kind() {
            tf::If | tf::Case | tf::While => return self.control_flow(op),
            tf::PartitionedCall | tf::StatefulPartitionedCall | tf::LegacyCall => {
                let callee = op.attr(sym!("f")).map(|f| (sym!("callee"), f));
                self.rename(op, func::Call, Dict::new(callee));
            }
            tf::_TfrtSetResource => self.rename(op, tf_mlrt::SetResource, only(sym!("index"))),
            tf::_TfrtGetResource => self.rename(op, tf_mlrt::GetResource, only(sym!("indices"))),
            tf::IfrtRestoreVariableOp => self.rename(op, tf_mlrt::IfrtRestoreVariable, inherent()),
            tf_mlrt::TfIfrtLoadVariable => self.rename(op, tf_mlrt::IfrtLoadVariable, inherent()),
            tf_mlrt::TfMapFn => {
                self.rename(op, tf_mlrt::MapFn, inherent().without(sym!("operandSegmentSizes")))
            }
            tf_mlrt::TfAsyncWhile => self.rename(op, tf_mlrt::AsyncWhile, inherent()),
            tf_mlrt::TfAwait => self.rename(op, tf_mlrt::Await, Dict::empty()),
            tf_mlrt::TfPromise => self.promise(op),
            tensor::Cast => self.bind(op.results(), [self.values[&op.operand(0)]]),
            mlrt::Async => self.start(op),
            func::Return => self.finish(op),
            _ if op.dialect_name() == "tf"
                || op
                    .results()
                    .any(|value| value.constant().is_some() && value.ty().is_tensor()) =>
            {
                return self.kernel(op);
            }
            _ => {
                let is_native = op.is(func::Call)
                    || !op.operands().chain(op.results()).any(|value| value.ty().is_tensor());
                ensure!(op, is_native, "has no form in MLRT");
                self.rename(op, op.kind(), op.attrs());
            }
        }
        Ok(())
    }

    pub fn bind(
        &mut self,
        old: impl IntoIterator<Item = Value>,
        new: impl IntoIterator<Item = Value>,
    ) {
        for (old, new) in old.into_iter().zip(new) {
            self.futures.extend((new.ty() == mlrt::future()).then_some(new));
            self.values.insert(old, new);
        }
    }

    /// Creates `new` with the results of `old`.
    pub fn replace(&mut self, old: Op, new: &NewOp) {
        let new = new.create(self.ed);
        self.bind(old.results(), new.results());
    }

    /// The lowered operands. Tensors that are still futures are awaited.
    pub fn operands(&mut self, op: Op) -> Vec<Value> {
        op.operands().map(|operand| self.ready(operand)).collect()
    }

    fn ready(&mut self, old: Value) -> Value {
        let new = self.values[&old];
        if !old.ty().is_tensor() || new.ty() != mlrt::future() {
            return new;
        }
        let tensor =
            tf_mlrt::Await.at(old.loc()).operand(new).result(tf_mlrt::tensor()).value(self.ed);
        self.values.insert(old, tensor);
        tensor
    }

    fn rename(&mut self, op: Op, kind: OpKind, attrs: Dict) {
        let new = kind.at(op.loc()).operands(self.operands(op)).attrs(attrs);
        self.replace(op, &new.results(op.results().types().map(lowered_type)));
    }

    fn promise(&mut self, op: Op) {
        let [promise, value] = [0, 1].map(|index| self.values[&op.operand(index)]);
        let kind =
            if value.ty() == mlrt::future() { tf_mlrt::PromiseFuture } else { tf_mlrt::Promise };
        kind.at(op.loc()).operands([promise, value]).create(self.ed);
    }

    fn start(&mut self, op: Op) {
        let callee = Function::named_by(op, sym!("callee"));
        let Some(callee) = callee.filter(|callee| self.module.streams.remove(callee)) else {
            return self.rename(op, mlrt::Async, op.attrs());
        };
        let operands: Vec<Value> = op.operands().map(|operand| self.values[&operand]).collect();
        self.module.pending.push((callee, operands.iter().map(|value| value.ty()).collect()));
        let new = mlrt::Async.at(op.loc()).operands(operands).attrs(op.attrs());
        self.replace(op, &new.result(mlrt::async_handle()));
    }

    /// A function must not return while a kernel that it started is still running.
    fn finish(&mut self, op: Op) {
        let results = self.operands(op);
        let mut unused = std::mem::take(&mut self.futures);
        unused.retain(|future| future.is_unused() && !results.contains(future));
        if !unused.is_empty() {
            mlrt::AwaitAllControl.at(op.loc()).operands(unused).create(self.ed);
        }
        func::Return.at(op.loc()).operands(results).create(self.ed);
    }
}
