//! Turns a batched matrix product of static shape into one `tf.MatMul` for each matrix.
//!
//! `"tf.BatchMatMulV2"(%a, %b)` on two matrices each becomes
//! `"tf.Pack"("tf.MatMul"(%a0, %b0), "tf.MatMul"(%a1, %b1))`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_rewrite::Pass;

use crate::Replacement;

pub const PASS: Pass = Pass::on_functions(
    "tf-unroll-batch-matmul",
    "Unrolls batched matrix products.",
    |cx, function| crate::apply(cx, function, &[RULES]),
);

pub static RULES: &[Rule] = &[
    rule(tf::BatchMatMul, unroll),
    rule(tf::BatchMatMulV2, unroll),
    rule(tf::BatchMatMulV3, unroll),
];

const MOST_MATRICES: i64 = 1 << 16;

fn unroll(ed: &mut Editor, op: Op) -> Option<()> {
    let (operands, element) = (op.operand_array::<2>()?, op.ty().element());
    let flips = [op.flag(sym!("adj_x")), op.flag(sym!("adj_y"))];
    let conjugates = element.is_complex() && flips.contains(&true);
    (operands.iter().all(|operand| operand.ty().element() == element) && !conjugates)
        .then_some(())?;
    let [lhs, rhs] = operands.map(|operand| operand.ty().shape()?.split_last_chunk::<2>());
    let ((left_batch, left), (right_batch, right)) = (lhs?, rhs?);
    let matrix = [left[usize::from(flips[0])], right[usize::from(!flips[1])]];
    let batch = types::broadcast_shapes(left_batch, right_batch)?;
    let count = op
        .ty()
        .with_shape(&batch)
        .element_count()
        .map(|count| count as i64)
        .filter(|count| (1..=MOST_MATRICES).contains(count))?;
    (batch.is_empty() || operands.iter().all(|operand| operand.ty().static_shape().is_some()))
        .then_some(())?;

    let b = Replacement::new(ed, op);
    let multiply = |pair: &[Value]| {
        let matmul = b
            .op(tf::MatMul, pair)
            .attr(sym!("transpose_a"), flips[0])
            .attr(sym!("transpose_b"), flips[1]);
        b.create(
            matmul
                .attr(sym!("grad_a"), false)
                .attr(sym!("grad_b"), false)
                .result(element.with_shape(&matrix)),
        )
        .result(0)
    };
    if batch.is_empty() {
        return b.finish(&[multiply(&operands)]);
    }
    let (lefts, rights) = (
        matrices(&b, operands[0], left_batch, left),
        matrices(&b, operands[1], right_batch, right),
    );
    let product = |index| {
        multiply(&[
            lefts[source(index, &batch, left_batch)],
            rights[source(index, &batch, right_batch)],
        ])
    };
    let packed =
        b.op(tf::Pack, &(0..count).map(product).collect::<Vec<_>>()).attr(sym!("axis"), 0i64);
    let packed =
        b.create(packed.result(element.with_shape(&[count, matrix[0], matrix[1]]))).result(0);
    b.finish(&[b.tf(tf::Reshape, &[packed, b.i64s(&[&batch[..], &matrix].concat())])])
}

fn matrices(b: &Replacement<'_>, value: Value, batch: &[i64], matrix: &[i64; 2]) -> Vec<Value> {
    let count: i64 = batch.iter().product();
    let slices = match count {
        1 => vec![value],
        _ => {
            let stacked = b.tf(tf::Reshape, &[value, b.i64s(&[count, matrix[0], matrix[1]])]);
            b.split(stacked, b.scalar(Type::i32(), 0.0), count as usize)
        }
    };
    slices.into_iter().map(|slice| b.tf(tf::Reshape, &[slice, b.i64s(matrix)])).collect()
}

/// Which matrix of an operand with batch shape `own` goes into matrix `index` of the result.
fn source(mut index: i64, batch: &[i64], own: &[i64]) -> usize {
    let (mut found, mut stride) = (0, 1);
    for (&all, &size) in batch.iter().rev().zip(own.iter().rev()) {
        found += index % all % size * stride;
        (index, stride) = (index / all, stride * size);
    }
    found as usize
}
