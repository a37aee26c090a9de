//! Results that TensorFlow gives, where another answer would be as plausible.

use tfmill_kernels::eval;
use tfmill_semantics::{BinaryOp, PadMode, Prim, Reducer, SliceMasks, UnaryOp};
use tfmill_tensor::{DType, Tensor};

fn run(prim: Prim, operands: &[Tensor]) -> Tensor {
    eval(&prim, operands).unwrap().remove(0)
}

fn binary(op: BinaryOp, x: &[i32], y: &[i32]) -> Tensor {
    run(Prim::Binary(op), &[Tensor::vector(x), Tensor::vector(y)])
}

fn matrix() -> Tensor {
    Tensor::from_vec(&[2, 3], vec![1, 2, 3, 4, 5, 6])
}

#[test]
fn integers_floor_truncate_and_wrap() {
    assert_eq!(binary(BinaryOp::FloorDiv, &[-7, 7], &[2, -2]), Tensor::vector(&[-4, -4]));
    assert_eq!(binary(BinaryOp::FloorMod, &[-7, 7], &[2, -2]), Tensor::vector(&[1, -1]));
    assert_eq!(binary(BinaryOp::Div, &[-7, 7], &[2, -2]), Tensor::vector(&[-3, -3]));
    assert_eq!(binary(BinaryOp::Add, &[i32::MAX], &[1]), Tensor::vector(&[i32::MIN]));
    assert_eq!(binary(BinaryOp::ShiftLeft, &[1], &[35]), Tensor::vector(&[i32::MIN]));
}

#[test]
fn what_fails_at_run_time_has_no_value() {
    let refuses = |prim, operands: &[Tensor]| assert!(eval(&prim, operands).is_err());
    refuses(Prim::Binary(BinaryOp::Div), &[matrix(), Tensor::vector(&[1, 0, 1])]);
    refuses(Prim::Binary(BinaryOp::Pow), &[matrix(), Tensor::scalar(-1)]);
    refuses(Prim::Gather { batch_dims: 0 }, &[matrix(), Tensor::scalar(2)]);
    let sum = Prim::Reduce { reducer: Reducer::Sum, keep_dims: false };
    refuses(sum, &[matrix(), Tensor::vector(&[1, -1])]);
}

#[test]
fn nans_spread_through_extremes() {
    let (x, y) = (Tensor::vector(&[f32::NAN, 1.0]), Tensor::vector(&[1.0, f32::NAN]));
    for op in [BinaryOp::Min, BinaryOp::Max] {
        let result = run(Prim::Binary(op), &[x.clone(), y.clone()]);
        assert!(result.values::<f32>().iter().all(|x| x.is_nan()));
    }
    assert!(run(Prim::Unary(UnaryOp::Relu), &[x]).values::<f32>()[0].is_nan());
}

#[test]
fn a_float_range_multiplies_its_step() {
    let range = run(Prim::Range, &[0.0f32, 1.0, 0.1].map(Tensor::scalar));
    assert_eq!(range.values::<f32>()[7..], [0.7, 0.8, 0.900_000_04]);
}

#[test]
fn casts_truncate_toward_zero() {
    let cast = run(Prim::Cast(DType::I32), &[Tensor::vector(&[-1.9f32, 1.9, f32::NAN])]);
    assert_eq!(cast, Tensor::vector(&[-1, 1, i32::MIN]));
}

#[test]
fn elements_land_in_the_right_places() {
    let ints = |x: Tensor| x.to_ints().unwrap();
    let paddings = Tensor::from_vec(&[2, 2], vec![0, 0, 2, 1]);
    let padded = run(Prim::Pad(PadMode::Reflect), &[matrix(), paddings]);
    assert_eq!(ints(padded), [3, 2, 1, 2, 3, 2, 6, 5, 4, 5, 6, 5]);

    let [begin, end, strides] = [[-1, 5], [0, -9], [1, -2]].map(|bound| Tensor::vector(&bound));
    let masks = SliceMasks { shrink: 1, ..SliceMasks::default() };
    assert_eq!(ints(run(Prim::StridedSlice(masks), &[matrix(), begin, end, strides])), [6, 4]);

    let indices = Tensor::from_vec(&[2, 1], vec![2, 0]);
    assert_eq!(ints(run(Prim::Gather { batch_dims: 1 }, &[matrix(), indices])), [3, 4]);

    let product = Prim::MatMul { transpose_lhs: false, transpose_rhs: true };
    assert_eq!(ints(run(product, &[matrix(), matrix()])), [14, 32, 32, 77]);
    assert_eq!(
        ints(run(Prim::Band, &[matrix(), Tensor::scalar(0), Tensor::scalar(1)])),
        [1, 2, 0, 0, 5, 6]
    );
}

#[test]
fn huge_splats_stay_splats() {
    let huge = Tensor::filled(DType::F32, &[1 << 20, 1 << 20], 3.0).unwrap();
    let squared = run(Prim::Binary(BinaryOp::Mul), &[huge.clone(), huge.clone()]);
    let root = run(Prim::Unary(UnaryOp::Sqrt), &[squared]);
    let joined = run(Prim::Concat, &[root, huge, Tensor::scalar(0)]);
    let tiled = run(Prim::Tile, &[joined, Tensor::vector(&[1, 2])]);
    assert_eq!((tiled.shape(), tiled.splat_value()), (&[1 << 21, 1 << 21][..], Some(3.0)));
}
