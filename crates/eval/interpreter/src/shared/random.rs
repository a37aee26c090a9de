//! Random numbers. They are the same on each run, but are not those that another runtime draws.

use tfmill_ir::{DType, Tensor};
use tfmill_semantics::dims;

use crate::Result;
use crate::math::{Math, count};
use crate::state::State;

/// SplitMix64, from this seed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Dice(pub u64);

impl Dice {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }

    /// `limit` is positive.
    pub fn below(&mut self, limit: i64) -> i64 {
        (self.bits() % limit as u64) as i64
    }

    /// It has 24 bits, so it stays below 1 as an `f32`.
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 40) as f64 / f64::from(1 << 24)
    }

    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.uniform()).ln()).sqrt();
        radius * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

pub fn sample(state: &mut State, is_normal: bool, shape: &Tensor, dtype: DType) -> Result<Tensor> {
    let shape = shape.ints()?;
    shape.iter().try_for_each(|&size| count(size).map(drop))?;
    let next = |_| if is_normal { state.dice.normal() } else { state.dice.uniform() };
    Tensor::from_vec(&shape, (0..count(dims::product(&shape)?)?).map(next).collect()).cast(dtype)
}
