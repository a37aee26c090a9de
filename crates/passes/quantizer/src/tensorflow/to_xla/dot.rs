//! Matrix products and einsums. With zero points `p` and `q`, and `n` terms in each sum,
//! `(x - p) . (w - q)` is `x . w - (q * sum(x) + p * sum(w) - p * q * n)`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_wire::tensorflow::XlaDotDimensions;

use super::{Factor, element_at, joined, long_ints, scaled_sums, with_dimensions};
use crate::tensorflow::products::einsum_letters;

pub fn matrices(ed: &mut Editor, op: Op) -> Option<()> {
    let [mut left, mut right] = Factor::both(op, op)?;
    let ranks = [left.bytes.ty().rank()?, right.bytes.ty().rank()?];
    let is_batched = op.is(tf::BatchMatMulV2);
    ranks.iter().all(|&rank| rank == 2 || is_batched && rank > 2).then_some(())?;
    let flags = if is_batched { ["adj_x", "adj_y"] } else { ["transpose_a", "transpose_b"] };

    let b = Build::before(ed, op);
    for ((factor, flag), rank) in [&mut left, &mut right].into_iter().zip(flags).zip(ranks) {
        if is_batched {
            *factor = factor.unheld();
        }
        if op.flag(flag.into()) {
            let mut order: Vec<i64> = (0..rank as i64).collect();
            order.swap(rank - 2, rank - 1);
            factor.bytes = b.folded(b.transpose(factor.bytes, &order));
        }
    }
    let batch = ranks[0].max(ranks[1]) as i64 - 2;
    let [x, w] = if batch > 0 {
        broadcast_batches(&b, [left.bytes, right.bytes], ranks)
    } else {
        [left.bytes, right.bytes]
    };
    let dimensions = XlaDotDimensions {
        lhs_contracting_dimensions: vec![batch + 1],
        rhs_contracting_dimensions: vec![batch],
        lhs_batch_dimensions: (0..batch).collect(),
        rhs_batch_dimensions: (0..batch).collect(),
    };
    let product = b.typed(with_dimensions(b.op(tf::XlaDotV2, &[x, w]), &dimensions), op.ty());
    let terms = [
        (right.zero_point != 0)
            .then(|| scaled_sums(&b, left.bytes, ranks[0] - 1..ranks[0], right.zero_point)),
        (left.zero_point != 0)
            .then(|| scaled_sums(&b, right.bytes, ranks[1] - 2..ranks[1] - 1, left.zero_point)),
    ];
    b.replace_all(op, [correct(&b, product, terms, [left, Factor { bytes: w, ..right }], &[batch])])
}

/// Takes the terms of the zero points off a product. `summed` are axes of the right factor.
fn correct(
    b: &Build<'_>,
    product: Value,
    terms: [Option<Value>; 2],
    factors: [Factor; 2],
    summed: &[i64],
) -> Value {
    let offset = match terms {
        [None, None] => return product,
        [Some(term), None] | [None, Some(term)] => term,
        [Some(first), Some(second)] => {
            let (both, [left, right]) = (b.tf(tf::Add, &[first, second]), factors);
            let size = |axis: i64| match right
                .bytes
                .ty()
                .dim(axis as usize)
                .filter(|&size| size != DYNAMIC)
            {
                Some(size) => b.int(size),
                None => b.cast(element_at(b, long_shape(b, right.bytes), axis), Type::i32()),
            };
            let points = b.int(left.zero_point * right.zero_point);
            b.sub(both, summed.iter().fold(points, |all, &axis| b.mul(size(axis), all)))
        }
    };
    b.typed(b.op(tf::Sub, &[product, offset]), product.ty())
}

fn long_shape(b: &Build<'_>, x: Value) -> Value {
    b.folded(b.infer(b.op(tf::Shape, &[x]), Type::i64()))
}

