//! Asks for each dynamic size once, and drops reshapes that change nothing.
//!
//! ```text
//! %y = tf.Relu(%x)                     %y = tf.Relu(%x)
//! %n = tf.Shape(%y)[0]             =>  %n = tf.Shape(%x)[0]
//! %z = tf.Reshape(%y, [%n, -1])        %z = %y                 if %x has two axes
//! ```
//!
//! The arithmetic that was repeated for each layer is then equal, and `-cse` merges it.

mod facts;
mod symbols;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, HashMap, Op, Type, Value};
use tfmill_rewrite::Pass;

use self::facts::{Facts, Sizes};
use crate::build::Build;

pub const PASS: Pass =
    Pass::on_functions("mill-share-sizes", "Computes each dynamic size once.", |cx, function| {
        let body = Function::new(function).and_then(|function| function.region(0).only_block());
        let mut sharing = Sharing::default();
        body.into_iter().flat_map(|body| body.ops()).for_each(|op| _ = sharing.visit(cx, op));
        Ok(())
    });

#[derive(Default)]
struct Sharing {
    facts: Facts,
    /// The first value to hold these numbers.
    holders: HashMap<(Type, Sizes), Value>,
}

impl Sharing {
    /// What is replaced stays for now, since a symbol may have it as its origin.
    fn visit(&mut self, ed: &mut Editor, op: Op) -> Option<()> {
        self.facts.learn(op);
        let result = op.results().next().filter(|_| op.result_count() == 1)?;
        let equal = match op.is(tf::Reshape) && self.changes_nothing(op) {
            true => op.operand(0),
            false => self.holder(ed, op)?,
        };
        if equal != result {
            ed.replace_all_uses(result, equal);
        }
        Some(())
    }

    fn changes_nothing(&mut self, reshape: Op) -> bool {
        let [before, after] = [reshape.operand(0), reshape.result(0)].map(|x| self.facts.shape(x));
        before.is_some() && before == after && reshape.operand(0).ty() == reshape.ty()
    }

    fn holder(&mut self, ed: &mut Editor, op: Op) -> Option<Value> {
        let result = Some(op.result(0)).filter(|result| result.constant().is_none())?;
        let elements = self.facts.elements(result).filter(|all| all.iter().all(Option::is_some))?;
        let key = (op.ty(), elements);
        if let Some(&holder) = self.holders.get(&key) {
            return Some(holder);
        }
        let origin = match &key.1[..] {
            [Some(size)] if op.ty() == Type::tensor(&[], Type::i32()) => {
                size.as_symbol().map(|symbol| self.facts.symbols.origin(symbol))
            }
            _ => None,
        };
        let holder = origin.map_or(result, |(x, axis)| Build::before(ed, op).size(x, axis));
        if let Some(gather) = holder.def().filter(|_| holder != result) {
            gather.operand(0).def().into_iter().chain([gather]).for_each(|op| self.facts.learn(op));
        }
        Some(*self.holders.entry(key).or_insert(holder))
    }
}
