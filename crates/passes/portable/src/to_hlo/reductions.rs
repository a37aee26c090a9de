//! Reductions, scans and sorting.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, OpKind, Type, Value, sym};

use super::builder::dims;
use super::movement::{axes_of, single};
use super::sizes::{MAX_SIZES, Size};
use super::{Hlo, Table};

pub const TABLE: Table = &[
    (&[tf::All, tf::Any, tf::Max, tf::Min, tf::Prod, tf::Sum], reduction),
    (&[tf::ArgMax, tf::ArgMin], extreme),
    (&[tf::Cumsum], running_sum),
    (&[tf::TopKV2], top),
];

/// The value that changes nothing under `kind`.
pub fn neutral(h: &Hlo<'_>, kind: OpKind, element: Type) -> Value {
    match kind {
        hlo::Add | hlo::Or => h.scalar(element, 0.0),
        hlo::And | hlo::Multiply => h.scalar(element, 1.0),
        _ => h.constant(crate::expand::limit(element, kind == hlo::Minimum)),
    }
}

/// Half-precision sums are made in `f32`, as TensorFlow's are.
pub fn accumulator(kind: OpKind, element: Type) -> Type {
    if kind == hlo::Add && element.is_float() && element.bit_width() < Some(32) {
        Type::f32()
    } else {
        element
    }
}

fn reduction(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let kind = match op.kind() {
        tf::All => hlo::And,
        tf::Any => hlo::Or,
        tf::Max => hlo::Maximum,
        tf::Min => hlo::Minimum,
        tf::Prod => hlo::Multiply,
        _ => hlo::Add,
    };
    let mut axes = axes_of(x, op.operand(1))?;
    axes.sort_unstable();
    axes.dedup();
    let (element, sizes) = (accumulator(kind, x.ty().element()), h.sizes_of(x));
    let reduced = match Size::all_known(&sizes).as_deref() {
        // Consumers fold arithmetic on the parts of a shape, but not reductions.
        Some(&[count])
            if element.is_int() && axes == [0] && (1..=MAX_SIZES as i64).contains(&count) =>
        {
            let parts = (0..count).map(|at| h.static_slice(x, &[at], &[at + 1], &[1]));
            parts.reduce(|all, part| h.op(kind, &[all, part]))?
        }
        _ => {
            let new = h.new_op(hlo::Reduce, &[h.convert(x, element), neutral(h, kind, element)]);
            h.infer(
                new.attr(sym!("dimensions"), dims(&axes)).region(h.combiner(kind, element)),
                element,
            )
        }
    };
    let kept = |(axis, size)| {
        if axes.contains(&axis) {
            op.flag(sym!("keep_dims")).then_some(Size::Known(1))
        } else {
            Some(size)
        }
    };
    let sizes: Vec<Size> = (0..).zip(sizes).filter_map(kept).collect();
    let reduced = h.convert(reduced, x.ty().element());
    if reduced.ty().rank() == Some(sizes.len()) {
        h.sizes.remember(reduced, &sizes);
        return Some(vec![reduced]);
    }
    Some(vec![h.reshape(reduced, &sizes)])
}

/// The first of equal elements wins.
fn extreme(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let axis = *axes_of(x, op.operand(1))?.first()?;
    let (kind, direction) =
        if op.is(tf::ArgMax) { (hlo::Maximum, "GT") } else { (hlo::Minimum, "LT") };
    let elements = [x.ty().element(), Type::i32()];
    let body = h.region(&elements.repeat(2), |arguments| {
        let [a, i, b, j] = arguments[..] else { unreachable!("the region has four arguments") };
        let wins_tie = h.op(hlo::And, &[h.compare("EQ", a, b), h.compare("LT", i, j)]);
        let wins = h.op(hlo::Or, &[h.compare(direction, a, b), wins_tie]);
        vec![h.op(hlo::Select, &[wins, a, b]), h.op(hlo::Select, &[wins, i, j])]
    });
    let positions = h.iota(&h.sizes_of(x), axis as usize, Type::i32());
    let new = h.new_op(
        hlo::Reduce,
        &[x, positions, neutral(h, kind, elements[0]), h.scalar(Type::i32(), 0.0)],
    );
    let found = h.infer_all(new.attr(sym!("dimensions"), dims(&[axis])).region(body), &elements)[1];
    Some(vec![h.convert(found, op.ty().element())])
}

/// A window as long as the axis, which must therefore be fixed.
fn running_sum(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, axis) = (op.operand(0), *axes_of(op.operand(0), op.operand(1))?.first()? as usize);
    let (sizes, element) = (h.sizes_of(x), accumulator(hlo::Add, x.ty().element()));
    let length = sizes[axis].known().filter(|&length| length > 0)?;
    let (mut window, mut padding) = (vec![1; sizes.len()], vec![0; 2 * sizes.len()]);
    let (shift, front) =
        (i64::from(op.flag(sym!("exclusive"))), usize::from(op.flag(sym!("reverse"))));
    window[axis] = length;
    (padding[2 * axis + front], padding[2 * axis + 1 - front]) = (length - 1 + shift, -shift);
    let new = (h.new_op(hlo::ReduceWindow, &[h.convert(x, element), h.scalar(element, 0.0)]))
        .attr(sym!("window_dimensions"), dims(&window))
        .attr(sym!("padding"), Attr::dense_ints(Type::i64(), &[sizes.len() as i64, 2], &padding));
    Some(vec![h.convert(
        h.sized(new.region(h.combiner(hlo::Add, element)), &sizes, element),
        x.ty().element(),
    )])
}

fn top(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let mut sizes = h.sizes_of(x);
    let last = sizes.len().checked_sub(1)?;
    let elements = [x.ty().element(), op.result(1).ty().element()];
    let comparator = h.region(&[elements[0], elements[0], elements[1], elements[1]], |pair| {
        vec![h.compare("GT", pair[0], pair[1])]
    });
    let new = h.new_op(hlo::Sort, &[x, h.iota(&sizes, last, elements[1])]).region(comparator);
    let sorted = h.infer_all(
        new.attr(sym!("dimension"), last as i64).attr(sym!("is_stable"), true),
        &elements,
    );
    sizes[last] =
        single(op.operand(1)).map(Size::Known).or_else(|| h.elements(op.operand(1))?.pop())?;
    Some(
        sorted
            .into_iter()
            .map(|all| h.slice(all, &vec![Size::Known(0); sizes.len()], &sizes))
            .collect(),
    )
}
