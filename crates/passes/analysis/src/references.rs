//! Following references from ops to functions.

use tfmill_dialect_standard::Function;
use tfmill_ir::{HashSet, Op, SmallVec};

/// Every function that the attributes of `op` name.
pub fn referenced(op: Op) -> SmallVec<[Function; 2]> {
    let mut functions = SmallVec::new();
    op.for_each_symbol_ref(&mut |symbol| {
        functions.extend(op.resolve(symbol).and_then(Function::new));
    });
    functions
}

/// `roots` and all that they refer to, however indirectly, in the order found.
pub fn reachable(roots: impl IntoIterator<Item = Function>) -> Vec<Function> {
    let mut seen = HashSet::default();
    let mut found: Vec<Function> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
    let mut next = 0;
    while let Some(&function) = found.get(next) {
        found.extend(function.walk().flat_map(referenced).filter(|&callee| seen.insert(callee)));
        next += 1;
    }
    found
}
