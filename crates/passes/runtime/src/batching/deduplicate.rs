//! Makes the batch ops that share a queue call one function, since the queue runs only one.
//!
//! Of `{f = @a, shared_name = "q"}` and `{f = @b, shared_name = "q"}`, the second gets `f = @a` and
//! `@b` is erased. It is an error if the two differ.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashMap, Mapping, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tfrt-deduplicate-functions-invoked-by-batch-function",
    "Makes batch ops with one shared name call one function.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (mut by_queue, mut copies) = (HashMap::default(), Vec::new());
    for batch in module.walk().filter(|op| op.is(tf::BatchFunction)) {
        let queue = [sym!("container"), sym!("shared_name")].map(|name| batch.str_attr(name));
        let is_shared = queue[1].is_some_and(|name| !name.is_empty());
        let Some(own) = Function::named_by(batch, sym!("f")).filter(|_| is_shared) else {
            continue;
        };
        let kept = *by_queue.entry(queue).or_insert(own);
        if kept == own {
            continue;
        }
        if !are_equal(kept, own) {
            let message = "func_ops for BatchFunctionOp with the same shared name are different";
            return Err(own.bare_error(message).with_note(kept.loc(), "the other function"));
        }
        cx.set_attr(batch, sym!("f"), kept.symbol());
        copies.push(own);
    }
    let users = module.symbol_users();
    for copy in copies {
        if !copy.is_erased() && !copy.is_public() && !users.contains_key(&copy.name()) {
            cx.erase(*copy);
        }
    }
    Ok(())
}

/// Whether they differ in nothing but their names.
fn are_equal(a: Function, b: Function) -> bool {
    let names = [sym!("sym_name"), sym!("sym_visibility"), sym!("tf._original_func_name")];
    let attrs = |op: Op| op.attrs().filtered(|name, _| !names.contains(&name));
    let blocks = |op: Op| op.regions().flat_map(|region| region.blocks());
    let defined = |op: Op| op.results().chain(blocks(op).flat_map(|block| block.arguments()));
    let sizes = |op: Op| blocks(op).map(|block| block.ops().count());
    let mut twins = Mapping::new();
    a.walk().zip(b.walk()).all(|(x, y)| {
        twins.insert_all(defined(x), defined(y));
        x.kind() == y.kind()
            && attrs(x) == attrs(y)
            && sizes(x).eq(sizes(y))
            && x.operands().map(|value| twins.lookup(value)).eq(y.operands())
            && defined(x).map(|value| value.ty()).eq(defined(y).map(|value| value.ty()))
    })
}
