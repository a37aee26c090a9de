//! Makes `stablehlo` ops, in their static form where sizes are known and their dynamic one otherwise.

use std::cell::{Cell, RefCell};

use tfmill_dialect_hlo::{Family, attrs, infer, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf::shapes::meet;
use tfmill_ir::{Attr, Editor, Loc, NewOp, Op, OpKind, Point, Region, Type, Value, sym};

use super::sizes::{KnownSizes, Size};

pub struct Hlo<'a> {
    ed: RefCell<&'a mut Editor>,
    pub(super) sizes: &'a KnownSizes,
    loc: Loc,
    /// Whether some new op has operands that do not fit, or a shape that depends on data.
    has_failed: Cell<bool>,
}

pub fn dims(values: &[i64]) -> Attr {
    Family::Stable.dims(values)
}

impl<'a> Hlo<'a> {
    pub fn before(ed: &'a mut Editor, sizes: &'a KnownSizes, op: Op) -> Self {
        Self { ed: RefCell::new(ed.before(op)), sizes, loc: op.loc(), has_failed: Cell::new(false) }
    }

    pub fn edit<R>(&self, work: impl FnOnce(&mut Editor) -> R) -> R {
        work(&mut self.ed.borrow_mut())
    }

    pub fn at<R>(&self, point: Point, work: impl FnOnce() -> R) -> R {
        let outer = self.edit(|ed| ed.point());
        self.edit(|ed| _ = ed.at(point));
        let made = work();
        self.edit(|ed| _ = ed.at(outer));
        made
    }

    /// What the old results knew of their shapes is kept. Unused ones need no value.
    pub fn replace(&self, old: Op, values: &[Value]) -> Option<()> {
        (!self.has_failed.get() && old.results().skip(values.len()).all(Value::is_unused))
            .then_some(())?;
        for (result, &value) in old.results().zip(values) {
            let value = self.retyped(value, meet(value.ty(), result.ty()));
            self.edit(|ed| ed.replace_all_uses(result, value));
        }
        self.edit(|ed| ed.erase(old));
        Some(())
    }

    pub fn new_op(&self, kind: OpKind, operands: &[Value]) -> NewOp {
        kind.at(self.loc).operands(operands.iter().copied())
    }

    pub fn create(&self, new: NewOp) -> Op {
        let op = self.edit(|ed| new.create(ed));
        self.has_failed.set(self.has_failed.get() || infer::result_shape(op).is_err());
        op
    }

    pub fn typed(&self, new: NewOp, ty: Type) -> Value {
        self.create(new.result(ty)).result(0)
    }

    /// An op whose shape follows from its operands.
    pub fn infer_all(&self, new: NewOp, elements: &[Type]) -> Vec<Value> {
        let op = self.create(new.results(elements.iter().map(|&element| Type::unranked(element))));
        let shape = infer::result_shape(op).ok().flatten().unwrap_or_default();
        op.results()
            .for_each(|result| self.edit(|ed| ed.set_type(result, result.ty().with_shape(&shape))));
        op.results().to_vec()
    }

    pub fn infer(&self, new: NewOp, element: Type) -> Value {
        self.infer_all(new, &[element])[0]
    }

    /// An op whose result has these sizes.
    pub fn sized(&self, new: NewOp, sizes: &[Size], element: Type) -> Value {
        let value = self.typed(new, Type::tensor(&Size::as_shape(sizes), element));
        self.sizes.remember(value, sizes);
        if !sizes.iter().all(|&size| self.sizes.follows_from_shapes(size)) {
            self.has_failed.set(true);
        }
        value
    }

    /// An elementwise op on operands of one shape.
    pub fn map(&self, new: NewOp, element: Type) -> Value {
        let source = new.operands.last().copied();
        let value = self.infer(new, element);
        source.into_iter().for_each(|source| self.sizes.share(source, value));
        value
    }

    /// Likewise, with the elements of its last operand.
    pub fn op(&self, kind: OpKind, operands: &[Value]) -> Value {
        self.map(self.new_op(kind, operands), operands[operands.len() - 1].ty().element())
    }

    pub fn constant(&self, value: Attr) -> Value {
        self.edit(|ed| Family::Stable.constant(ed, self.loc, value))
    }

    /// # Panics
    /// If `element` is no number.
    pub fn scalar(&self, element: Type, number: f64) -> Value {
        self.constant(Attr::splat(Type::tensor(&[], element), number).expect("a numeric type"))
    }

    pub fn retyped(&self, x: Value, ty: Type) -> Value {
        if x.ty() == ty { x } else { self.typed(self.new_op(hlo::Convert, &[x]), ty) }
    }

    pub fn convert(&self, x: Value, element: Type) -> Value {
        if x.ty().element() == element {
            x
        } else {
            self.map(self.new_op(hlo::Convert, &[x]), element)
        }
    }

    pub fn compare(&self, direction: &str, x: Value, y: Value) -> Value {
        let direction = attrs::case("stablehlo", "comparison_direction", direction);
        self.map(
            self.new_op(hlo::Compare, &[x, y]).attr(sym!("comparison_direction"), direction),
            Type::i1(),
        )
    }

