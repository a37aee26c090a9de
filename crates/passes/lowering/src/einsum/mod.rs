//! Expresses `tf.Einsum` in transposes, reshapes and one batched matrix product, or one sum.
//!
//! `"tf.Einsum"(%a, %b) {equation = "bij,bkj->bik"}` becomes
//! `"tf.BatchMatMulV2"(%a, "tf.Transpose"(%b))`. Diagonals and unranked operands are left alone.

mod equation;

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_rewrite::Pass;

use crate::Replacement;
use equation::{Equation, Label, positions};

pub const PASS: Pass =
    Pass::on_functions("tf-einsum", "Lowers `tf.Einsum` to matrix products.", |cx, function| {
        crate::apply(cx, function, &[RULES])
    });

pub static RULES: &[Rule] = &[rule(tf::Einsum, |ed, op| lower(ed, op, false))];
/// Also for products that sum over an axis of just one operand, which upstream leaves.
pub static GENERAL_RULES: &[Rule] = &[rule(tf::Einsum, |ed, op| lower(ed, op, true))];

fn lower(ed: &mut Editor, op: Op, is_general: bool) -> Option<()> {
    let ranks: Vec<usize> = op.operands().types().map(Type::rank).collect::<Option<_>>()?;
    let Equation { inputs, output } = Equation::parse(op.str_attr(sym!("equation"))?, &ranks)?;
    let is_lone = |label: &Label| {
        inputs.iter().chain([&output]).filter(|term| term.contains(label)).count() == 1
    };
    (is_general || inputs.len() == 1 || !inputs.iter().flatten().any(is_lone)).then_some(())?;
    let terms: Vec<Term> =
        op.operands().zip(inputs).map(|(value, labels)| Term { value, labels }).collect();
    ed.attempt(|ed| {
        let b = Replacement::new(ed, op);
        let result = match &terms[..] {
            [only] => only.summed_to(&b, &output),
            [lhs, rhs] => product(&b, lhs, rhs, &output)?,
            _ => return None,
        };
        b.finish(&[result.arranged(&b, &output)])
    })
}

/// A value, with a label for each axis.
#[derive(Clone)]
struct Term {
    value: Value,
    labels: Vec<Label>,
}

impl Term {
    fn only(&self, wanted: impl Fn(&Label) -> bool) -> Vec<Label> {
        self.labels.iter().copied().filter(wanted).collect()
    }

    fn axes(&self, labels: &[Label]) -> (Value, Vec<i64>) {
        (self.value, positions(&self.labels, labels))
    }

    fn sizes(&self, labels: &[Label]) -> Vec<i64> {
        let size = |axis: i64| self.value.ty().dim(axis as usize).unwrap_or(DYNAMIC);
        positions(&self.labels, labels).into_iter().map(size).collect()
    }

    fn summed_to(&self, b: &Replacement<'_>, kept: &[Label]) -> Self {
        let axes = positions(&self.labels, &self.only(|label| !kept.contains(label)));
        let value = if axes.is_empty() {
            self.value
        } else {
            b.reduce(tf::Sum, self.value, b.arith_ints(Type::i32(), &axes), false)
        };
        Self { value, labels: self.only(|label| kept.contains(label)) }
    }

    fn arranged(&self, b: &Replacement<'_>, order: &[Label]) -> Value {
        let permutation = positions(&self.labels, order);
        if permutation.is_sorted() {
            self.value
        } else {
            b.tf(tf::Transpose, &[self.value, b.arith_ints(Type::i32(), &permutation)])
        }
    }
}

