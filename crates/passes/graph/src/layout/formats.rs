//! Which parts of each op depend on its `data_format`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Type, Value, sym};

use super::permuted;

pub(super) struct Sensitivity {
    /// The operands that are images.
    pub images: &'static [usize],
    /// Whether the first result is one.
    pub gives_image: bool,
    /// Operands that hold a number for each axis of an image.
    pub vectors: &'static [usize],
    /// Whether upstream changes this op's layout. Only `every-op` changes the others.
    pub is_upstream: bool,
}

pub(super) fn sensitivity(op: Op) -> Option<Sensitivity> {
    let (images, gives_image, vectors): (&[usize], bool, &[usize]) = match op.kind() {
        tf::Conv2D
        | tf::Conv3D
        | tf::DepthwiseConv2dNative
        | tf::BiasAdd
        | tf::DepthToSpace
        | tf::SpaceToDepth => (&[0], true, &[]),
        tf::MaxPool | tf::MaxPool3D | tf::AvgPool | tf::AvgPool3D => (&[0], true, &[]),
        tf::FusedBatchNorm | tf::FusedBatchNormV2 | tf::FusedBatchNormV3 => (&[0], true, &[]),
        tf::FusedBatchNormGrad | tf::FusedBatchNormGradV2 | tf::FusedBatchNormGradV3 => {
            (&[0, 1], true, &[])
        }
        tf::MaxPoolGrad | tf::MaxPool3DGrad | tf::MaxPoolGradGrad | tf::MaxPool3DGradGrad => {
            (&[0, 1, 2], true, &[])
        }
        tf::MaxPoolV2 => (&[0], true, &[1, 2]),
        tf::MaxPoolGradV2 | tf::MaxPoolGradGradV2 => (&[0, 1, 2], true, &[3, 4]),
        tf::AvgPoolGrad | tf::AvgPool3DGrad => (&[1], true, &[0]),
        tf::Conv2DBackpropInput
        | tf::Conv3DBackpropInputV2
        | tf::DepthwiseConv2dNativeBackpropInput => (&[2], true, &[0]),
        // Upstream permutes the filter's sizes here too, though a filter has no layout.
        tf::Conv2DBackpropFilter
        | tf::Conv3DBackpropFilterV2
        | tf::DepthwiseConv2dNativeBackpropFilter => (&[0, 2], false, &[]),
        tf::BiasAddGrad => (&[0], false, &[]),
        _ => return None,
    };
    let rank = format_of(op)?.len();
    let fits = |&index: &usize| {
        let image = op.operands().get(index);
        image.is_some_and(|image| rank_of(image).map_or(!op.is(tf::BiasAdd), |own| own == rank))
    };
    images.iter().all(fits).then_some(Sensitivity {
        images,
        gives_image,
        vectors,
        is_upstream: op.info().has_tag("layout_sensitive"),
    })
}

/// Where the type does not tell, the op that makes the image may.
fn rank_of(image: Value) -> Option<usize> {
    image.ty().rank().or_else(|| match image.def()? {
        op if op.is(tf::Transpose) => op.operand(1).ty().element_count(),
        op if matches!(op.kind(), tf::DepthwiseConv2dNative | tf::MaxPool | tf::AvgPool) => Some(4),
        _ => None,
    })
}

pub(super) fn format_of(op: Op) -> Option<&'static str> {
    op.str_attr(sym!("data_format"))
        .filter(|format| matches!(*format, "NHWC" | "NCHW" | "NDHWC" | "NCDHW"))
}

/// The format of this op's rank that has channels where `wanted` has them.
pub(super) fn like(op: Op, wanted: &str) -> Option<&'static str> {
    let formats = if format_of(op)?.len() == 4 { ["NHWC", "NCHW"] } else { ["NDHWC", "NCDHW"] };
    matches!(wanted, "NHWC" | "NCHW" | "NDHWC" | "NCDHW")
        .then(|| formats[usize::from(wanted.starts_with("NC"))])
}

/// The transpose from one format to another.
pub(super) fn permutation(from: &str, to: &str) -> Vec<i64> {
    to.chars().filter_map(|axis| from.find(axis)).map(|at| at as i64).collect()
}

/// Changes the op's attributes and vectors. Its images are left to the caller.
pub(super) fn set_format(ed: &mut Editor, op: Op, sensitivity: &Sensitivity, from: &str, to: &str) {
    let order = permutation(from, to);
    ed.set_attr(op, sym!("data_format"), to);
    for (name, width) in [
        (sym!("strides"), 1),
        (sym!("dilations"), 1),
        (sym!("ksize"), 1),
        (sym!("explicit_paddings"), 2),
    ] {
        if let Some(values) = op.attr(name).and_then(Attr::as_ints) {
            ed.set_attr(
                op,
                name,
                Attr::array(if values.len() == order.len() * width {
                    permuted(&values, &order, width)
                } else {
                    values
                }),
            );
        }
    }
    for &index in sensitivity.vectors {
        let vector = op.operand(index);
        let ty = if vector.ty().is_tensor() { vector.ty() } else { Type::unranked(vector.ty()) };
        let permute = tf::DataFormatVecPermute.at(op.loc()).operand(vector).result(ty);
        let permute = permute
            .attr(sym!("src_format"), from)
            .attr(sym!("dst_format"), to)
            .value(ed.before(op));
        ed.set_operand(op, index, permute);
    }
}
