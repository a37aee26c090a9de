//! Tells what a region that only compares and selects does, by trying it on each order of its
//! arguments. NaNs are not tried: TensorFlow leaves their place in an order open.

use tfmill_ir::{HashMap, Region, Value, sym};

use crate::attrs::case_of;
use crate::{stable_kind, stablehlo as hlo};

/// With these, two numbers take every order among themselves and against zero.
const SAMPLES: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];

fn pairs() -> impl Iterator<Item = (f64, f64)> {
    SAMPLES.into_iter().flat_map(|a| SAMPLES.map(|b| (a, b)))
}

/// The arguments that are not given may not matter.
fn evaluate(region: Region, arguments: &[f64]) -> Option<Vec<f64>> {
    let mut known: HashMap<Value, f64> =
        region.arguments().zip(arguments.iter().copied()).collect();
    for op in region.ops().filter(|op| op.operand_count() > 0) {
        let constant = |value: Value| {
            value.constant_tensor()?.splat_value().filter(|&k| k == 0.0 || k.is_nan())
        };
        let x: Vec<f64> = op
            .operands()
            .map(|value| known.get(&value).copied().or_else(|| constant(value)))
            .collect::<Option<_>>()?;
        let is_flag = |value: Value| value.ty().element().bit_width() == Some(1);
        let value = match stable_kind(op.kind()) {
            hlo::Return => return Some(x),
            hlo::And | hlo::Or if !is_flag(op.operand(0)) => return None,
            hlo::And | hlo::Minimum => x[0].min(x[1]),
            hlo::Maximum | hlo::Or => x[0].max(x[1]),
            hlo::Select => x[if x[0] == 0.0 { 2 } else { 1 }],
            hlo::Compare => f64::from(match case_of(op, sym!("comparison_direction"))? {
                "EQ" => x[0] == x[1],
                "NE" => x[0] != x[1],
                "GE" => x[0] >= x[1],
                "GT" => x[0] > x[1],
                "LE" => x[0] <= x[1],
                _ => x[0] < x[1],
            }),
            _ => return None,
        };
        known.insert(op.result(0), value);
    }
    None
}

/// For a reducer of values and their positions that keeps the first extreme: whether it is the largest.
pub fn keeps_largest(region: Region) -> Option<bool> {
    [true, false].into_iter().find(|&is_largest| {
        pairs()
            .flat_map(|pair| {
                [(pair, 0.0, 1.0), (pair, 1.0, 0.0), (pair, 2.0, 1.0), (pair, 1.0, 2.0)]
            })
            .all(|((a, b), i, j)| {
                let first_wins = if a == b { i < j } else { (a > b) == is_largest };
                evaluate(region, &[a, i, b, j])
                    == Some(if first_wins { vec![a, i] } else { vec![b, j] })
            })
    })
}

/// For a comparator that looks only at the first input: whether it sorts that in falling order.
pub fn sorts_down(region: Region) -> Option<bool> {
    [true, false].into_iter().find(|&is_falling| {
        pairs().all(|(a, b)| {
            evaluate(region, &[a, b])
                == Some(vec![f64::from(if is_falling { a > b } else { a < b })])
        })
    })
}
