//! Which resources the module may write.

use tfmill_dialect_standard::func;
use tfmill_ir::{Access, HashSet, Op, Target, Use, Value};
use tfmill_rewrite::{Analysis, PassContext};

use crate::ResourceIdentity;
use crate::handle_flow::HandleFlow;

pub struct WrittenResources {
    handles: HashSet<Value>,
    identities: HashSet<ResourceIdentity>,
}

impl Analysis for WrittenResources {
    fn compute(_: &mut PassContext<'_>, module: Op) -> Self {
        let flow = HandleFlow::new(module);
        let operands = module.walk().flat_map(Op::operand_uses);
        let written = operands.filter(|&operand| flow.is_final(operand) && may_write(operand));
        let handles = flow.sources(written.map(Use::value));
        let identities = handles.iter().filter_map(|&value| ResourceIdentity::of(value)).collect();
        Self { handles, identities }
    }
}

impl WrittenResources {
    /// Whether `handle`, or another with the same identity, reaches an op that may write to it.
    pub fn may_be_written(&self, handle: Value) -> bool {
        self.handles.contains(&handle)
            || ResourceIdentity::of(handle).is_some_and(|named| self.identities.contains(&named))
    }
}

fn may_write(operand: Use) -> bool {
    let (op, target) = (operand.user(), Target::Value(operand.value()));
    let effects = op.effects().unwrap_or_default();
    let mut own = effects.iter().filter(|effect| effect.target == target).peekable();
    let only_reads = own.peek().is_some() && own.all(|effect| effect.access == Access::Read);
    !only_reads && !op.is(func::Return)
}
