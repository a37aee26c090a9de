//! Ops that group elements by an index, as unsorted segment reductions.
//!
//! The runtime's sorted `SEGMENT_SUM` is not used: it fails when a segment is empty.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Rule, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::Bincount, bincount),
    rule(tf::DenseBincount, bincount),
    rule(tf::DynamicPartition, partition),
    rule(tf::SegmentMax, sorted),
    rule(tf::SegmentMean, sorted),
    rule(tf::SegmentMin, sorted),
    rule(tf::SegmentProd, sorted),
    rule(tf::SegmentSum, sorted),
    rule(tf::SparseSegmentMean, sparse),
    rule(tf::SparseSegmentMeanWithNumSegments, sparse),
    rule(tf::SparseSegmentSqrtN, sparse),
    rule(tf::SparseSegmentSqrtNWithNumSegments, sparse),
    rule(tf::SparseSegmentSum, sparse),
    rule(tf::SparseSegmentSumWithNumSegments, sparse),
    rule(tf::UniqueWithCounts, unique_with_counts),
];

struct Segments<'a, 'e> {
    b: &'a Build<'e>,
    ids: Value,
    count: Value,
}

impl<'a, 'e> Segments<'a, 'e> {
    /// Without a `count`, the last segment is the highest that `ids` names.
    fn new(b: &'a Build<'e>, ids: Value, count: Option<Value>) -> Self {
        let ids = b.cast(ids, Type::i32());
        let named =
            || b.at_least(b.folded(b.plus(b.folded(b.reduce(tf::Max, ids, 0, false)), 1.0)), 0.0);
        Self { b, ids, count: count.map_or_else(named, |count| b.cast(count, Type::i32())) }
    }

    fn reduce(&self, kind: OpKind, x: Value) -> Value {
        self.b.tf(kind, &[x, self.ids, self.count])
    }

    /// The number of members of each segment, shaped to broadcast against a reduction of `x`.
    fn sizes_for(&self, x: Value) -> Value {
        let sizes = self.reduce(tf::UnsortedSegmentSum, self.b.tf(tf::OnesLike, &[self.ids]));
        self.b.with_unit_axes(sizes, x.ty().rank().unwrap_or(1) - 1)
    }

    fn divisor_for(&self, x: Value) -> Value {
        self.b.cast(self.b.at_least(self.sizes_for(x), 1.0), x.ty().element())
    }
}

fn is_real_array(x: Value) -> bool {
    x.ty().rank() >= Some(1) && x.ty().element().bit_width().is_some()
}

fn sorted(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, ids] = op.operand_array().filter(|&[x, _]| is_real_array(x))?;
    let b = Build::before(ed, op);
    let segments = Segments::new(&b, ids, None);
    let or_zero = |y: Value| b.select(b.is_below(segments.sizes_for(x), 1.0), b.like(x, 0.0), y);
    let sum = || segments.reduce(tf::UnsortedSegmentSum, x);
    let value = match op.kind() {
        tf::SegmentMax => or_zero(segments.reduce(tf::UnsortedSegmentMax, x)),
        tf::SegmentMin => or_zero(segments.reduce(tf::UnsortedSegmentMin, x)),
        tf::SegmentProd => segments.reduce(tf::UnsortedSegmentProd, x),
        tf::SegmentMean => b.tf(tf::Div, &[sum(), segments.divisor_for(x)]),
        _ => sum(),
    };
    b.replace(op, value)
}

fn sparse(ed: &mut Editor, op: Op) -> Option<()> {
    let table = Some(op.operand(0)).filter(|&table| is_real_array(table))?;
    let b = Build::before(ed, op);
    let segments = Segments::new(&b, op.operand(2), op.operands().get(3));
    let sum = segments.reduce(tf::UnsortedSegmentSum, b.gather(table, op.operand(1), 0));
    let value = match op.kind() {
        tf::SparseSegmentSum | tf::SparseSegmentSumWithNumSegments => sum,
        tf::SparseSegmentMean | tf::SparseSegmentMeanWithNumSegments => {
            b.div(sum, segments.divisor_for(table))
        }
        _ => b.mul(sum, b.tf(tf::Rsqrt, &[segments.divisor_for(table)])),
    };
    b.replace(op, value)
}

/// Values past the last bin go to one more, which is dropped.
fn bincount(ed: &mut Editor, op: Op) -> Option<()> {
    let [values, size, weights] = op.operand_array()?;
    let is_batched = op.is(tf::DenseBincount) && values.ty().rank()? == 2;
    // No weights are given as an empty tensor.
    let has_weights = !weights.ty().shape()?.contains(&0) && !op.flag(sym!("binary_output"));
    let b = Build::before(ed, op);
    let (values, size) = (b.cast(values, Type::i32()), b.cast(size, Type::i32()));
    let mut bins = b.tf(tf::Minimum, &[values, size]);
    let width = b.folded(b.plus(size, 1.0));
    let mut shape = vec![width];
    if is_batched {
        shape.insert(0, b.size(values, 0));
        bins = b.add(bins, b.expand_dims(b.mul(b.range(shape[0]), width), 1));
    }
    let weights = if has_weights { weights } else { b.tf(tf::OnesLike, &[values]) };
    let operands = [b.reshape(weights, &[-1]), b.reshape(bins, &[-1]), b.product(shape.clone())];
    let counts = b.reshape_to(b.tf(tf::UnsortedSegmentSum, &operands), &shape);
    let mut counts = b.gather(counts, b.range(size), is_batched.into());
    if op.flag(sym!("binary_output")) {
        counts = b.tf(tf::Minimum, &[counts, b.int(1)]);
    }
    b.replace(op, b.cast(counts, op.ty().element()))
}

fn partition(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, parts] = op.operand_array().filter(|[_, parts]| parts.ty().rank() >= Some(1))?;
    let b = Build::before(ed, op);
    let part = |result: Value| {
        let is_member = b.compare(tf::Equal, parts, b.int(result.index() as i64));
        b.typed(
            b.op(tf::GatherNd, &[x, b.infer(b.op(tf::Where, &[is_member]), Type::i64())]),
            result.ty(),
        )
    };
    b.replace_all(op, op.results().map(part).collect::<Vec<_>>())
}

fn unique_with_counts(ed: &mut Editor, op: Op) -> Option<()> {
    let b = Build::before(ed, op);
    let unique = b.op(tf::Unique, &[op.operand(0)]).results(op.results().types().take(2));
    let unique = b.create(unique);
    let (values, ids) = (unique.result(0), unique.result(1));
    let counts = Segments::new(&b, ids, Some(b.size(values, 0))).sizes_for(ids);
    b.replace_all(op, [values, ids, b.cast(counts, ids.ty().element())])
}
