//! Removes private symbols that nothing public refers to, directly or through other symbols.
//!
//! ```mlir
//! func.func @main() { return }
//! func.func private @unused() { return }
//! ```
//! keeps only `@main`.

use tfmill_ir::{HashSet, Op, Result, Traits, Visibility, ensure};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_any_op("symbol-dce", "Removes unused private symbols.", run);

fn run(cx: &mut PassContext<'_>, root: Op) -> Result {
    ensure!(
        root,
        root.has(Traits::SYMBOL_TABLE),
        " was scheduled to run under SymbolDCE, but does not define a symbol table"
    );
    let mut live = HashSet::from_iter([root]);
    let mut pending = vec![root];
    let mut tables = Vec::new();
    while let Some(op) = pending.pop() {
        let mut mark = |op: Op| pending.extend(live.insert(op).then_some(op));
        if op.has(Traits::SYMBOL_TABLE) {
            tables.push(op);
            let is_hidden = op.parent().is_none() || op.visibility() == Visibility::Private;
            op.body().ops().filter(|&child| !is_discardable(child, is_hidden)).for_each(&mut mark);
            if op == root {
                continue;
            }
        }
        let inner = op.ops_in_symbol_scope().filter(|_| !op.has(Traits::SYMBOL_TABLE));
        for user in std::iter::once(op).chain(inner) {
            user.for_each_symbol_ref(&mut |reference| {
                let target = op.parent().and_then(|table| table.resolve(reference));
                target
                    .into_iter()
                    .flat_map(Op::ancestors)
                    .take_while(|&op| op != root)
                    .for_each(&mut mark);
            });
        }
    }
    for table in tables {
        table.body().ops().filter(|op| !live.contains(op)).for_each(|op| cx.erase(op));
    }
    Ok(())
}

/// `is_hidden` says that nothing outside the table can name its nested symbols.
fn is_discardable(op: Op, is_hidden: bool) -> bool {
    let is_private = op.visibility() == Visibility::Private || (is_hidden && !op.is_public());
    op.has(Traits::SYMBOL) && is_private && op.is_unused()
}
