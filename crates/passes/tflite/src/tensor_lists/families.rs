//! Groups the values that stand for the same list, and finds what its elements look like.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, DYNAMIC, HashMap, Op, Type, Value, sym};
use tfmill_semantics::dims;

/// What holds for every value of one family.
#[derive(Default)]
struct Facts {
    /// Types that every item has.
    items: Vec<Type>,
    /// The types of single items.
    written: Vec<Type>,
    /// One for each op that sets the length.
    lengths: Vec<i64>,
    is_written: bool,
    is_read: bool,
    /// Stacking proves that all items have one shape.
    is_stacked: bool,
    is_joined: bool,
    /// Some op takes all items at once.
    needs_one_shape: bool,
    has_unknown_op: bool,
}

/// The tensor that stands for a list.
#[derive(Clone, Copy)]
pub struct Form {
    pub ty: Type,
    /// The type of the items, if they differ in length.
    pub ragged_item: Option<Type>,
}

/// Lists that no tensor can stand for are left out.
pub fn forms(module: Op) -> Vec<(Value, Form)> {
    let mut families = Families::default();
    module.walk().for_each(|op| families.connect(op));
    let mut facts: HashMap<Value, Facts> = HashMap::default();
    for op in module.walk() {
        for list in op.operands().chain(op.results()).filter(|&value| is_list(value)) {
            facts.entry(families.root(list)).or_default().learn(op, list);
        }
    }
    let dense = |list: Value| Some((list, facts.get(&families.root(list))?.form()?));
    all_values(module).filter(|&value| is_list(value)).filter_map(dense).collect()
}

pub fn all_values(module: Op) -> impl Iterator<Item = Value> {
    module.walk().flat_map(|op| {
        op.results().chain(Function::new(op).into_iter().flat_map(Function::arguments))
    })
}

fn is_list(value: Value) -> bool {
    types::is_variant(value.ty())
}

/// Values that are one and the same on their way through loops and conditionals.
#[derive(Default)]
pub struct Families {
    parents: HashMap<Value, Value>,
}

impl Families {
    pub fn root(&mut self, value: Value) -> Value {
        let mut root = value;
        while let Some(&parent) = self.parents.get(&root) {
            root = parent;
        }
        if root != value {
            self.parents.insert(value, root);
        }
        root
    }

    pub fn join(&mut self, left: impl Iterator<Item = Value>, right: impl Iterator<Item = Value>) {
        for (a, b) in left.zip(right) {
            let (a, b) = (self.root(a), self.root(b));
            if a != b {
                self.parents.insert(b, a);
            }
        }
    }

    pub fn connect(&mut self, op: Op) {
        let (callees, skipped) = match op.kind() {
            tf::While => (vec![op.attr(sym!("cond")), op.attr(sym!("body"))], 0),
            tf::If => (vec![op.attr(sym!("then_branch")), op.attr(sym!("else_branch"))], 1),
            tf::Case => {
                let branches =
                    op.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
                (branches.iter().copied().map(Some).collect(), 1)
            }
            _ => (Vec::new(), 0),
        };
        let updates_list = op.operands().take(1).chain(op.results()).all(is_list);
        if updates_list || matches!(op.kind(), tf::Identity | tf::IdentityN | tf::While) {
            self.join(op.operands(), op.results());
        }
        if op.is(tf::TensorListPopBack) {
            self.join(op.operands().take(1), op.results());
        }
        for callee in callees.into_iter().filter_map(|symbol| Function::new(op.resolve(symbol?)?)) {
            self.join(op.operands().skip(skipped), callee.arguments());
            if Some(*callee) != op.resolve_attr(sym!("cond")) {
                callee.returns().for_each(|end| self.join(op.results(), end.operands()));
            }
        }
    }
}

impl Facts {
    fn learn(&mut self, op: Op, list: Value) {
        self.items.extend(types::only_subtype(list.ty()));
        self.needs_one_shape |= matches!(
            op.kind(),
            tf::TensorListFromTensor | tf::TensorListScatterIntoExistingList | tf::TensorListResize
        );
        let count = |value: Value| value.constant_tensor().and_then(|count| count.single_int());
        match op.kind() {
            tf::TensorListReserve => self.lengths.push(count(op.operand(1)).unwrap_or(DYNAMIC)),
            tf::TensorListFromTensor => {
                let stacked = op.operand(0).ty();
                self.lengths.push(stacked.dim(0).unwrap_or(DYNAMIC));
                self.written.push(Type::shaped(
                    stacked.shape().and_then(|shape| shape.get(1..)),
                    stacked.element(),
                ));
            }
            tf::TensorListSetItem => {
                self.is_written = true;
                self.written.push(op.operand(2).ty());
                self.lengths
                    .extend(op.flag(sym!("resize_if_index_out_of_bounds")).then_some(DYNAMIC));
            }
            tf::TensorListPushBack => {
                self.is_written = true;
                self.written.push(op.operand(1).ty());
                self.lengths.push(DYNAMIC);
            }
            tf::TensorListScatterIntoExistingList => {
                self.is_written = true;
                let stacked = op.operand(1).ty();
                self.written.push(Type::shaped(
                    stacked.shape().and_then(|shape| shape.get(1..)),
                    stacked.element(),
                ));
                self.lengths.push(DYNAMIC);
            }
            tf::TensorListPopBack => {
                self.is_read = true;
                self.lengths.push(DYNAMIC);
            }
            // Items may differ in length, unless that is known.
            tf::TensorListConcatV2 => self.is_joined = true,
            tf::EmptyTensorList | tf::TensorListResize => self.lengths.push(DYNAMIC),
            tf::TensorListGetItem | tf::TensorListGather => self.is_read = true,
            tf::TensorListStack => self.is_stacked = true,
            tf::TensorListLength | tf::While | tf::If | tf::Case | tf::Identity | tf::IdentityN => {
            }
            _ => {
                self.has_unknown_op |=
                    !op.parent().and_then(Function::new).is_some_and(|function| {
                        function.returns().any(|end| end == op) && !function.is_public()
                    })
            }
        }
    }

    fn form(&self) -> Option<Form> {
        let either = |a: Type, b: Type| {
            Type::shaped(dims::either(a.shape(), b.shape()).as_deref(), a.element())
        };
        let written = match self.is_stacked {
            true => self.written.clone(),
            false => Vec::from_iter(self.written.iter().copied().reduce(either)),
        };
        let all = [&self.items[..], &written].concat();
        let (&first, rest) = all.split_first()?;
        let item = rest.iter().try_fold(first, |known, &next| types::merge(known, next, false))?;
        (!self.has_unknown_op && item.element().bit_width().is_some()).then_some(())?;
        let length = *self.lengths.first()?;
        let length = if self.lengths.iter().all(|&other| other == length) {
            length.max(DYNAMIC)
        } else {
            DYNAMIC
        };
        let may_differ = item.static_shape().is_none() && self.is_written && !self.is_stacked;
        match item.shape()? {
            _ if may_differ && self.is_read => None,
            [DYNAMIC, inner @ ..] if may_differ && self.is_joined => {
                let mut inner = if inner.is_empty() { vec![1] } else { inner.to_vec() };
                let last = inner.last_mut()?;
                *last = dims::add(*last, 1).ok()?;
                let ty = item.with_shape(&[&[length, DYNAMIC], &inner[..]].concat());
                (!self.needs_one_shape).then_some(Form { ty, ragged_item: Some(item) })
            }
            shape => {
                Some(Form { ty: item.with_shape(&[&[length], shape].concat()), ragged_item: None })
            }
        }
    }
}
