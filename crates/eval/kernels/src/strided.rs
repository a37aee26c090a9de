//! Walks an index space row by row, tracking the matching position in several operands.

use smallvec::SmallVec;
use tfmill_tensor::row_major_strides;

/// How far an operand's position moves with each axis of the space.
pub type Strides = SmallVec<[isize; 6]>;

/// The strides of an operand of shape `from` that is broadcast to `rank` axes.
pub fn broadcast_strides(from: &[i64], rank: usize) -> Strides {
    let own = row_major_strides(from).into_iter().zip(from);
    let own = own.map(|(stride, &size)| if size == 1 { 0 } else { stride as isize });
    std::iter::repeat_n(0, rank - from.len()).chain(own).collect()
}

/// The positions, in one operand, of one row of the space.
#[derive(Clone, Copy)]
pub struct Row {
    pub start: usize,
    pub step: isize,
    pub len: usize,
}

impl Row {
    pub fn at(self, index: usize) -> usize {
        self.start.wrapping_add_signed(self.step * index as isize)
    }

    pub fn positions(self) -> impl Iterator<Item = usize> {
        (0..self.len).map(move |index| self.at(index))
    }
}

/// Visits the rows of `shape` in order. Axes are joined where they can be, to make rows long.
pub fn for_each_row<const N: usize>(
    shape: &[i64],
    mut starts: [usize; N],
    strides: [&[isize]; N],
    visit: &mut dyn FnMut([Row; N]),
) {
    if shape.contains(&0) {
        return;
    }
    let mut axes: SmallVec<[(usize, [isize; N]); 6]> = SmallVec::new();
    for (axis, &size) in shape.iter().enumerate().filter(|(_, size)| **size != 1) {
        let steps = strides.map(|strides| strides[axis]);
        match axes.last_mut() {
            Some(outer) if outer.1 == steps.map(|step| step * size as isize) => {
                *outer = (outer.0 * size as usize, steps);
            }
            _ => axes.push((size as usize, steps)),
        }
    }
    let (len, steps) = axes.pop().unwrap_or((1, [0; N]));
    let mut index: SmallVec<[usize; 6]> = SmallVec::from_elem(0, axes.len());
    'rows: loop {
        visit(std::array::from_fn(|i| Row { start: starts[i], step: steps[i], len }));
        for (position, (size, steps)) in index.iter_mut().zip(&axes).rev() {
            let moves = if *position + 1 < *size { 1 } else { -(*position as isize) };
            *position = position.wrapping_add_signed(moves);
            for (start, step) in starts.iter_mut().zip(steps) {
                *start = start.wrapping_add_signed(step * moves);
            }
            if *position > 0 {
                continue 'rows;
            }
        }
        return;
    }
}

/// Visits the rows of `shape` in operands of these shapes, which are broadcast to it.
pub fn for_each_broadcast_row<const N: usize>(
    shape: &[i64],
    operands: [&[i64]; N],
    visit: &mut dyn FnMut([Row; N]),
) {
    let strides = operands.map(|from| broadcast_strides(from, shape.len()));
    for_each_row(shape, [0; N], std::array::from_fn(|i| &strides[i][..]), visit);
}
