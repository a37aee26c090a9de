//! Ops with regions: reductions, windows, sorts and loops.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Attr, Editor, Name, NewOp, Op, OpKind, Point, Region, Type, Value, sym};

use super::{Hlo, element, sizes};

/// How a window moves along each axis.
pub struct Windows {
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
    pub padding: Option<Vec<[i64; 2]>>,
}

/// The scalar that `combiner` leaves any other alone with.
pub fn identity_of(combiner: OpKind, element: Type) -> Option<Attr> {
    let scalar = Type::tensor(&[], element);
    let is_highest = combiner == mhlo::Minimum;
    match combiner {
        mhlo::Add | mhlo::Or => Attr::splat(scalar, 0.0),
        mhlo::Multiply | mhlo::And => Attr::splat(scalar, 1.0),
        _ if element.is_complex() => None,
        _ => Some(tfmill_passes_lowering::build::limit(element, is_highest)),
    }
}

impl Hlo {
    /// A region that takes values of these types, and returns what `body` makes of them.
    pub fn region(&self, types: &[Type], body: impl FnOnce(&[Value]) -> Vec<Value>) -> Region {
        let region = self.edit(Editor::new_region);
        let block = self.edit(|ed| ed.add_block(region, types.iter().copied()));
        let outer = self.edit(|ed| ed.point());
        self.edit(|ed| _ = ed.at(Point::End(block)));
        self.create(self.new_op(mhlo::Return, &body(&block.arguments().to_vec())));
        self.edit(|ed| _ = ed.at(outer));
        region
    }

    pub fn on_scalars(
        &self,
        elements: &[Type],
        body: impl FnOnce(&[Value]) -> Vec<Value>,
    ) -> Region {
        self.region(&elements.iter().map(|&ty| Type::tensor(&[], ty)).collect::<Vec<_>>(), body)
    }

    pub fn combiner(&self, kind: OpKind, element: Type) -> Region {
        self.on_scalars(&[element; 2], |pair| vec![self.op(kind, pair)])
    }

    pub fn overwriter(&self, element: Type) -> Region {
        self.on_scalars(&[element; 2], |pair| vec![pair[1]])
    }

    /// A region that calls the function that an attribute of `op` names.
    pub fn calling(&self, op: Op, attr: Name) -> Option<Region> {
        let callee = Function::named_by(op, attr)?;
        Some(self.region(callee.inputs(), |arguments| {
            let call = self.new_op(func::Call, arguments).attr(sym!("callee"), callee.symbol());
            self.create(call.results(callee.outputs().iter().copied())).results().to_vec()
        }))
    }

    pub fn reduce_with(
        &self,
        inputs: &[Value],
        initial: &[Value],
        axes: &[i64],
        body: Region,
    ) -> Vec<Value> {
        let new = self.new_op(mhlo::Reduce, &[inputs, initial].concat()).region(body);
        let elements: Vec<Type> = inputs.iter().copied().map(element).collect();
        self.infer_all(new.attr(sym!("dimensions"), self.dims(axes)), &elements)
    }

    pub fn reduce(&self, kind: OpKind, x: Value, initial: Value, axes: &[i64]) -> Value {
        self.reduce_with(&[x], &[initial], axes, self.combiner(kind, element(x)))[0]
    }

    pub fn sum(&self, x: Value, axes: &[i64]) -> Value {
        self.reduce(mhlo::Add, x, self.scalar(element(x), 0.0), axes)
    }

    /// Adds the attributes that windowed ops share.
    pub fn windowed(&self, new: NewOp, windows: &Windows) -> NewOp {
        let spelled = self.is_kernel().then(|| vec![[0; 2]; windows.sizes.len()]);
        let padding = windows.padding.clone().or(spelled).map(|padding| self.pairs(&padding));
        (new.attr(sym!("window_dimensions"), self.dims(&windows.sizes)))
            .attr(sym!("window_strides"), self.dims(&windows.strides))
            .optional_attr(sym!("padding"), padding)
    }

    pub fn pairs(&self, rows: &[[i64; 2]]) -> Attr {
        Attr::dense_ints(Type::i64(), &[rows.len() as i64, 2], rows.as_flattened())
    }

    pub fn reduce_window(
        &self,
        kind: OpKind,
        x: Value,
        initial: Value,
        windows: &Windows,
    ) -> Value {
        let ones = self.is_kernel().then(|| self.dims(&vec![1; sizes(x).len()]));
        let new = (self.new_op(mhlo::ReduceWindow, &[x, initial]))
            .region(self.combiner(kind, element(x)))
            .optional_attr(sym!("base_dilations"), ones)
            .optional_attr(sym!("window_dilations"), ones);
        self.infer(self.windowed(new, windows), element(x))
    }

    /// Running totals along an axis of a known length.
    pub fn scan(&self, kind: OpKind, x: Value, initial: Value, axis: usize) -> Value {
        let (ones, length) = (vec![1; sizes(x).len()], sizes(x)[axis].max(1));
        let mut padding = vec![[0; 2]; ones.len()];
        padding[axis][0] = length - 1;
        let windows = Windows {
            sizes: super::with_item(&ones, axis, length),
            strides: ones,
            padding: Some(padding),
        };
        self.reduce_window(kind, x, initial, &windows)
    }

    pub fn sort_with(
        &self,
        inputs: &[Value],
        axis: i64,
        is_stable: bool,
        comparator: Region,
    ) -> Vec<Value> {
        let new = (self.new_op(mhlo::Sort, inputs).region(comparator))
            .attr(sym!("dimension"), axis)
            .attr(sym!("is_stable"), is_stable);
        self.infer_all(new, &inputs.iter().copied().map(element).collect::<Vec<_>>())
    }

    /// Sorts all the inputs by the first, so that each key is `direction` the next.
    pub fn sort(
        &self,
        inputs: &[Value],
        axis: i64,
        direction: &str,
        is_stable: bool,
    ) -> Vec<Value> {
        let elements: Vec<Type> = inputs.iter().flat_map(|&x| [element(x); 2]).collect();
        let order = elements[0].is_float().then_some("TOTALORDER");
        let comparator = self.on_scalars(&elements, |keys| {
            vec![self.compare_as(order, direction, keys[0], keys[1])]
        });
        self.sort_with(inputs, axis, is_stable, comparator)
    }

    /// Runs `body` on the step's number and the state, `count` times.
    pub fn repeat_steps(
        &self,
        count: i64,
        state: &[Value],
        body: impl FnOnce(Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let number = |value: i64| self.int(Type::i32(), value);
        let operands = [&[number(0)], state].concat();
        let types: Vec<Type> = operands.iter().map(|x| x.ty()).collect();
        let test = self.region(&types, |now| vec![self.compare("LT", now[0], number(count))]);
        let step = self.region(&types, |now| {
            [vec![self.op(mhlo::Add, &[now[0], number(1)])], body(now[0], &now[1..])].concat()
        });
        let new = self.new_op(mhlo::While, &operands).results(types).region(test).region(step);
        self.create(new).results().skip(1).collect()
    }
}