fn product(b: &Replacement<'_>, lhs: &Term, rhs: &Term, output: &[Label]) -> Option<Term> {
    let (lhs, rhs) = (
        lhs.summed_to(b, &[output, &rhs.labels].concat()),
        rhs.summed_to(b, &[output, &lhs.labels].concat()),
    );
    let batch = lhs.only(|label| rhs.labels.contains(label) && output.contains(label));
    let inner = lhs.only(|label| !output.contains(label));
    let (rows, columns) = (
        lhs.only(|label| !rhs.labels.contains(label)),
        rhs.only(|label| !lhs.labels.contains(label)),
    );

    let left = lhs.arranged(b, &[&batch[..], &rows, &inner].concat());
    let right = rhs.arranged(b, &[&batch[..], &inner, &columns].concat());
    let each = || std::iter::repeat_n(1, batch.len());
    // Without batch axes, the product itself broadcasts over extra rows.
    let row_groups =
        if batch.is_empty() && !rows.is_empty() { vec![1; rows.len()] } else { vec![rows.len()] };
    let left = merged(b, left, &each().chain(row_groups).chain([inner.len()]).collect::<Vec<_>>());
    let right = merged(b, right, &each().chain([inner.len(), columns.len()]).collect::<Vec<_>>());
    let matmul = b
        .op(tf::BatchMatMulV2, &[left, right])
        .attr(sym!("adj_x"), false)
        .attr(sym!("adj_y"), false);
    // `infer` would also spell out the other attributes' defaults, which TensorFlow leaves out.
    let matmul = b.create(matmul.result(Type::unranked(left.ty().element())));
    b.edit(|ed| tf::shapes::refine_results(ed, matmul));
    let matmul = matmul.result(0);

    let batch_sizes = types::broadcast_shapes(&lhs.sizes(&batch), &rhs.sizes(&batch))?;
    let shape = [&batch_sizes[..], &lhs.sizes(&rows), &rhs.sizes(&columns)].concat();
    let keeps_axes =
        columns.len() == 1 && (rows.len() == 1 || (batch.is_empty() && !rows.is_empty()));
    let value = match keeps_axes {
        true => matmul,
        false if is_describable(&shape) => b.typed(
            b.op(tf::Reshape, &[matmul, b.arith_ints(Type::i64(), &shape)]),
            left.ty().with_shape(&shape),
        ),
        false => {
            // A batch axis of size 1 on the left may have been stretched by the right.
            let may_stretch =
                lhs.sizes(&batch).iter().zip(&batch_sizes).any(|(&own, &all)| own == 1 && all != 1);
            let leading = if may_stretch {
                vec![(matmul, (0..batch.len() as i64).collect()), lhs.axes(&rows)]
            } else {
                vec![lhs.axes(&[&batch[..], &rows].concat())]
            };
            let sizes = sizes_at_run_time(b, &[&leading[..], &[rhs.axes(&columns)]].concat());
            b.typed(b.op(tf::Reshape, &[matmul, sizes]), left.ty().with_shape(&shape))
        }
    };
    Some(Term { value, labels: [batch, rows, columns].concat() })
}

/// Whether `Reshape` can be told this shape as a constant.
fn is_describable(shape: &[i64]) -> bool {
    shape.iter().filter(|&&size| size == DYNAMIC).count() <= usize::from(!shape.contains(&0))
}

/// The sizes of some axes of some values, joined.
fn sizes_at_run_time(b: &Replacement<'_>, parts: &[(Value, Vec<i64>)]) -> Value {
    let shapes: Vec<Value> =
        parts.iter().map(|(value, _)| b.shape_as(*value, Type::i32())).collect();
    let gather = |(shape, (_, axes)): (Value, &(Value, Vec<i64>))| {
        let gather = b
            .op(tf::Gather, &[shape, b.arith_ints(Type::i32(), axes)])
            .attr(sym!("validate_indices"), true);
        b.create(gather.result(Type::tensor(&[axes.len() as i64], Type::i32()))).result(0)
    };
    let sizes: Vec<Value> = shapes.into_iter().zip(parts).map(gather).collect();
    b.tf(tf::Concat, &[&[b.scalar(Type::i32(), 0.0)], &sizes[..]].concat())
}

/// Makes one axis of each run of axes, whose lengths are `groups`. An empty run gives size 1.
fn merged(b: &Replacement<'_>, value: Value, groups: &[usize]) -> Value {
    if groups.iter().all(|&length| length == 1) {
        return value;
    }
    let group_of: Vec<i64> =
        (0..).zip(groups).flat_map(|(group, &length)| std::iter::repeat_n(group, length)).collect();
    let mut shape = vec![1i64; groups.len()];
    for (&group, &size) in group_of.iter().zip(value.ty().shape().unwrap_or_default()) {
        let all = &mut shape[group as usize];
        *all = if *all == DYNAMIC || size == DYNAMIC { DYNAMIC } else { all.saturating_mul(size) };
    }
    let sizes = if is_describable(&shape) {
        b.arith_ints(Type::i64(), &shape)
    } else {
        let operands = [
            b.shape_as(value, Type::i32()),
            b.arith_ints(Type::i32(), &group_of),
            b.scalar(Type::i32(), groups.len() as f64),
        ];
        b.typed(
            b.op(tf::UnsortedSegmentProd, &operands),
            Type::tensor(&[groups.len() as i64], Type::i32()),
        )
    };
    b.typed(b.op(tf::Reshape, &[value, sizes]), value.ty().with_shape(&shape))
}
