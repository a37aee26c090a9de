//! Gathers and scatters that simpler ops can stand for.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashSet, Op, Rule, Type, rule, sym};
use tfmill_wire::protobuf::{Decoder, WireType};

use crate::build::Build;

pub static RULES: &[Rule] = &[rule(tf::TensorScatterAdd, scatter_add), rule(tf::XlaGather, window)];

/// Reading, adding and writing back is right only if no index comes twice.
fn scatter_add(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, indices, updates] = op.operand_array()?;
    let (&depth, outer) = indices.ty().static_shape()?.split_last()?;
    if outer.iter().any(|&size| size != 1) {
        let (places, mut seen) = (indices.constant_ints()?, HashSet::default());
        places.chunks(depth.max(1) as usize).all(|place| seen.insert(place)).then_some(())?;
    }
    let (b, policy) = (Build::before(ed, op), sym!("bad_indices_policy"));
    let old = b.typed(b.op(tf::GatherNd, &[x, indices]).attr(policy, ""), updates.ty());
    let sums = b.typed(b.op(tf::Add, &[updates, old]), updates.ty());
    b.replace_with(op, b.op(tf::TensorScatterUpdate, &[x, indices, sums]).attr(policy, ""))
}

/// The numbers in the fields 1 to 3 of a `GatherDimensionNumbers`, if it has no others.
fn dimension_lists(bytes: &[u8]) -> Option<[Vec<u64>; 3]> {
    let (bytes, mut lists) = (bytes.to_vec().into(), <[Vec<u64>; 3]>::default());
    let mut decoder = Decoder::new(&bytes);
    while !decoder.is_at_end() {
        let (field @ 1..=3, WireType::Sized) = decoder.tag().ok()? else { return None };
        let mut numbers = decoder.nested().ok()?;
        while !numbers.is_at_end() {
            lists[field as usize - 1].push(numbers.varint().ok()?);
        }
    }
    Some(lists)
}

/// A gather at one constant place is a slice. XLA moves a window that sticks out back inside.
fn window(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, starts, sizes] =
        op.operand_array().filter(|[_, starts, _]| starts.ty().rank() == Some(1))?;
    let (shape, starts, sizes) =
        (x.ty().static_shape()?, starts.constant_ints()?, sizes.constant_ints()?);
    let [kept, collapsed, moved] =
        dimension_lists(op.attr(sym!("dimension_numbers"))?.as_bytes()?)?;
    let fits =
        sizes.len() == shape.len() && sizes.iter().zip(shape).all(|(size, whole)| size <= whole);
    let is_plain = collapsed.is_empty() && kept.into_iter().eq(0..shape.len() as u64);
    (fits && is_plain && moved.len() == starts.len()).then_some(())?;
    let mut begin = vec![0; shape.len()];
    for (axis, start) in moved.into_iter().map(|axis| axis as usize).zip(starts) {
        *begin.get_mut(axis)? = start.clamp(0, shape.get(axis)? - sizes[axis]);
    }
    let end: Vec<i64> = begin.iter().zip(&sizes).map(|(begin, size)| begin + size).collect();
    let b = Build::plain(ed, op);
    let [begin, end, strides] = [begin, end, vec![1; shape.len()]]
        .map(|values| b.constant(Attr::dense_ints(Type::i64(), &[values.len() as i64], &values)));
    let mut slice = b.op(tf::StridedSlice, &[x, begin, end, strides]);
    for spec in tf::StridedSlice.info().attrs.iter() {
        slice = slice.optional_attr(spec.name, spec.default);
    }
    b.replace_with(op, slice)
}
