//! Einstein summation as sums, transposes and one batched matrix product.
//!
//! Unlike `tf-einsum`, it takes diagonals, and keeps a dense layer's rows apart so that they fuse.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};
use tfmill_semantics::{Equation, Label};

use crate::build::Build;

pub static RULES: &[Rule] = &[rule(tf::Einsum, einsum)];

/// The kernel takes this many batch axes.
const MAX_BATCH_RANK: usize = 3;

/// A value with a label for each axis.
struct Term {
    value: Value,
    labels: Vec<Label>,
}

fn einsum(ed: &mut Editor, op: Op) -> Option<()> {
    let shapes: Vec<_> = op.operands().types().map(|ty| ty.shape()).collect();
    shapes.iter().all(Option::is_some).then_some(())?;
    let labelled = Equation::parse(op.str_attr(sym!("equation"))?).ok()?.label(&shapes).ok()??;
    let has_repeats =
        |labels: &Vec<Label>| (1..labels.len()).any(|i| labels[..i].contains(&labels[i]));
    (!has_repeats(&labelled.result) && matches!(shapes.len(), 1 | 2)).then_some(())?;
    let is_batch = |label: &&Label| labelled.operands.iter().all(|labels| labels.contains(label));
    let batch_rank = labelled.result.iter().filter(is_batch).count();
    // Merging batch axes would stop those under an ellipsis from broadcasting.
    let may_broadcast = op.str_attr(sym!("equation"))?.contains('.');
    (shapes.len() == 1 || batch_rank <= MAX_BATCH_RANK || !may_broadcast).then_some(())?;

    let b = Build::before(ed, op);
    let reduced = |index: usize| {
        let other = labelled.operands.get(1 - index).map_or(&[][..], Vec::as_slice);
        let term = Term { value: op.operand(index), labels: labelled.operands[index].clone() };
        term.diagonals(&b).summed(&b, &[&labelled.result, other].concat())
    };
    let result = match shapes.len() {
        1 => reduced(0),
        _ => contract(&b, &reduced(0), &reduced(1), &labelled.result),
    };
    b.replace(op, result.arranged(&b, &labelled.result))
}

impl Term {
    fn axis(&self, label: Label) -> usize {
        self.labels.iter().position(|&other| other == label).expect("the term has the label")
    }

    fn sizes(&self, b: &Build<'_>, labels: &[Label]) -> Vec<Value> {
        labels.iter().map(|&label| b.size(self.value, self.axis(label))).collect()
    }

    /// Keeps, of the axes that share a label, the elements at equal indices.
    fn diagonals(mut self, b: &Build<'_>) -> Self {
        while let Some(second) = (0..self.labels.len()).find(|&i| self.axis(self.labels[i]) != i) {
            let (first, rank) = (self.axis(self.labels[second]), self.labels.len());
            let indices = |axis: usize| {
                let mut shape = vec![1; rank - axis];
                shape[0] = -1;
                b.reshape(b.range(b.size(self.value, axis)), &shape)
            };
            let is_diagonal = b.compare(tf::Equal, indices(first), indices(second));
            let masked = b.select(is_diagonal, self.value, b.like(self.value, 0.0));
            self.value = b.tf(tf::Sum, &[masked, b.ints(&[second as i64])]);
            self.labels.remove(second);
        }
        self
    }

    /// Sums over the labels that are not `needed`.
    fn summed(mut self, b: &Build<'_>, needed: &[Label]) -> Self {
        let spare = (0..).zip(&self.labels).filter(|(_, label)| !needed.contains(label));
        let axes: Vec<i64> = spare.map(|(axis, _)| axis).collect();
        if !axes.is_empty() {
            self.value = b.tf(tf::Sum, &[self.value, b.ints(&axes)]);
            self.labels.retain(|label| needed.contains(label));
        }
        self
    }

    fn arranged(&self, b: &Build<'_>, order: &[Label]) -> Value {
        if self.labels == order {
            return self.value;
        }
        let permutation: Vec<i64> = order.iter().map(|&label| self.axis(label) as i64).collect();
        b.folded(b.transpose(self.value, &permutation))
    }

    /// With one axis for each group of labels.
    fn grouped(&self, b: &Build<'_>, groups: &[&[Label]]) -> Value {
        let arranged = self.arranged(b, &groups.concat());
        if groups.iter().all(|group| group.len() == 1) {
            return arranged;
        }
        let sizes: Vec<Value> =
            groups.iter().map(|group| b.product(self.sizes(b, group))).collect();
        b.folded(b.reshape_to(arranged, &sizes))
    }
}

fn contract(b: &Build<'_>, x: &Term, y: &Term, result: &[Label]) -> Term {
    let pick = |from: &Term, wanted: &dyn Fn(&Label) -> bool| -> Vec<Label> {
        from.labels.iter().copied().filter(wanted).collect()
    };
    let batch = pick(x, &|label| y.labels.contains(label) && result.contains(label));
    let inner = pick(x, &|label| !result.contains(label));
    let rows = pick(x, &|label| !y.labels.contains(label));
    let columns = pick(y, &|label| !x.labels.contains(label));

    let merges_batch = batch.len() > MAX_BATCH_RANK;
    let batch_groups: Vec<&[Label]> =
        if merges_batch { vec![&batch] } else { batch.chunks(1).collect() };
    // Without a batch, the rows of a dense layer's input can keep their axes.
    let keeps_rows = batch.is_empty() && (1..=MAX_BATCH_RANK + 1).contains(&rows.len());
    let row_groups: Vec<&[Label]> = if keeps_rows { rows.chunks(1).collect() } else { vec![&rows] };
    let is_flipped = y.labels.last().is_some_and(|last| inner.contains(last));
    let right: [&[Label]; 2] = if is_flipped { [&columns, &inner] } else { [&inner, &columns] };

    let left = x.grouped(b, &[&batch_groups[..], &row_groups, &[&inner]].concat());
    let right = y.grouped(b, &[&batch_groups[..], &right].concat());
    let product = b.op(tf::BatchMatMulV2, &[left, right]).attr(sym!("adj_y"), is_flipped);
    let mut value = b.infer(product, left.ty().element());
    if merges_batch || columns.len() != 1 || row_groups.iter().any(|group| group.len() != 1) {
        let batch_sizes = match merges_batch {
            true => x.sizes(b, &batch),
            false => (0..batch.len()).map(|axis| b.size(value, axis)).collect(),
        };
        value =
            b.reshape_to(value, &[batch_sizes, x.sizes(b, &rows), y.sizes(b, &columns)].concat());
    }
    Term { value, labels: [batch, rows, columns].concat() }
}
