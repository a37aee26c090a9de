//! Gives each operand that XLA must know when it compiles constants of its own, so that they stay
//! when shared constants later become variables.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, HashSet, Mapping, Op, Use};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "quant-duplicate-shape-determining-constants",
    "Gives the operands that decide shapes their own constants.",
    |cx, function| {
        let mut visited = HashSet::default();
        for op in function.walk_post_order() {
            for index in
                deciding_operands(op).into_iter().filter(|&index| index < op.operand_count())
            {
                unshare(cx, op.operand_use(index), &mut visited);
            }
        }
        Ok(())
    },
);

#[rustfmt::skip]
fn deciding_operands(op: Op) -> Vec<usize> {
    match op.kind() {
        tf::ConcatV2 => vec![op.operand_count().saturating_sub(1)],
        tf::AvgPool3DGrad | tf::AvgPoolGrad | tf::Concat | tf::Conv2DBackpropInput
        | tf::Conv3DBackpropInputV2 | tf::DepthwiseConv2dNativeBackpropInput | tf::Empty | tf::Fill
        | tf::RandomStandardNormal | tf::RandomUniform | tf::RandomUniformInt | tf::Split
        | tf::StatelessRandomNormal | tf::StatelessRandomUniform | tf::TruncatedNormal => vec![0],
        tf::All | tf::Any | tf::ArgMax | tf::ArgMin | tf::BatchToSpace | tf::BroadcastTo
        | tf::Conv2DBackpropFilter | tf::Conv3DBackpropFilterV2 | tf::Cumprod | tf::Cumsum
        | tf::DepthwiseConv2dNativeBackpropFilter | tf::ExpandDims | tf::Max | tf::Mean | tf::Min
        | tf::MirrorPad | tf::Multinomial | tf::OneHot | tf::Pad | tf::PadV2 | tf::Prod | tf::Reshape
        | tf::ResizeBilinear | tf::ResizeNearestNeighbor | tf::ReverseV2 | tf::SpaceToBatch | tf::Sum
        | tf::TensorListReserve | tf::Tile | tf::TopKV2 | tf::Transpose | tf::XlaSetDynamicDimensionSize => vec![1],
        tf::GatherV2 | tf::LinSpace | tf::ScatterNd | tf::UnsortedSegmentMax | tf::UnsortedSegmentMin
        | tf::UnsortedSegmentProd | tf::UnsortedSegmentSum | tf::XlaDynamicSlice | tf::XlaGather => vec![2],
        tf::BroadcastArgs | tf::BroadcastGradientArgs => vec![0, 1],
        tf::BatchToSpaceND | tf::MaxPoolV2 | tf::Slice | tf::SpaceToBatchND | tf::SplitV => vec![1, 2],
        tf::Range => vec![0, 1, 2],
        tf::StridedSlice => vec![1, 2, 3],
        tf::XlaPad => vec![2, 3, 4],
        tf::XlaConv | tf::XlaConvV2 | tf::XlaReduceWindow => vec![2, 3, 4, 5, 6],
        _ => Vec::new(),
    }
}

fn unshare(ed: &mut Editor, operand: Use, visited: &mut HashSet<Op>) {
    let mut pending = vec![operand];
    while let Some(operand) = pending.pop() {
        let Some(source) = operand.value().def() else {
            ed.emit(operand.user().warning(format_args!(
                "Operand idx (zero-based): {} does not have a defining op and cannot be duplicated.",
                operand.index()
            )));
            continue;
        };
        if source.is(tf::Const) && !operand.value().has_one_use() {
            let copy = ed.after(source).clone_op(source, &mut Mapping::new());
            ed.set_use(operand, copy.result(0));
        } else if !matches!(source.kind(), tf::Rank | tf::Shape | tf::ShapeN | tf::Size)
            && visited.insert(source)
        {
            pending.extend(source.operand_uses());
        }
    }
}
