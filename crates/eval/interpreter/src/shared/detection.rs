//! Non-maximum suppression.

use tfmill_ir::Tensor;

use crate::Result;
use crate::fault::check;
use crate::math::Math;

pub struct Suppression {
    pub limit: i64,
    pub max_overlap: f32,
    pub min_score: f32,
    /// Above zero, an overlap lowers a score instead of dropping its box.
    pub sigma: f32,
}

impl Suppression {
    /// The operands after the boxes and scores, as far as the op has them.
    pub fn of(operands: &[Tensor]) -> Result<Self> {
        let float = |index: usize, default| operands.get(index).map_or(Ok(default), Math::float);
        Ok(Self {
            limit: operands[2].int()?,
            max_overlap: float(3, 0.5)? as f32,
            min_score: float(4, f64::NEG_INFINITY)? as f32,
            sigma: float(5, 0.0)? as f32,
        })
    }

    /// The positions of the boxes that are kept, best first, and their scores.
    pub fn apply(&self, boxes: &Tensor, scores: &Tensor) -> Result<[Tensor; 2]> {
        check!(boxes.shape() == [scores.sizes::<1>()?[0], 4], "each box needs a score and 4 sides");
        let singles = |x: &Tensor| x.floats().map(|x| Vec::from_iter(x.iter().map(|&x| x as f32)));
        let sides = singles(boxes)?;
        let boxes = sides.as_chunks::<4>().0;
        let mut left: Vec<(usize, f32)> = singles(scores)?.into_iter().enumerate().collect();
        let (mut kept, mut kept_scores) = (Vec::new(), Vec::new());
        while (kept.len() as i64) < self.limit {
            left.retain(|&(_, score)| score > self.min_score);
            let better = |best: usize, at: usize| if left[at].1 > left[best].1 { at } else { best };
            let Some(best) = (0..left.len()).reduce(better) else { break };
            let (best, score) = left.remove(best);
            kept.push(best as i32);
            kept_scores.push(score);
            for (other, score) in &mut left {
                let shared = overlap(boxes[best], boxes[*other]);
                if self.sigma > 0.0 {
                    *score *= (-0.5 / self.sigma * shared * shared).exp();
                } else if shared > self.max_overlap {
                    *score = f32::NEG_INFINITY;
                }
            }
        }
        Ok([Tensor::vector(&kept), Tensor::vector(&kept_scores).cast(scores.dtype())?])
    }
}

/// Intersection over union. A box is two opposite corners.
fn overlap(a: [f32; 4], b: [f32; 4]) -> f32 {
    let span = |x: [f32; 4], axis: usize| (x[axis].min(x[axis + 2]), x[axis].max(x[axis + 2]));
    let shared = |a, b, axis| {
        let (a, b) = (span(a, axis), span(b, axis));
        (a.1.min(b.1) - a.0.max(b.0)).max(0.0)
    };
    let area = |a, b| shared(a, b, 0) * shared(a, b, 1);
    if area(a, a) <= 0.0 || area(b, b) <= 0.0 {
        return 0.0;
    }
    area(a, b) / (area(a, a) + area(b, b) - area(a, b))
}
