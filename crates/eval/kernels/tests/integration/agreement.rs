//! Whatever is hidden from `infer`, what it claims must hold for the result of `eval`.

use tfmill_kernels::eval;
use tfmill_semantics::{
    BinaryOp, CompareOp, Dims, Equation, Facts, PadMode, Prim, Reducer, SliceMasks, UNKNOWN, infer,
};
use tfmill_tensor::{DType, Tensor};

struct Random(u64);

impl Random {
    fn within(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        low + (self.0 >> 33) as i64 % (high - low + 1)
    }

    fn coin(&mut self) -> bool {
        self.within(0, 1) == 1
    }

    fn ints(&mut self, shape: &[i64], low: i64, high: i64) -> Tensor {
        let values: Vec<i64> =
            (0..shape.iter().product()).map(|_| self.within(low, high)).collect();
        Tensor::from_ints(DType::I32, shape, values)
    }

    /// A small tensor, which may be empty.
    fn tensor(&mut self, low: i64, high: i64) -> Tensor {
        let shape: Dims = (0..self.within(0, 3)).map(|_| (self.within(1, 10) / 3).min(3)).collect();
        self.ints(&shape, low, high)
    }
}

const KINDS: i64 = 30;

/// A primitive with operands that are often, but not always, valid.
fn case(kind: i64, r: &mut Random) -> (Prim, Vec<Tensor>) {
    let (x, y) = (r.tensor(-9, 9), r.tensor(-9, 9));
    let rank = [x.rank() as i64];
    let (axis, small) = (r.ints(&[], -3, 2), r.within(-2, 2));
    let length = [r.within(0, 3)];
    let mut mask = || r.within(0, 7) & r.within(0, 7);
    let masks = SliceMasks {
        begin: mask(),
        end: mask(),
        ellipsis: mask(),
        new_axis: mask(),
        shrink: mask(),
    };
    let mode = [PadMode::Constant, PadMode::Reflect, PadMode::Symmetric][r.within(0, 2) as usize];
    let (a, b) = (r.coin(), r.coin());
    match kind {
        0 => (Prim::Binary(BinaryOp::FloorDiv), vec![x, y]),
        1 => (Prim::Compare(CompareOp::Less), vec![x, y]),
        2 => {
            (Prim::Reduce { reducer: Reducer::Mean, keep_dims: a }, vec![x, r.ints(&length, -2, 2)])
        }
        3 => (Prim::ArgReduce { largest: a, index: DType::I64 }, vec![x, axis]),
        4 => (Prim::Scan { reducer: Reducer::Sum, exclusive: a, reverse: b }, vec![x, axis]),
        5 => (Prim::MatMul { transpose_lhs: a, transpose_rhs: b }, vec![x, y]),
        6 => (Prim::Einsum(Equation::parse("a...,...a->...").unwrap().into()), vec![x, y]),
        7 => (Prim::Reshape, vec![x, r.ints(&length, -1, 3)]),
        8 => (Prim::ExpandDims, vec![x, axis]),
        9 => (Prim::Squeeze(a.then_some(small).into_iter().collect()), vec![x]),
        10 => (Prim::Transpose, vec![x, r.ints(&rank, 0, 2)]),
        11 => (Prim::BroadcastTo, vec![x, r.ints(&length, 0, 3)]),
        12 => (Prim::Tile, vec![x, r.ints(&rank, 0, 2)]),
        13 => (Prim::Reverse, vec![x, r.ints(&length, -2, 2)]),
        14 => (Prim::Pad(mode), vec![x, r.ints(&[rank[0], 2], 0, 2)]),
        15 => (Prim::Concat, vec![x, y, axis]),
        16 => (Prim::Pack { axis: small }, vec![x, y]),
        17 => (Prim::Unpack { axis: small, count: 2 }, vec![x]),
        18 => (Prim::Split { count: 2 }, vec![x, axis]),
        19 => (Prim::SplitSizes { count: 2 }, vec![x, r.ints(&[2], -1, 2), axis]),
        20 => (Prim::Slice, vec![x, r.ints(&rank, -1, 2), r.ints(&rank, -1, 2)]),
        21 => {
            let bounds = [4, 4, 2].map(|limit| r.ints(&length, -limit, limit));
            (Prim::StridedSlice(masks), [x].into_iter().chain(bounds).collect())
        }
        22 => (Prim::Gather { batch_dims: small }, vec![x, r.tensor(0, 1), axis]),
        23 => (Prim::GatherNd, vec![x, r.tensor(0, 1)]),
        24 => (Prim::OneHot { axis: small }, vec![x, axis, Tensor::scalar(1), Tensor::scalar(0)]),
        25 => (Prim::Range, vec![r.ints(&[], -9, 9), r.ints(&[], -9, 9), axis]),
        26 => (Prim::TopK { index: DType::I32 }, vec![x, axis]),
        27 => (Prim::Band, vec![x, axis, Tensor::scalar(small)]),
        28 => (Prim::Scatter { adds: a }, vec![x, r.tensor(0, 1), y]),
        _ => (Prim::NonZero, vec![x]),
    }
}

/// Operands of which some sizes, ranks and values are hidden.
struct Partial(Vec<(Option<Dims>, Option<Tensor>)>);

impl Partial {
    fn of(operands: &[Tensor], r: &mut Random) -> Self {
        let hide = |x: &Tensor| match r.within(0, 5) {
            0 => (None, None),
            1 | 2 => {
                let sizes = x.shape().iter().map(|&size| if r.coin() { size } else { UNKNOWN });
                (Some(sizes.collect()), None)
            }
            _ => (Some(x.shape().into()), Some(x.clone())),
        };
        Self(operands.iter().map(hide).collect())
    }
}

impl Facts for Partial {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn shape(&self, operand: usize) -> Option<&[i64]> {
        self.0[operand].0.as_deref()
    }

    fn value(&self, operand: usize) -> Option<Tensor> {
        self.0[operand].1.clone()
    }
}

#[test]
fn partial_shapes_admit_the_computed_result() {
    for kind in 0..KINDS {
        let (mut r, mut valid) = (Random(kind as u64), 0);
        for _ in 0..1500 {
            let (prim, operands) = case(kind, &mut r);
            let claimed = infer(&prim, &Partial::of(&operands, &mut r));
            let Ok(results) = eval(&prim, &operands) else { continue };
            valid += 1;
            let claimed = claimed.unwrap_or_else(|why| panic!("{prim:?} {operands:?}: {why}"));
            assert_eq!(claimed.len(), results.len());
            for (claim, result) in claimed.iter().zip(&results) {
                let merged = tfmill_semantics::dims::merge(claim.as_deref(), Some(result.shape()));
                assert!(merged.is_ok(), "{prim:?} {operands:?}: {claim:?} but {result:?}");
            }
        }
        assert!(valid >= 10, "only {valid} cases of kind {kind} were valid");
    }
}