/// Gives both operands the same batch axes.
fn broadcast_batches(b: &Build<'_>, operands: [Value; 2], ranks: [usize; 2]) -> [Value; 2] {
    let shapes = operands.map(|x| x.ty().shape().unwrap_or_default());
    let batches = shapes.map(|shape| &shape[..shape.len() - 2]);
    let size_from_end = |back: usize| {
        let sizes =
            batches.map(|batch| batch.len().checked_sub(back).map_or(1, |axis| batch[axis]));
        if sizes[0] == 1 || (sizes[0] == DYNAMIC && sizes[1] != 1) { sizes[1] } else { sizes[0] }
    };
    let batch: Vec<i64> = (1..=ranks[0].max(ranks[1]) - 2).rev().map(size_from_end).collect();
    let targets = shapes.map(|shape| [&batch, &shape[shape.len() - 2..]].concat());
    let spread = |side: usize, sizes: Value| {
        b.typed(
            b.op(tf::BroadcastTo, &[operands[side], sizes]),
            operands[side].ty().with_shape(&targets[side]),
        )
    };
    if !shapes.concat().contains(&DYNAMIC) {
        return [0, 1].map(|side| match shapes[side] == targets[side] {
            true => operands[side],
            false => spread(side, long_ints(b, &targets[side])),
        });
    }
    let parts = [0, 1].map(|side| {
        let (sizes, cut) = (long_shape(b, operands[side]), ranks[side] as i64 - 2);
        [[0, cut], [cut, 2]].map(|[start, count]| {
            b.folded(b.tf(tf::Slice, &[sizes, b.ints(&[start]), b.ints(&[count])]))
        })
    });
    let common = b.op(tf::BroadcastArgs, &[parts[0][0], parts[1][0]]);
    let common = b.typed(common, Type::tensor(&[batch.len() as i64], Type::i64()));
    let sizes = parts.map(|[_, matrix]| joined(b, &[common, matrix]));
    [0, 1].map(|side| spread(side, sizes[side]))
}

pub fn einsum(ed: &mut Editor, op: Op) -> Option<()> {
    // The einsums that sum one factor stay.
    let created = sym!("__tf_quant_created_einsum");
    let [left, right] = Factor::both(op, op).filter(|_| !op.has_attr(created))?.map(Factor::unheld);
    let [first, second, output] = einsum_letters(op)?;
    let position = |term: &[u8], letter: &u8| {
        term.iter().position(|other| other == letter).map(|axis| axis as i64)
    };
    let axes = |term: &[u8], letters: &[u8]| {
        letters.iter().filter_map(|letter| position(term, letter)).collect::<Vec<_>>()
    };
    let (batch, summed): (Vec<u8>, Vec<u8>) = first
        .iter()
        .filter(|letter| second.contains(letter))
        .partition(|letter| output.contains(letter));
    let dimensions = XlaDotDimensions {
        lhs_contracting_dimensions: axes(first, &summed),
        rhs_contracting_dimensions: axes(second, &summed),
        lhs_batch_dimensions: axes(first, &batch),
        rhs_batch_dimensions: axes(second, &batch),
    };
    let free = first
        .iter()
        .chain(second)
        .filter(|letter| !batch.contains(letter) && !summed.contains(letter));
    let natural: Vec<u8> = batch.iter().chain(free).copied().collect();
    let sizes = op.ty().shape().filter(|sizes| sizes.len() == output.len());
    let shape: Option<Vec<i64>> = sizes
        .map(|sizes| axes(output, &natural).iter().map(|&axis| sizes[axis as usize]).collect());

    let b = Build::before(ed, op);
    let dot = with_dimensions(b.op(tf::XlaDotV2, &[left.bytes, right.bytes]), &dimensions);
    let mut product = b.typed(dot, Type::shaped(shape.as_deref(), Type::i32()));
    if natural != output {
        product =
            b.typed(b.op(tf::Transpose, &[product, b.ints(&axes(&natural, output))]), op.ty());
    }
    let factors = [left, right];
    let terms = [0, 1].map(|side| {
        let other = factors[1 - side];
        (other.zero_point != 0).then(|| {
            // The sums are the same all along the axes that only the other factor has.
            let (own, others) = if side == 0 { (first, second) } else { (second, first) };
            let collapse = |term: &[u8], sizes: &[i64]| -> Vec<i64> {
                term.iter()
                    .zip(sizes)
                    .map(|(letter, &size)| if own.contains(letter) { size } else { 1 })
                    .collect()
            };
            let shape = other.bytes.ty().shape().map(|sizes| collapse(others, sizes));
            let (ones, ty) = match shape.filter(|shape| !shape.contains(&DYNAMIC)) {
                Some(shape) => (
                    b.splat(&shape, Type::i32(), 1.0),
                    sizes.map_or(op.ty(), |sizes| op.ty().with_shape(&collapse(output, sizes))),
                ),
                None => (b.tf(tf::OnesLike, &[b.cast(other.bytes, Type::i32())]), op.ty()),
            };
            let mut operands = [b.cast(factors[side].bytes, Type::i32()), ones];
            operands.swap(0, side);
            let sums = b
                .op(tf::Einsum, &operands)
                .optional_attr(sym!("equation"), op.attr(sym!("equation")));
            b.times(b.typed(sums.attr(created, true), ty), other.zero_point as f64)
        })
    });
    b.replace_all(
        op,
        [correct(&b, product, terms, factors, &dimensions.rhs_contracting_dimensions)],
    )
}
