//! Ops that move elements.

use tfmill_dialect_hlo::dimensions::{GatherDims, ScatterDims};
use tfmill_dialect_hlo::mhlo;
use tfmill_ir::{Attr, DYNAMIC, NewOp, Region, Type, TypeKind, Value, sym};

use super::{Hlo, Style, element, sizes, with_item};

impl Hlo {
    pub fn reshape(&self, x: Value, shape: &[i64]) -> Value {
        self.require(!shape.contains(&DYNAMIC));
        self.typed(self.new_op(mhlo::Reshape, &[x]), x.ty().with_shape(shape))
    }

    pub fn transpose(&self, x: Value, permutation: &[i64]) -> Value {
        let new =
            self.new_op(mhlo::Transpose, &[x]).attr(sym!("permutation"), self.dims(permutation));
        let result = self.infer(new, element(x));
        if self.is_kernel() && !permutation.is_sorted() {
            self.note_layout(result, permutation);
        }
        result
    }

    /// To XLA, a transpose only changes the order in which the axes lie in memory.
    fn note_layout(&self, transposed: Value, permutation: &[i64]) {
        let Some(op) = transposed.def() else { return };
        let mut layout = super::axes(0..permutation.len());
        layout.sort_by_key(|&axis| -permutation[axis as usize]);
        let name = match element(transposed) {
            ty if ty == Type::i1() => "pred".to_owned(),
            ty if ty.is_complex() => {
                format!("c{}", 2 * super::real_part(ty).bit_width().unwrap_or(0))
            }
            ty if ty.is_int() => ty.to_string().replace("ui", "u").replace('i', "s"),
            ty => ty.to_string(),
        };
        let list = |items: &[i64]| items.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let shape = format!("{name}[{}]{{{}}}", list(sizes(transposed)), list(&layout));
        let layout = Attr::dense_ints(Type::index(), &[layout.len() as i64], &layout);
        self.edit(|ed| {
            ed.set_attr(op, sym!("result_layout"), layout);
            ed.set_attr(op, sym!("xla_shape"), Attr::string(shape));
        });
    }

    pub fn reverse(&self, x: Value, axes: &[i64]) -> Value {
        self.infer(
            self.new_op(mhlo::Reverse, &[x]).attr(sym!("dimensions"), self.dims(axes)),
            element(x),
        )
    }

    pub fn iota(&self, shape: &[i64], axis: usize, element: Type) -> Value {
        self.require(!shape.contains(&DYNAMIC));
        let new = self.new_op(mhlo::Iota, &[]).attr(sym!("iota_dimension"), axis as i64);
        self.typed(new, Type::tensor(shape, element))
    }

    pub fn concatenate(&self, parts: &[Value], axis: usize) -> Value {
        let new = self.new_op(mhlo::Concatenate, parts).attr(sym!("dimension"), axis as i64);
        self.infer(new, element(parts[0]))
    }

    pub fn slice(&self, x: Value, start: &[i64], limit: &[i64], strides: &[i64]) -> Value {
        let new = (self.new_op(mhlo::Slice, &[x]).attr(sym!("start_indices"), self.dims(start)))
            .attr(sym!("limit_indices"), self.dims(limit))
            .attr(sym!("strides"), self.dims(strides));
        self.infer(new, element(x))
    }

    pub fn slice_along(&self, x: Value, axis: usize, start: i64, limit: i64) -> Value {
        let rank = sizes(x).len();
        let start = with_item(&vec![0; rank], axis, start);
        self.slice(x, &start, &with_item(sizes(x), axis, limit), &vec![1; rank])
    }

    /// One element of a vector, as a scalar.
    pub fn item(&self, vector: Value, index: usize) -> Value {
        self.reshape(self.slice_along(vector, 0, index as i64, index as i64 + 1), &[])
    }

    pub fn items(&self, vector: Value, count: usize) -> Vec<Value> {
        (0..count).map(|index| self.item(vector, index)).collect()
    }

    pub fn dynamic_slice(&self, x: Value, start: &[Value], shape: &[i64]) -> Value {
        self.require(shape.iter().all(|&size| size >= 0));
        let new = self.new_op(mhlo::DynamicSlice, &[&[x], start].concat());
        self.infer(new.attr(sym!("slice_sizes"), self.dims(shape)), element(x))
    }

