//! Gives anonymous iterators names, so that they can be looked up like variables.
//!
//! `"tf.AnonymousIteratorV3"()` becomes `"tf.Iterator"() {shared_name = "_iterator1"}`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, HashSet, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_module("tf-name-anonymous-iterators", "Gives iterators names.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let taken: HashSet<Attr> =
        module.walk().filter_map(|op| op.attr(sym!("shared_name"))).collect();
    let names = (1..).map(|number| Attr::string(format!("_iterator{number}")));
    let is_anonymous = |op: &Op| {
        // A named iterator has no deleter to offer.
        matches!(
            op.kind(),
            tf::AnonymousIterator | tf::AnonymousIteratorV2 | tf::AnonymousIteratorV3
        ) && op.results().skip(1).all(|deleter| deleter.is_unused())
    };
    for (op, name) in module
        .walk_post_order()
        .filter(is_anonymous)
        .zip(names.filter(|name| !taken.contains(name)))
    {
        let named = tf::Iterator.at(op.loc()).attrs(op.attrs()).result(op.result(0).ty());
        let named =
            named.attr(sym!("container"), "").attr(sym!("shared_name"), name).value(cx.before(op));
        cx.replace_all_uses(op.result(0), named);
        cx.erase(op);
    }
    Ok(())
}
