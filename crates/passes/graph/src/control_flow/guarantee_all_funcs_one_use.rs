//! Copies functions until each is referred to once, so that later passes may specialise them.
//!
//! Two calls of `@f` become a call of `@f` and a call of a private `@f_0`.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, HashMap, HashSet, Name, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-guarantee-all-funcs-one-use",
    "Copies functions so that each has one user.",
    run,
);

/// A call graph can unfold into exponentially many functions.
const MOST_COPIES: usize = 100_000;

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut users = module.symbol_users();
    let mut copies = 0;
    for function in callers_first(module, &users)? {
        for user in users.remove(&function.name()).unwrap_or_default().into_iter().skip(1) {
            let name = loop {
                let name = format!("{}_{copies}", function.name());
                copies += 1;
                if module.lookup_symbol(Name::new(&name)).is_none() {
                    break name;
                }
            };
            if copies > MOST_COPIES {
                return Err(module.bare_error(format_args!(
                    "giving each function one use takes over {MOST_COPIES} copies"
                )));
            }
            let copy = function.duplicate(cx, &name);
            for op in copy.walk() {
                op.for_each_symbol_ref(&mut |reference| {
                    reference
                        .as_symbol()
                        .into_iter()
                        .for_each(|name| users.entry(name).or_default().push(op))
                });
            }
            // An op that names the function twice is listed twice; each turn redirects one.
            let mut wanted = Some(function.symbol());
            let redirect =
                &mut |attr: Attr| wanted.take_if(|wanted| *wanted == attr).map(|_| copy.symbol());
            cx.set_attrs(
                user,
                user.attrs().as_attr().replace_nested(redirect).as_dict().unwrap_or_default(),
            );
        }
    }
    Ok(())
}

/// Each function after all that refer to it.
fn callers_first(module: Op, users: &HashMap<Name, Vec<Op>>) -> Result<Vec<Function>> {
    let (mut waiting, mut callees) =
        (HashMap::default(), HashMap::<Function, Vec<Function>>::default());
    for function in Function::all_in(module) {
        let callers = users
            .get(&function.name())
            .into_iter()
            .flatten()
            .filter_map(|&user| Function::around(user));
        waiting.insert(
            function,
            callers.map(|caller| callees.entry(caller).or_default().push(function)).count(),
        );
    }
    let mut order: Vec<Function> =
        Function::all_in(module).filter(|function| waiting[function] == 0).collect();
    let mut next = 0;
    while let Some(function) = order.get(next) {
        for callee in callees.remove(function).unwrap_or_default() {
            let count = waiting.entry(callee).or_default();
            *count -= 1;
            order.extend((*count == 0).then_some(callee));
        }
        next += 1;
    }
    let placed: HashSet<Function> = order.iter().copied().collect();
    match Function::all_in(module).find(|function| !placed.contains(function)) {
        Some(_) => Err(module.bare_error(
            "a recursive call graph cannot be transformed to one use for all functions",
        )),
        None => Ok(order),
    }
}
