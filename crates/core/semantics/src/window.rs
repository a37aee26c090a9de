//! Windows that slide along an axis, as in convolution and pooling.

use crate::{Result, UNKNOWN, dims, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// Enough that the window stops once for each stride of the input.
    Same,
    Explicit(i64, i64),
}

impl Padding {
    pub const NONE: Self = Self::Explicit(0, 0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// May be unknown.
    pub size: i64,
    pub stride: i64,
    pub dilation: i64,
    pub padding: Padding,
}

impl Window {
    /// The padding before and after an axis of a known size. An odd amount has more after.
    pub fn margins(self, input: i64) -> Result<(i64, i64)> {
        if let Padding::Explicit(before, after) = self.padding {
            return Ok((before, after));
        }
        let last_start = (self.positions(input)? - 1) * self.stride;
        let reach = dims::multiply((self.size - 1).max(0), self.dilation)?;
        let total = (last_start - input + 1).saturating_add(reach).max(0);
        Ok((total / 2, total - total / 2))
    }

    /// How many times the window stops along an axis of size `input`.
    pub fn positions(self, input: i64) -> Result<i64> {
        require(self.stride > 0 && self.dilation > 0, "a stride or dilation is not positive")?;
        let starts = match self.padding {
            _ if input == UNKNOWN => return Ok(UNKNOWN),
            Padding::Same => input,
            Padding::Explicit(..) if self.size == UNKNOWN => return Ok(UNKNOWN),
            Padding::Explicit(before, after) => {
                let padded = input.saturating_add(before).saturating_add(after).max(0);
                let reach = dims::multiply((self.size - 1).max(0), self.dilation)?;
                dims::subtract(padded, reach)?
            }
        };
        Ok((starts as u64).div_ceil(self.stride as u64) as i64)
    }
}
