//! The `tf` ops that become one `tfl` op with the same operands.
//!
//! The new op takes each of its attributes from the old one's of the same name.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::schema::AttrSpec;
use tfmill_ir::{Attr, Editor, Name, Op, OpKind, Type, Value};
use tfmill_rewrite::RuleSet;

use self::Setting::{Flag, From, One, OperandCount, ResultCount};
use crate::build::Build;

#[derive(Clone, Copy)]
struct Row {
    from: OpKind,
    to: OpKind,
    /// Operands that hold sizes or axes, which the kernel reads only as `i32`.
    narrowed: &'static [usize],
    settings: &'static [(&'static str, Setting)],
}

/// Where an attribute comes from, if not from its namesake.
#[derive(Clone, Copy)]
enum Setting {
    From(&'static str),
    Flag(bool),
    One,
    OperandCount,
    ResultCount,
}

const fn row(from: OpKind, to: OpKind) -> Row {
    Row { from, to, narrowed: &[], settings: &[] }
}

impl Row {
    const fn narrowing(self, narrowed: &'static [usize]) -> Self {
        Self { narrowed, ..self }
    }

    const fn with(self, settings: &'static [(&'static str, Setting)]) -> Self {
        Self { settings, ..self }
    }
}

static ROWS: &[Row] = &[
    row(tf::Abs, tfl::Abs),
    row(tf::Add, tfl::Add),
    row(tf::AddN, tfl::AddN),
    row(tf::AddV2, tfl::Add),
    row(tf::All, tfl::ReduceAll).narrowing(&[1]),
    row(tf::Any, tfl::ReduceAny).narrowing(&[1]),
    row(tf::ArgMax, tfl::ArgMax),
    row(tf::ArgMin, tfl::ArgMin),
    row(tf::Atan2, tfl::Atan2),
    row(tf::BatchToSpaceND, tfl::BatchToSpaceNd).narrowing(&[1, 2]),
    row(tf::Bitcast, tfl::Bitcast),
    row(tf::BitwiseXor, tfl::BitwiseXor),
    row(tf::BroadcastArgs, tfl::BroadcastArgs),
    row(tf::BroadcastTo, tfl::BroadcastTo),
    row(tf::Bucketize, tfl::Bucketize),
    row(tf::Cast, tfl::Cast),
    row(tf::Ceil, tfl::Ceil),
    row(tf::ComplexAbs, tfl::ComplexAbs),
    row(tf::Cos, tfl::Cos),
    row(tf::Cumsum, tfl::Cumsum).narrowing(&[1]),
    row(tf::DepthToSpace, tfl::DepthToSpace),
    row(tf::Div, tfl::Div),
    row(tf::Elu, tfl::Elu),
    row(tf::Equal, tfl::Equal),
    row(tf::Exp, tfl::Exp),
    row(tf::ExpandDims, tfl::ExpandDims),
    row(tf::Fill, tfl::Fill),
    row(tf::Floor, tfl::Floor),
    row(tf::FloorDiv, tfl::FloorDiv),
    row(tf::FloorMod, tfl::FloorMod),
    row(tf::GatherNd, tfl::GatherNd),
    row(tf::Greater, tfl::Greater),
    row(tf::GreaterEqual, tfl::GreaterEqual),
    row(tf::Imag, tfl::Imag),
    row(tf::LRN, tfl::LocalResponseNormalization).with(&[("radius", From("depth_radius"))]),
    row(tf::LeakyRelu, tfl::LeakyRelu),
    row(tf::Less, tfl::Less),
    row(tf::LessEqual, tfl::LessEqual),
    row(tf::Log, tfl::Log),
    row(tf::LogSoftmax, tfl::LogSoftmax),
    row(tf::LogicalAnd, tfl::LogicalAnd),
    row(tf::LogicalNot, tfl::LogicalNot),
    row(tf::LogicalOr, tfl::LogicalOr),
    row(tf::MatrixDiag, tfl::MatrixDiag),
    row(tf::MatrixSetDiag, tfl::MatrixSetDiag),
    row(tf::Max, tfl::ReduceMax).narrowing(&[1]),
    row(tf::Maximum, tfl::Maximum),
    row(tf::Mean, tfl::Mean).narrowing(&[1]),
    row(tf::Min, tfl::ReduceMin).narrowing(&[1]),
    row(tf::Minimum, tfl::Minimum),
    row(tf::MirrorPad, tfl::MirrorPad),
    row(tf::Mul, tfl::Mul),
    row(tf::Multinomial, tfl::Multinomial),
    row(tf::Neg, tfl::Neg),
    row(tf::NonMaxSuppressionV4, tfl::NonMaxSuppressionV4),
    row(tf::NonMaxSuppressionV5, tfl::NonMaxSuppressionV5),
    row(tf::NotEqual, tfl::NotEqual),
    row(tf::OneHot, tfl::OneHot),
    row(tf::Pack, tfl::Pack).with(&[("values_count", OperandCount)]),
    row(tf::Pad, tfl::Pad),
    row(tf::PadV2, tfl::PadV2),
    row(tf::Pow, tfl::Pow),
    row(tf::Prod, tfl::ReduceProd).narrowing(&[1]),
    row(tf::RFFT2D, tfl::RFFT2d),
    row(tf::RandomStandardNormal, tfl::RandomStandardNormal),
    row(tf::RandomUniform, tfl::RandomUniform),
    row(tf::Range, tfl::Range),
    row(tf::Rank, tfl::Rank),
    row(tf::Real, tfl::Real),
    row(tf::RealDiv, tfl::Div),
    row(tf::Relu, tfl::Relu),
    row(tf::Relu6, tfl::Relu6),
    row(tf::Reshape, tfl::Reshape).narrowing(&[1]),
    row(tf::ResizeBilinear, tfl::ResizeBilinear),
    row(tf::ResizeNearestNeighbor, tfl::ResizeNearestNeighbor),
    row(tf::ReverseSequence, tfl::ReverseSequence),
    row(tf::ReverseV2, tfl::ReverseV2).narrowing(&[1]),
    row(tf::RightShift, tfl::RightShift),
    row(tf::Round, tfl::Round),
    row(tf::Rsqrt, tfl::Rsqrt),
    row(tf::ScatterNd, tfl::ScatterNd).narrowing(&[0, 2]),
    row(tf::SegmentSum, tfl::SegmentSum).narrowing(&[1]),
    row(tf::Select, tfl::Select),
    row(tf::Shape, tfl::Shape),
    row(tf::Sigmoid, tfl::Logistic),
    row(tf::Sign, tfl::Sign),
    row(tf::Sin, tfl::Sin),
    row(tf::Slice, tfl::Slice),
    row(tf::Softmax, tfl::Softmax).with(&[("beta", One)]),
    row(tf::SpaceToBatchND, tfl::SpaceToBatchNd).narrowing(&[1, 2]),
    row(tf::SpaceToDepth, tfl::SpaceToDepth),
    row(tf::SparseToDense, tfl::SparseToDense),
    row(tf::Split, tfl::Split).with(&[("num_splits", ResultCount)]),
    row(tf::SplitV, tfl::SplitV).narrowing(&[1]).with(&[("num_splits", ResultCount)]),
    row(tf::Sqrt, tfl::Sqrt),
    row(tf::Square, tfl::Square),
    row(tf::SquaredDifference, tfl::SquaredDifference),
    row(tf::Squeeze, tfl::Squeeze),
    row(tf::StridedSlice, tfl::StridedSlice).narrowing(&[1, 2, 3]).with(&[("offset", Flag(false))]),
    row(tf::Sub, tfl::Sub),
    row(tf::Sum, tfl::Sum).narrowing(&[1]),
    row(tf::Tanh, tfl::Tanh),
    row(tf::Tile, tfl::Tile),
    row(tf::TopKV2, tfl::TopKV2),
    row(tf::Transpose, tfl::Transpose).narrowing(&[1]),
    row(tf::Unique, tfl::Unique),
    row(tf::Unpack, tfl::Unpack).with(&[("num", ResultCount)]),
    row(tf::UnsortedSegmentMax, tfl::UnsortedSegmentMax).narrowing(&[1, 2]),
    row(tf::UnsortedSegmentMin, tfl::UnsortedSegmentMin).narrowing(&[1, 2]),
    row(tf::UnsortedSegmentProd, tfl::UnsortedSegmentProd).narrowing(&[1, 2]),
    row(tf::UnsortedSegmentSum, tfl::UnsortedSegmentSum).narrowing(&[1, 2]),
    row(tf::Where, tfl::Where),
    row(tf::XlaDynamicUpdateSlice, tfl::DynamicUpdateSlice),
    row(tf::ZerosLike, tfl::ZerosLike),
];

