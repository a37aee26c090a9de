//! Disjoint sets of values.

use tfmill_ir::{HashMap, Value};

#[derive(Default)]
pub struct Sets {
    parents: HashMap<Value, Value>,
    sizes: HashMap<Value, usize>,
}

impl Sets {
    /// The value that stands for the set.
    pub fn find(&self, mut value: Value) -> Value {
        while let Some(&parent) = self.parents.get(&value) {
            value = parent;
        }
        value
    }

    /// Gives the value that stands for the union.
    pub fn join(&mut self, a: Value, b: Value) -> Value {
        let size = |root| self.sizes.get(&root).copied().unwrap_or(1);
        let (a, b) = (self.find(a), self.find(b));
        let (large, small) = if size(a) >= size(b) { (a, b) } else { (b, a) };
        if large != small {
            self.sizes.insert(large, size(a) + size(b));
            self.parents.insert(small, large);
        }
        large
    }
}
