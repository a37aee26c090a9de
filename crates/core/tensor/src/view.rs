//! Permuted views of a row-major buffer.

use std::io;

use bytes::Bytes;
use smallvec::SmallVec;

const TILE: usize = 64;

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
        self.copy_to(width, &mut out);
        out
    }

    pub fn copy_to(&self, width: usize, out: &mut [u8]) {
        gather_into(&self.base, &self.sizes, &self.strides, width, out);
    }

    /// Gathers a slab at a time, so that the whole is never in memory, and the slab stays in cache.
    pub fn write_to(&self, width: usize, out: &mut dyn io::Write) -> io::Result<()> {
        const SLAB_BYTES: usize = 1 << 19;
        let axis = self.sizes.iter().position(|&size| size > 1).unwrap_or(0);
        let (rows, row_bytes) = (self.sizes[axis], self.base.len() / self.sizes[axis]);
        let step = (SLAB_BYTES / row_bytes).max(1).next_multiple_of(TILE).min(rows);
        let (mut sizes, mut buffer) = (self.sizes.clone(), vec![0; step * row_bytes]);
        for first in (0..rows).step_by(step) {
            sizes[axis] = step.min(rows - first);
            let slab = &mut buffer[..sizes[axis] * row_bytes];
            let source = &self.base[first * self.strides[axis] * width..];
            gather_into(source, &sizes, &self.strides, width, slab);
            out.write_all(slab)?;
        }
        Ok(())
    }
}

fn gather_into(source: &[u8], sizes: &Sizes, strides: &Sizes, width: usize, out: &mut [u8]) {
    match width {
        1 => gather_tiles::<1>(source, sizes, strides, out),
        2 => gather_tiles::<2>(source, sizes, strides, out),
        4 => gather_tiles::<4>(source, sizes, strides, out),
        8 => gather_tiles::<8>(source, sizes, strides, out),
        _ => gather_tiles::<16>(source, sizes, strides, out),
    }
}

/// Copies square tiles over two axes: the one contiguous in the output and the one contiguous in
/// the source. Each goes through a buffer, since rows a power of two apart share a set of the cache.
fn gather_tiles<const WIDTH: usize>(source: &[u8], sizes: &Sizes, strides: &Sizes, out: &mut [u8]) {
    let ((source, _), (out, _)) = (source.as_chunks::<WIDTH>(), out.as_chunks_mut::<WIDTH>());
    let out_strides =
        row_major_strides(&SmallVec::<[i64; 6]>::from_iter(sizes.iter().map(|&x| x as i64)));
    let contiguous =
        |strides: &Sizes| (0..sizes.len()).rfind(|&axis| strides[axis] == 1 && sizes[axis] > 1);
    let column_axis = contiguous(&out_strides).unwrap_or(0);
    let row_axis = contiguous(strides).unwrap_or(column_axis);

    let mut outer = sizes.clone();
    let columns = std::mem::replace(&mut outer[column_axis], 1);
    let rows = std::mem::replace(&mut outer[row_axis], 1);
    let (column_stride, row_stride) = (strides[column_axis], out_strides[row_axis]);
    let mut tile = [[[0; WIDTH]; TILE]; TILE];
    for plane in 0..outer.iter().product() {
        let source = &source[offset_in(&outer, strides, plane)..];
        let out = &mut out[offset_in(&outer, &out_strides, plane)..];
        if rows == 1 {
            (0..columns).for_each(|column| out[column] = source[column * column_stride]);
            continue;
        }
        for first_row in (0..rows).step_by(TILE) {
            for first_column in (0..columns).step_by(TILE) {
                let (height, length) =
                    (TILE.min(rows - first_row), TILE.min(columns - first_column));
                for (line, column) in tile[..length].iter_mut().zip(first_column..) {
                    line[..height]
                        .copy_from_slice(&source[column * column_stride + first_row..][..height]);
                }
                for row in 0..height {
                    let line = &mut out[(first_row + row) * row_stride + first_column..][..length];
                    line.iter_mut().zip(&tile).for_each(|(slot, column)| *slot = column[row]);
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