pub fn add_rules(rules: RuleSet<'_>) -> RuleSet<'_> {
    ROWS.iter()
        .fold(rules, |rules, row| rules.with_closure(row.from, 1, |ed, op| apply(ed, op, row)))
}

fn apply(ed: &mut Editor, op: Op, row: &Row) -> Option<()> {
    let is_channels_last = op.str_attr("data_format".into()).is_none_or(|format| format == "NHWC");
    is_channels_last.then_some(())?;
    let mut new = row.to.at(op.loc());
    for spec in &row.to.info().attrs {
        let value = attribute(op, row, spec);
        value.map_or(spec.is_optional, &spec.constraint.accepts).then_some(())?;
        new = new.optional_attr(spec.name, value);
    }
    let b = Build::before(ed, op);
    let operand = |(index, value): (usize, Value)| match row.narrowed.contains(&index) {
        true => b.cast(value, Type::i32()),
        false => value,
    };
    b.replace_with(op, new.operands(op.operands().enumerate().map(operand)))
}

fn attribute(op: Op, row: &Row, spec: &AttrSpec) -> Option<Attr> {
    let setting = row.settings.iter().find(|setting| setting.0 == spec.name.as_str());
    let value = match setting.map(|setting| setting.1) {
        None if spec.name == attrs::activation() => Attr::string("NONE"),
        None if row.to == tfl::Squeeze => op.attr(spec.name).unwrap_or(Attr::array::<Attr>([])),
        None => op.attr_or_default(spec.name)?,
        Some(From(name)) => op.attr_or_default(Name::new(name))?,
        Some(Flag(value)) => value.into(),
        Some(One) => 1.0f32.into(),
        Some(OperandCount) => (op.operand_count() as i32).into(),
        Some(ResultCount) => (op.result_count() as i32).into(),
    };
    match (value.as_int(), value.as_str()) {
        _ if (spec.constraint.accepts)(value) => Some(value),
        (Some(number), _) => Some(i32::try_from(number).ok()?.into()),
        (_, Some(mode)) if row.to == tfl::MirrorPad => Some(attrs::case(&attrs::MIRROR_PAD, mode)),
        _ => None,
    }
}
