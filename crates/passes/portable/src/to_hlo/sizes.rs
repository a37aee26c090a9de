//! Sizes that are numbers or `i32` scalars, and arithmetic on them.

use std::cell::RefCell;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Attr, DYNAMIC, HashMap, HashSet, OpKind, Point, Type, Value, sym};

use super::builder::Hlo;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Known(i64),
    Computed(Value),
}

impl Size {
    pub fn known(self) -> Option<i64> {
        if let Self::Known(number) = self { Some(number) } else { None }
    }

    pub fn all_known(sizes: &[Self]) -> Option<Vec<i64>> {
        sizes.iter().map(|size| size.known()).collect()
    }

    pub fn as_shape(sizes: &[Self]) -> Vec<i64> {
        sizes.iter().map(|size| size.known().unwrap_or(DYNAMIC).max(DYNAMIC)).collect()
    }
}

/// The sizes of the values made so far. Equal ones show that no broadcast is needed.
#[derive(Default)]
pub struct KnownSizes {
    by_value: RefCell<HashMap<Value, Vec<Size>>>,
    /// The entries made for the op at hand, which go if its lowering is undone.
    recent: RefCell<Vec<Value>>,
    /// Values that were found to follow from shapes and constants alone.
    from_shapes: RefCell<HashSet<Value>>,
}

impl KnownSizes {
    pub fn remember(&self, value: Value, sizes: &[Size]) {
        self.by_value.borrow_mut().insert(value, sizes.to_vec());
        self.recent.borrow_mut().push(value);
    }

    pub fn share(&self, from: Value, to: Value) {
        let sizes = self.by_value.borrow().get(&from).cloned();
        sizes.into_iter().for_each(|sizes| self.remember(to, &sizes));
    }

    /// Whether a consumer that knows the shapes of the inputs can tell `size`.
    pub fn follows_from_shapes(&self, size: Size) -> bool {
        let Size::Computed(size) = size else { return true };
        let mut proved = self.from_shapes.borrow_mut();
        let (mut seen, mut pending) = (HashSet::default(), vec![size]);
        while let Some(value) = pending.pop() {
            if proved.contains(&value) || !seen.insert(value) {
                continue;
            }
            match value.def().filter(|op| op.region_count() == 0 && op.has_no_effects()) {
                Some(op) if op.is(hlo::GetDimensionSize) => {}
                Some(op) => pending.extend(op.operands()),
                None => return false,
            }
        }
        proved.extend(seen);
        true
    }

    pub fn settle(&self, is_undone: bool) {
        let recent = self.recent.take().into_iter().filter(|_| is_undone);
        recent.for_each(|value| _ = self.by_value.borrow_mut().remove(&value));
    }
}

/// Vectors of integers up to this length may hold sizes.
pub const MAX_SIZES: usize = 32;

