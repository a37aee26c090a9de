//! Permuted views of a row-major buffer.

use bytes::Bytes;
use smallvec::SmallVec;

type Sizes = SmallVec<[usize; 6]>;

/// The distance, in elements, between neighbours along each axis of a row-major array.
pub fn row_major_strides(shape: &[i64]) -> SmallVec<[usize; 6]> {
    let mut strides = Sizes::from_elem(1, shape.len());
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis] as usize);
    }
    strides
}

/// Has at least one element. Its sizes are its own, so the tensor above it may be reshaped freely.
pub(crate) struct View {
    base: Bytes,
    sizes: Sizes,
    strides: Sizes,
}

impl View {
    pub fn of(base: Bytes, shape: &[i64]) -> Self {
        let sizes = shape.iter().map(|&size| size as usize).collect();
        Self { base, sizes, strides: row_major_strides(shape) }
    }

    pub fn has_shape(&self, shape: &[i64]) -> bool {
        self.sizes.iter().map(|&size| size as i64).eq(shape.iter().copied())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.base.as_ptr() == other.base.as_ptr()
            && self.sizes == other.sizes
            && self.strides == other.strides
    }

    pub fn permuted(&self, permutation: &[usize]) -> Self {
        let pick = |from: &Sizes| permutation.iter().map(|&axis| from[axis]).collect();
        Self { base: self.base.clone(), sizes: pick(&self.sizes), strides: pick(&self.strides) }
    }

    /// The position in the base of the element at a row-major `index` of the view.
    pub fn offset(&self, index: usize) -> usize {
        offset_in(&self.sizes, &self.strides, index)
    }

    pub fn element(&self, index: usize, width: usize) -> &[u8] {
        &self.base[self.offset(index) * width..][..width]
    }

    pub fn gather(&self, width: usize) -> Vec<u8> {
        let mut out = vec![0; self.base.len()];
        match width {
            1 => self.gather_into::<1>(&mut out),
            2 => self.gather_into::<2>(&mut out),
            4 => self.gather_into::<4>(&mut out),
            8 => self.gather_into::<8>(&mut out),
            _ => self.gather_into::<16>(&mut out),
        }
        out
    }

    /// Copies square tiles over two axes, the one contiguous in the output and the one contiguous
    /// in the base, so that both reads and writes stay within a few cache lines.
    fn gather_into<const WIDTH: usize>(&self, out: &mut [u8]) {
        const TILE: usize = 32;
        let (source, _) = self.base.as_chunks::<WIDTH>();
        let (out, _) = out.as_chunks_mut::<WIDTH>();
        let shape: SmallVec<[i64; 6]> = self.sizes.iter().map(|&size| size as i64).collect();
        let out_strides = row_major_strides(&shape);
        let contiguous = |strides: &Sizes| {
            (0..strides.len())
                .rfind(|&axis| strides[axis] == 1 && self.sizes[axis] > 1)
                .unwrap_or(0)
        };
        let (column_axis, row_axis) = (contiguous(&out_strides), contiguous(&self.strides));

        let mut outer = self.sizes.clone();
        let columns = std::mem::replace(&mut outer[column_axis], 1);
        let rows = std::mem::replace(&mut outer[row_axis], 1);
        let (column_stride, row_stride) = (self.strides[column_axis], out_strides[row_axis]);
        for plane in 0..outer.iter().product() {
            let source = &source[offset_in(&outer, &self.strides, plane)..];
            let out = &mut out[offset_in(&outer, &out_strides, plane)..];
            for first_row in (0..rows).step_by(TILE) {
                for first_column in (0..columns).step_by(TILE) {
                    let last_column = columns.min(first_column + TILE);
                    for row in first_row..rows.min(first_row + TILE) {
                        let line = &mut out[row * row_stride..][first_column..last_column];
                        for (slot, column) in line.iter_mut().zip(first_column..) {
                            *slot = source[row + column * column_stride];
                        }
                    }
                }
            }
        }
    }
}

fn offset_in(sizes: &[usize], strides: &[usize], mut index: usize) -> usize {
    let mut offset = 0;
    for (size, stride) in sizes.iter().zip(strides).rev() {
        offset += index % size * stride;
        index /= size;
    }
    offset
}
