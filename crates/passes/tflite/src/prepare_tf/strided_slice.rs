//! Gives a strided slice one entry for each axis: no ellipsis, no new axes, and none left out.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Rule, rule, sym};

use crate::build::{Build, is_spellable};

pub static RULES: &[Rule] = &[rule(tf::StridedSlice, spell_out)];

#[derive(Clone, Copy)]
struct Entry {
    bounds: [i64; 3],
    /// Whether it starts at the edge, ends at the edge, and drops its axis.
    flags: [bool; 3],
    is_new: bool,
}

impl Entry {
    fn whole(end: i64) -> Self {
        Self { bounds: [0, end, 1], flags: [true, true, false], is_new: false }
    }
}

fn spell_out(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, shape) = (op.operand(0), op.operand(0).ty().shape()?);
    let [begin, end, strides] = [1, 2, 3].map(|index| op.operand(index).constant_ints());
    let (begin, end, strides) = (begin?, end?, strides?);
    let masks = [sym!("begin_mask"), sym!("end_mask"), sym!("shrink_axis_mask")];
    let has = |mask, index: usize| op.int_attr(mask).unwrap_or(0) >> index & 1 == 1;
    (begin.len() < 32 && [end.len(), strides.len()] == [begin.len(); 2]).then_some(())?;
    let (ellipsis, new_axis) = (sym!("ellipsis_mask"), sym!("new_axis_mask"));
    let named = (0..begin.len()).filter(|&i| !has(ellipsis, i) && !has(new_axis, i)).count();
    (named < shape.len().max(begin.len())).then_some(())?;

    let mut entries = Vec::new();
    for index in 0..begin.len() {
        if has(ellipsis, index) {
            entries.extend(vec![Entry::whole(0); shape.len().checked_sub(named)?]);
        } else {
            let is_new = has(new_axis, index);
            let flags =
                if is_new { Entry::whole(0).flags } else { masks.map(|mask| has(mask, index)) };
            entries.push(Entry {
                bounds: [begin[index], end[index], strides[index]],
                flags,
                is_new,
            });
        }
    }
    let mut sizes = shape.iter().copied();
    let widened = entries.iter().map(|entry| if entry.is_new { Some(1) } else { sizes.next() });
    let mut widened: Vec<i64> = widened.collect::<Option<_>>()?;
    entries.extend(sizes.clone().map(|size| Entry::whole(size.max(0))));
    widened.extend(sizes);
    (widened.len() == shape.len() || is_spellable(&widened)).then_some(())?;

    let b = Build::plain(ed, op);
    let x = match widened.len() == shape.len() {
        true => x,
        false => b.typed(b.op(tf::Reshape, &[x, b.ints(&widened)]), x.ty().with_shape(&widened)),
    };
    let mut new = b.op(tf::StridedSlice, &[x]).attr(ellipsis, 0i64).attr(new_axis, 0i64);
    for (index, mask) in masks.into_iter().enumerate() {
        let bounds: Vec<i64> = entries.iter().map(|entry| entry.bounds[index]).collect();
        let element = op.operand(1).ty().element();
        new = new.operand(b.constant(Attr::dense_ints(element, &[bounds.len() as i64], &bounds)));
        new = new.attr(
            mask,
            entries.iter().rev().fold(0, |bits, entry| bits << 1 | i64::from(entry.flags[index])),
        );
    }
    b.replace_with(op, new)
}
