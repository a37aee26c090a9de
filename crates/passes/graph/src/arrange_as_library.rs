//! `mill-arrange-as-library`: leaves the functions as importing a GraphDef would. All but `@main`
//! become private, and follow it in the order in which they are first referred to.

use tfmill_dialect_standard::Function;
use tfmill_ir::{HashSet, Op, Result, Visibility, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "mill-arrange-as-library",
    "Makes all functions but @main private, and orders them by first use.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (mut order, others): (Vec<Function>, Vec<Function>) =
        Function::all_in(module).partition(|function| function.name() == sym!("main"));
    others.iter().for_each(|function| cx.set_visibility(**function, Visibility::Private));
    let mut seen: HashSet<Op> = order.iter().map(|function| **function).collect();
    let mut next = 0;
    while let Some(&user) = order.get(next) {
        for op in user.walk() {
            op.for_each_symbol_ref(&mut |symbol| {
                order.extend(
                    user.resolve(symbol)
                        .filter(|&callee| seen.insert(callee))
                        .and_then(Function::new),
                );
            });
        }
        next += 1;
    }
    order.windows(2).for_each(|pair| cx.move_after(*pair[1], *pair[0]));
    Ok(())
}