    /// A region that takes scalars of these types, and returns what `body` makes of them.
    pub fn region(&self, elements: &[Type], body: impl FnOnce(&[Value]) -> Vec<Value>) -> Region {
        let region = self.edit(Editor::new_region);
        let block =
            self.edit(|ed| ed.add_block(region, elements.iter().map(|&ty| Type::tensor(&[], ty))));
        self.at(Point::End(block), || {
            self.create(self.new_op(hlo::Return, &body(&block.arguments().to_vec())))
        });
        region
    }

    pub fn combiner(&self, kind: OpKind, element: Type) -> Region {
        self.region(&[element; 2], |pair| vec![self.op(kind, pair)])
    }

    pub fn reshape(&self, x: Value, sizes: &[Size]) -> Value {
        let element = x.ty().element();
        match Size::all_known(sizes) {
            Some(shape) if x.ty().shape() == Some(&shape) => x,
            Some(_) => self.sized(self.new_op(hlo::Reshape, &[x]), sizes, element),
            None => self.sized(
                self.new_op(hlo::DynamicReshape, &[x, self.vector(sizes)]),
                sizes,
                element,
            ),
        }
    }

    /// Axis `i` of `x` becomes axis `places[i]`.
    pub fn broadcast_along(&self, x: Value, places: &[i64], sizes: &[Size]) -> Value {
        let is_static = Size::all_known(sizes).is_some() && x.ty().static_shape().is_some();
        let new = match is_static {
            _ if places.len() == sizes.len() && self.sizes_of(x) == sizes => return x,
            true => self.new_op(hlo::BroadcastInDim, &[x]),
            false => self.new_op(hlo::DynamicBroadcastInDim, &[x, self.vector(sizes)]),
        };
        self.sized(new.attr(sym!("broadcast_dimensions"), dims(places)), sizes, x.ty().element())
    }

    /// As NumPy does it.
    pub fn broadcast(&self, x: Value, sizes: &[Size]) -> Value {
        let (rank, own) = (sizes.len() as i64, x.ty().rank().unwrap_or(0) as i64);
        self.broadcast_along(x, &Vec::from_iter(rank - own..rank), sizes)
    }

    pub fn iota(&self, sizes: &[Size], axis: usize, element: Type) -> Value {
        let new = match Size::all_known(sizes) {
            Some(_) => self.new_op(hlo::Iota, &[]),
            None => self.new_op(hlo::DynamicIota, &[self.vector(sizes)]),
        };
        self.sized(new.attr(sym!("iota_dimension"), axis as i64), sizes, element)
    }

    pub fn concatenate(&self, parts: &[Value], axis: usize) -> Value {
        match parts {
            &[only] => only,
            _ => self.infer(
                self.new_op(hlo::Concatenate, parts).attr(sym!("dimension"), axis as i64),
                parts[0].ty().element(),
            ),
        }
    }

    pub fn static_slice(&self, x: Value, start: &[i64], limit: &[i64], strides: &[i64]) -> Value {
        let new = (self.new_op(hlo::Slice, &[x]).attr(sym!("start_indices"), dims(start)))
            .attr(sym!("limit_indices"), dims(limit))
            .attr(sym!("strides"), dims(strides));
        self.infer(new, x.ty().element())
    }

    /// Only `start` may depend on data.
    pub fn slice(&self, x: Value, start: &[Size], sizes: &[Size]) -> Value {
        let (element, ones) = (x.ty().element(), vec![1; sizes.len()]);
        match (Size::all_known(start), Size::all_known(sizes)) {
            (Some(start), Some(sizes)) => self.static_slice(
                x,
                &start,
                &Vec::from_iter(start.iter().zip(sizes).map(|(at, size)| at + size)),
                &ones,
            ),
            (None, Some(sizes)) => {
                let new = self
                    .new_op(hlo::DynamicSlice, &[x])
                    .operands(start.iter().map(|&at| self.value_of(at)));
                self.infer(new.attr(sym!("slice_sizes"), dims(&sizes)), element)
            }
            // Consumers look for just this sum to tell that the sizes are fixed.
            (_, None) => {
                let start = self.vector(start);
                let limit = self.op(hlo::Add, &[start, self.vector(sizes)]);
                let steps = self.vector(&vec![Size::Known(1); sizes.len()]);
                self.sized(
                    self.new_op(hlo::RealDynamicSlice, &[x, start, limit, steps]),
                    sizes,
                    element,
                )
            }
        }
    }

    pub fn pad(&self, x: Value, fill: Value, low: &[Size], high: &[Size]) -> Value {
        let zeros = vec![0; low.len()];
        if let (Some(low), Some(high)) = (Size::all_known(low), Size::all_known(high)) {
            if low == zeros && high == zeros {
                return x;
            }
            let new =
                (self.new_op(hlo::Pad, &[x, fill]).attr(sym!("edge_padding_low"), dims(&low)))
                    .attr(sym!("edge_padding_high"), dims(&high))
                    .attr(sym!("interior_padding"), dims(&zeros));
            return self.infer(new, x.ty().element());
        }
        let grown = |((&size, &low), &high)| self.plus(self.plus(size, low), high);
        let sizes: Vec<Size> = self.sizes_of(x).iter().zip(low).zip(high).map(grown).collect();
        let amounts = [low, high, &vec![Size::Known(0); low.len()]].map(|list| self.vector(list));
        self.sized(
            self.new_op(hlo::DynamicPad, &[x, fill]).operands(amounts),
            &sizes,
            x.ty().element(),
        )
    }
}