impl Hlo<'_> {
    pub fn sizes_of(&self, x: Value) -> Vec<Size> {
        let known = self.sizes.by_value.borrow().get(&x).cloned();
        let size = |(axis, &size): (usize, &i64)| match (size, &known) {
            (DYNAMIC, Some(known)) => known[axis],
            // Next to its value, it is at hand for every later user.
            (DYNAMIC, None) => Size::Computed(self.at(Point::after_value(x), || {
                self.infer(
                    self.new_op(hlo::GetDimensionSize, &[x]).attr(sym!("dimension"), axis as i64),
                    Type::i32(),
                )
            })),
            _ => Size::Known(size),
        };
        let sizes: Vec<Size> =
            x.ty().shape().unwrap_or_default().iter().enumerate().map(size).collect();
        if known.is_none() && x.ty().static_shape().is_none() {
            self.sizes.remember(x, &sizes);
        }
        sizes
    }

    /// The elements of a short integer tensor.
    pub fn elements(&self, x: Value) -> Option<Vec<Size>> {
        if let Some(numbers) = x.constant_ints() {
            return Some(numbers.into_iter().map(Size::Known).collect());
        }
        let count = x.ty().element_count().filter(|&count| count <= MAX_SIZES)? as i64;
        match x.def() {
            _ if x.ty().rank() == Some(0) => {
                Some(vec![Size::Computed(self.convert(x, Type::i32()))])
            }
            Some(op)
                if matches!(op.kind(), hlo::Concatenate | hlo::Reshape) && is_list_of_parts(op) =>
            {
                Some(
                    op.operands()
                        .map(|part| self.elements(part))
                        .collect::<Option<Vec<_>>>()?
                        .concat(),
                )
            }
            _ => {
                let flat = self.reshape(self.convert(x, Type::i32()), &[Size::Known(count)]);
                let element = |index| {
                    self.reshape(self.static_slice(flat, &[index], &[index + 1], &[1]), &[])
                };
                Some((0..count).map(element).map(Size::Computed).collect())
            }
        }
    }

    pub fn value_of(&self, size: Size) -> Value {
        match size {
            Size::Known(number) => self.scalar(Type::i32(), number as f64),
            Size::Computed(value) => value,
        }
    }

    pub fn vector(&self, sizes: &[Size]) -> Value {
        let constant = |numbers: &[i64]| {
            self.constant(Attr::dense_ints(Type::i32(), &[numbers.len() as i64], numbers))
        };
        let part = |&size: &Size| match size {
            Size::Known(number) => constant(&[number]),
            Size::Computed(value) => self.reshape(value, &[Size::Known(1)]),
        };
        match Size::all_known(sizes) {
            Some(numbers) => constant(&numbers),
            None => self.concatenate(&sizes.iter().map(part).collect::<Vec<_>>(), 0),
        }
    }

    fn arithmetic(
        &self,
        kind: OpKind,
        a: Size,
        b: Size,
        fold: fn(i64, i64) -> Option<i64>,
    ) -> Size {
        match a.known().zip(b.known()).and_then(|(a, b)| fold(a, b)) {
            Some(number) => Size::Known(number),
            None => Size::Computed(self.op(kind, &[self.value_of(a), self.value_of(b)])),
        }
    }

    pub fn plus(&self, a: Size, b: Size) -> Size {
        if b == Size::Known(0) { a } else { self.arithmetic(hlo::Add, a, b, i64::checked_add) }
    }

    pub fn minus(&self, a: Size, b: Size) -> Size {
        if b == Size::Known(0) { a } else { self.arithmetic(hlo::Subtract, a, b, i64::checked_sub) }
    }

    pub fn over(&self, a: Size, b: Size) -> Size {
        if b == Size::Known(1) { a } else { self.arithmetic(hlo::Divide, a, b, i64::checked_div) }
    }

    pub fn larger(&self, a: Size, b: Size) -> Size {
        self.arithmetic(hlo::Maximum, a, b, |a, b| Some(a.max(b)))
    }

    pub fn product(&self, sizes: &[Size]) -> Size {
        let factors = sizes.iter().copied().filter(|&size| size != Size::Known(1));
        factors
            .reduce(|all, size| self.arithmetic(hlo::Multiply, all, size, i64::checked_mul))
            .unwrap_or(Size::Known(1))
    }

    /// `size`, but `instead` where it equals `special`.
    pub fn unless_it_is(&self, size: Size, special: i64, instead: impl FnOnce() -> Size) -> Size {
        match size {
            Size::Known(number) if number == special => instead(),
            Size::Known(_) => size,
            Size::Computed(value)
                if value.def_of(hlo::GetDimensionSize).is_some() && special < 0 =>
            {
                size
            }
            Size::Computed(value) => {
                let is_special = self.compare("EQ", value, self.value_of(Size::Known(special)));
                Size::Computed(self.op(hlo::Select, &[is_special, self.value_of(instead()), value]))
            }
        }
    }

    pub fn broadcast_sizes(&self, shapes: &[Vec<Size>]) -> Vec<Size> {
        let rank = shapes.iter().map(Vec::len).max().unwrap_or(0);
        let both = |a: Size, b: Size| match b {
            Size::Known(1) => a,
            Size::Known(_) => b,
            _ if a == b => a,
            _ => self.unless_it_is(a, 1, || b),
        };
        let size = |axis: usize| {
            let own = |shape: &Vec<Size>| Some(shape[(axis + shape.len()).checked_sub(rank)?]);
            shapes.iter().filter_map(own).fold(Size::Known(1), both)
        };
        (0..rank).map(size).collect()
    }
}

/// Whether the elements of the result are those of the operands in turn, and are cheap to find.
fn is_list_of_parts(op: tfmill_ir::Op) -> bool {
    let is_leaf = |part: Value| part.ty().rank() == Some(0) || part.constant().is_some();
    let is_near = |part: Value| {
        is_leaf(part) || part.def_of(hlo::Reshape).is_some_and(|inner| is_leaf(inner.operand(0)))
    };
    op.int_attr(sym!("dimension")).unwrap_or(0) == 0 && op.operands().all(is_near)
}