    pub fn update_slice(&self, x: Value, update: Value, start: &[Value]) -> Value {
        self.infer(
            self.new_op(mhlo::DynamicUpdateSlice, &[&[x, update], start].concat()),
            element(x),
        )
    }

    pub fn padding(&self, x: Value, fill: Value, [low, high, interior]: [&[i64]; 3]) -> NewOp {
        (self.new_op(mhlo::Pad, &[x, fill]).attr(sym!("edge_padding_low"), self.dims(low)))
            .attr(sym!("edge_padding_high"), self.dims(high))
            .attr(sym!("interior_padding"), self.dims(interior))
    }

    pub fn pad(&self, x: Value, fill: Value, amounts: [&[i64]; 3]) -> Value {
        self.infer(self.padding(x, fill, amounts), element(x))
    }

    pub fn pad_along(&self, x: Value, fill: Value, axis: usize, low: i64, high: i64) -> Value {
        let zeros = vec![0; sizes(x).len()];
        self.pad(x, fill, [&with_item(&zeros, axis, low), &with_item(&zeros, axis, high), &zeros])
    }

    pub fn gather(&self, x: Value, indices: Value, axes: &GatherDims, slice: &[i64]) -> Value {
        let new = (self.new_op(mhlo::Gather, &[x, indices]))
            .attr(sym!("dimension_numbers"), axes.to_attr(self.family))
            .attr(sym!("slice_sizes"), self.dims(slice))
            .optional_attr(
                sym!("indices_are_sorted"),
                (self.style != Style::Pattern).then(|| false.into()),
            );
        self.infer(new, element(x))
    }

    /// The slices of `x` along `axis` that `indices` name.
    pub fn take(&self, x: Value, indices: Value, axis: usize) -> Value {
        let (rank, count) = (sizes(x).len(), sizes(indices).len());
        let axes = GatherDims {
            offset: [super::axes(0..axis), super::axes(axis + count..rank + count - 1)].concat(),
            collapsed: vec![axis as i64],
            index_map: vec![axis as i64],
            index_vector: count as i64,
            ..GatherDims::default()
        };
        self.gather(x, indices, &axes, &with_item(sizes(x), axis, 1))
    }

    pub fn scattering(&self, operands: [Value; 3], axes: &ScatterDims, combiner: Region) -> NewOp {
        (self.new_op(mhlo::Scatter, &operands).region(combiner))
            .attr(sym!("scatter_dimension_numbers"), axes.to_attr(self.family))
            .attr(sym!("indices_are_sorted"), false)
            .attr(sym!("unique_indices"), false)
    }

    /// Each index names a place along the first `depth` axes. `index_axis` holds its coordinates.
    pub fn scatter(
        &self,
        operands: [Value; 3],
        index_axis: usize,
        depth: usize,
        combiner: Region,
    ) -> Value {
        let [x, _, updates] = operands;
        let axes = ScatterDims {
            update_window: super::axes(index_axis..sizes(updates).len()),
            inserted: super::axes(0..depth),
            index_map: super::axes(0..depth),
            index_vector: index_axis as i64,
            ..ScatterDims::default()
        };
        self.infer(self.scattering(operands, &axes, combiner), element(x))
    }

    /// Uses only `size` places of an axis, whose length so far becomes its bound.
    pub fn shorten(&self, x: Value, axis: usize, size: Value) -> Value {
        let new =
            self.new_op(mhlo::SetDimensionSize, &[x, size]).attr(sym!("dimension"), axis as i64);
        let length = sizes(x)[axis];
        if super::constant_int(size) == Some(length) {
            return self.typed(new, x.ty());
        }
        let mut bounds = Self::bounds_of(x.ty()).unwrap_or(vec![DYNAMIC; sizes(x).len()]);
        bounds[axis] = bounds[axis].max(length);
        let (shape, encoding) =
            (with_item(sizes(x), axis, DYNAMIC), Some(mhlo::type_extensions(&bounds)));
        self.typed(
            new,
            Type::new(TypeKind::Tensor { shape: Some(&shape), element: element(x), encoding }),
        )
    }

    pub fn bounds_of(ty: Type) -> Option<Vec<i64>> {
        let mut fields = tfmill_dialect_hlo::attrs::as_record(ty.encoding()?, "type_extensions")?;
        fields.pop().filter(|bounds| Some(bounds.len()) == ty.rank())
    }
}
