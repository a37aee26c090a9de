//! The discrete Fourier transform, by Cooley and Tukey's method for any factors of the length.

use tfmill_semantics::Result;
use tfmill_tensor::{Complex64, Tensor};

use crate::lanes::Lane;

pub fn transform(x: &Tensor, inverse: bool) -> Result<Tensor> {
    let values = Complex64::load(x)?;
    if values.is_empty() {
        return Ok(x.clone());
    }
    let length = x.shape()[x.rank() - 1] as usize;
    let (turn, scale) = if inverse { (1.0, 1.0 / length as f64) } else { (-1.0, 1.0) };
    let root = |index: usize| {
        let angle = turn * std::f64::consts::TAU * index as f64 / length as f64;
        Complex64::new(libm::cos(angle), libm::sin(angle))
    };
    let roots: Vec<Complex64> = (0..length).map(root).collect();
    let (mut out, mut scratch) = (values.clone(), roots.clone());
    for (line, out) in values.chunks(length).zip(out.chunks_mut(length)) {
        transform_every(line, 1, &roots, out, &mut scratch);
        out.iter_mut().for_each(|value| *value *= scale);
    }
    Ok(Complex64::store(x.dtype(), x.shape(), out))
}

/// Transforms every `step`th element of `line`.
fn transform_every(
    line: &[Complex64],
    step: usize,
    roots: &[Complex64],
    out: &mut [Complex64],
    scratch: &mut [Complex64],
) {
    let length = out.len();
    let Some(factor) = (2..=length).find(|&factor| length.is_multiple_of(factor)) else {
        out[0] = line[0];
        return;
    };
    let part = length / factor;
    for (first, out) in out.chunks_mut(part).enumerate() {
        transform_every(&line[first * step..], step * factor, roots, out, scratch);
    }
    scratch[..length].copy_from_slice(out);
    for (bin, out) in out.iter_mut().enumerate() {
        let term = |first| scratch[first * part + bin % part] * roots[first * bin % length * step];
        *out = (0..factor).map(term).sum();
    }
}
