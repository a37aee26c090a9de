//! `tf-resource-op-lifting`: moves the reads of variables to before each cluster and the writes to
//! after it, through any control flow and calls, so that the cluster computes on values alone.
//!
//! ```mlir
//! "tf_device.cluster"() ({
//!   %old = "tf.ReadVariableOp"(%v)
//!   %new = "tf.Neg"(%old)
//!   "tf.AssignVariableOp"(%v, %new)
//!   tf_device.return
//! })
//! ```
//! becomes
//! ```mlir
//! %old = "tf.ReadVariableOp"(%v)
//! %last = "tf_device.cluster"() ({
//!   %new = "tf.Neg"(%old)
//!   tf_device.return %new
//! })
//! "tf.AssignVariableOp"(%v, %last)
//! ```
//!
//! It works from the inside out. Lifting from an op leaves reads and writes in the block around
//! it, where writes are forwarded to later reads; what remains is lifted from that block in turn.
//! A variable that meets any other kind of op stays where it is.

mod blocks;
mod functions;
mod plan;
mod regions;
mod usage;

use tfmill_analysis::ResourceIdentity;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{device, tf, types};
use tfmill_ir::{Attr, Block, Editor, HashMap, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};
pub use usage::Usage;

pub const PASS: Pass = Pass::on_module(
    "tf-resource-op-lifting",
    "Moves reads and writes of variables out of clusters.",
    run,
);

pub const FOR_MAIN: Pass = Pass::on_module(
    "tf-resource-op-lifting-for-main-function",
    "Moves reads and writes of variables out of the control flow of @main.",
    run_for_main,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut lifter = Lifter::new(cx, module);
    let mut clusters = module.walk_post_order().filter(|op| op.is(device::Cluster));
    clusters.try_for_each(|cluster| lifter.lift_from_cluster(cluster))
}

fn run_for_main(cx: &mut PassContext<'_>, module: Op) -> Result {
    let main = module.lookup_symbol(sym!("main")).and_then(Function::new);
    main.map_or(Ok(()), |main| Lifter::new(cx, module).lift_to_top_of(main))
}

pub struct Lifter<'a> {
    pub ed: &'a mut Editor,
    callees: functions::Callees,
}

impl<'a> Lifter<'a> {
    pub fn new(ed: &'a mut Editor, module: Op) -> Self {
        Self { ed, callees: functions::Callees::new(module) }
    }

    /// Leaves the reads and writes of `function` directly in its body.
    pub fn lift_to_top_of(&mut self, function: Function) -> Result {
        function.region(0).only_block().map_or(Ok(()), |body| self.lift_within(body))
    }

    fn lift_from_cluster(&mut self, cluster: Op) -> Result {
        self.unify_handles(cluster);
        self.lift_from_regions(cluster)
    }

    /// Makes `cluster` use one handle for each variable that it captures.
    fn unify_handles(&mut self, cluster: Op) {
        let mut first: HashMap<ResourceIdentity, Value> = HashMap::default();
        for handle in cluster.region(0).captures() {
            if let Some(identity) = ResourceIdentity::of(handle) {
                first.entry(identity).or_insert(handle);
            }
        }
        for operand in cluster.walk().flat_map(Op::operand_uses) {
            let same = ResourceIdentity::of(operand.value()).and_then(|named| first.get(&named));
            if let Some(&handle) = same.filter(|&&handle| handle != operand.value()) {
                self.ed.set_use(operand, handle);
            }
        }
    }

    /// Prepares a block that is to be lifted from. Its variables will be read before it runs, so
    /// it may take them to be initialized.
    fn prepare(&mut self, block: Block) -> Result {
        for op in block.ops().filter(|op| op.is(tf::VarIsInitializedOp)).collect::<Vec<_>>() {
            let yes = Attr::dense_ints(Type::i1(), &[], &[1]);
            let yes = tf::constant(self.ed.before(op), op.loc(), yes);
            self.ed.replace_op(op, [yes]);
        }
        self.lift_within(block)
    }

    fn lift_within(&mut self, block: Block) -> Result {
        for op in block.ops().collect::<Vec<_>>() {
            match op.kind() {
                tf::Identity | tf::IdentityN => self.bypass(op),
                tf::Cast if types::is_resource(op.ty()) => self.bypass(op),
                tf::If | tf::Case | tf::While => self.lift_from_functions(op)?,
                tf::PartitionedCall | tf::StatefulPartitionedCall => {
                    self.lift_from_functions(op)?
                }
                tf::IfRegion | tf::CaseRegion | tf::WhileRegion => self.lift_from_regions(op)?,
                device::Cluster => self.lift_from_cluster(op)?,
                _ => {}
            }
        }
        blocks::forward_writes(self.ed, block);
        blocks::erase_unread_locals(self.ed, block);
        Ok(())
    }

    fn bypass(&mut self, op: Op) {
        for (result, operand) in op.results().zip(op.operands()) {
            usage::replace_value(self.ed, op, result, operand);
        }
        self.ed.erase(op);
    }
}
