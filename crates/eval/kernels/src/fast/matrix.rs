//! A safe face for the `matrixmultiply` crate.

/// A matrix inside a slice.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub columns: usize,
    pub row_step: usize,
    pub column_step: usize,
}

impl<'a> Matrix<'a> {
    pub fn row_major(values: &'a [f32], rows: usize, columns: usize) -> Self {
        Self { values, rows, columns, row_step: columns, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }

    pub fn row_range(self, first: usize, rows: usize) -> Self {
        Self { values: &self.values[first * self.row_step..], rows, ..self }
    }

    pub fn column_range(self, first: usize, columns: usize) -> Self {
        self.transposed().row_range(first, columns).transposed()
    }

    /// Whether it has elements, and all lie inside the slice.
    fn is_in_bounds(self) -> bool {
        let reach = |count: usize, step| count.checked_sub(1)?.checked_mul(step);
        let last =
            || reach(self.rows, self.row_step)?.checked_add(reach(self.columns, self.column_step)?);
        last().is_some_and(|last| last < self.values.len())
    }
}

/// Writes `a * b` to `out`, whose rows are `row_step` apart. No matrix may be empty.
#[allow(unsafe_code)]
pub fn multiply(a: Matrix<'_>, b: Matrix<'_>, out: &mut [f32], row_step: usize) {
    let product = Matrix { row_step, ..Matrix::row_major(out, a.rows, b.columns) };
    assert!(a.columns == b.rows && row_step >= b.columns);
    assert!(a.is_in_bounds() && b.is_in_bounds() && product.is_in_bounds());
    // SAFETY: the library takes only pointers. All three matrices were just seen to lie inside
    // their slices, the rows of the product do not overlap, and `out` is borrowed mutably.
    unsafe {
        matrixmultiply::sgemm(
            a.rows,
            a.columns,
            b.columns,
            1.0,
            a.values.as_ptr(),
            a.row_step as isize,
            a.column_step as isize,
            b.values.as_ptr(),
            b.row_step as isize,
            b.column_step as isize,
            0.0,
            out.as_mut_ptr(),
            row_step as isize,
            1,
        );
    }
}
