//! The primitive operations.

use tfmill_tensor::DType;

use crate::{Dims, Equation, SliceMasks, Window};

/// An operation that knows no dialect. Each variant lists its operands.
///
/// Axes, sizes and permutations that a model may compute at run time are operands, not fields. A
/// negative axis counts from the end.
#[derive(Clone, Debug, PartialEq)]
pub enum Prim {
    /// `(x)`
    Identity,
    /// `(x)`
    Unary(UnaryOp),
    /// `(x, y, ...)`, broadcast and combined from the left.
    Binary(BinaryOp),
    /// `(x, y)`, broadcast.
    Compare(CompareOp),
    /// `(condition, if_true, if_false)`, broadcast.
    Select,
    /// `(x, low, high)`, broadcast.
    Clamp,
    /// `(x, bias)`: adds a vector along one axis.
    BiasAdd { axis: i64 },
    /// `(x)`
    Cast(DType),
    /// `(x)`: a change of width adds or removes a last axis.
    Bitcast { from: DType, to: DType },
    /// `(x)`, over the last axis.
    Softmax { log: bool },

    /// `(x, axes)`
    Reduce { reducer: Reducer, keep_dims: bool },
    /// `(x, axis)`: the position of the first largest, or smallest, element.
    ArgReduce { largest: bool, index: DType },
    /// `(x, axis)`: running totals.
    Scan { reducer: Reducer, exclusive: bool, reverse: bool },
    /// `(lhs, rhs)`: over the last two axes, with the others broadcast.
    MatMul { transpose_lhs: bool, transpose_rhs: bool },
    /// One operand for each term.
    Einsum(Box<Equation>),
    /// `(x, ids, count)`: combines the slices that have one id. A negative id drops its slice.
    Segments(Reducer),
    /// `(x)`, complex, over the last axis. The inverse divides by the length.
    Fourier { inverse: bool },

    /// `(x, filter)`. Here and below, `x` is `[batch, space.., channels]`, with a window for each
    /// axis of space. The filter is `[space.., inputs, outputs]`, or `[outputs, space.., inputs]`.
    /// If it has fewer inputs than `x` has channels, those are taken in groups.
    Convolve { windows: Box<[Window]>, outputs_first: bool },
    /// `(x)`: combines the elements under the window. Padding does not count.
    Pool { windows: Box<[Window]>, reducer: Reducer },
    /// `(x)`: lays the elements under the window side by side, as channels. Padding is zero.
    Patches(Box<[Window]>),

    /// `(x, shape)`, where one size may be -1.
    Reshape,
    /// `(x, axis)`
    ExpandDims,
    /// `(x)`: with no axes, drops every axis of size 1.
    Squeeze(Dims),
    /// `(x, permutation)`
    Transpose,
    /// `(x, shape)`
    BroadcastTo,
    /// `(x, multiples)`
    Tile,
    /// `(x, axes)`
    Reverse,
    /// `(x, paddings)` or `(x, paddings, value)`
    Pad(PadMode),
    /// `(x, steps, value)`: puts the elements this far apart along each axis, and fills the gaps.
    Spread,

    /// `(x, ..., axis)`
    Concat,
    /// `(x, ...)`
    Pack { axis: i64 },
    /// `(x)`
    Unpack { axis: i64, count: usize },
    /// `(x, axis)`
    Split { count: usize },
    /// `(x, sizes, axis)`, where one size may be -1.
    SplitSizes { count: usize },
    /// `(x, begin, size)`, where a size of -1 reaches the end.
    Slice,
    /// `(x, update, begin)`: overwrites a block, which is moved as far as it must be to fit.
    UpdateSlice,
    /// `(x, begin, end, strides)`
    StridedSlice(SliceMasks),
    /// `(x, indices)` on axis 0, or `(x, indices, axis)`
    Gather { batch_dims: i64 },
    /// `(x, indices)`
    GatherNd,
    /// `(x, indices, updates)`: replaces, or adds to, the slices that `GatherNd` would take.
    Scatter { adds: bool },
    /// `(indices, updates, shape)`: adds to zeros.
    ScatterIntoZeros,
    /// `(x, below, above)`: zeroes each matrix outside these diagonals. A negative count keeps all.
    Band,
    /// `(x, count)`: the largest elements along the last axis, in order, and their positions.
    TopK { index: DType },
    /// `(x, y)`: the elements of one vector that the other lacks, and their positions.
    SetDifference { index: DType },
    /// `(x)`: the distinct elements of a vector, and where among them each of its own is.
    Unique { index: DType },

    /// `(shape, value)`
    Fill,
    /// `(start, limit, step)`
    Range,
    /// `(first, last, count)`
    LinSpace,
    /// `(indices, depth, on, off)`
    OneHot { axis: i64 },
    /// `(x)`: the coordinates of the elements that are not zero.
    NonZero,
    /// `(x)`
    Shape(DType),
    /// `(x)`
    Size(DType),
    /// `(x)`
    Rank,
    /// `(permutation)`
    InvertPermutation,
    /// `(shape, shape)`
    BroadcastShapes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnaryOp {
    Abs,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    Ceil,
    Conjugate,
    Cos,
    Cosh,
    Elu,
    Erf,
    Erfc,
    Exp,
    Expm1,
    Floor,
    Imaginary,
    IsFinite,
    IsInf,
    IsNan,
    LeakyRelu(f32),
    Lgamma,
    Log,
    Log1p,
    Neg,
    /// Logical on booleans, bitwise on integers.
    Not,
    One,
    Real,
    Reciprocal,
    Relu,
    Relu6,
    RoundToEven,
    Rsqrt,
    Selu,
    Sigmoid,
    Sign,
    Sin,
    Sinh,
    Softplus,
    Softsign,
    Sqrt,
    Square,
    Tan,
    Tanh,
    Zero,
}

/// Integers wrap, and dividing one by zero is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    /// Logical on booleans, bitwise on integers, as are `Or` and `Xor`.
    And,
    Atan2,
    /// Builds a complex number from its parts.
    Complex,
    /// Rounds integers toward zero.
    Div,
    /// Zero where the divisor is.
    DivNoNan,
    FloorDiv,
    /// Has the sign of the divisor.
    FloorMod,
    /// NaN if either operand is, as is `Min`.
    Max,
    Min,
    Mul,
    /// Zero where the second operand is.
    MulNoNan,
    Or,
    Pow,
    /// Has the sign of the dividend.
    Rem,
    /// The distance is clamped to less than the width, as for `ShiftRight`.
    ShiftLeft,
    ShiftRight,
    SquaredDifference,
    Sub,
    TruncateDiv,
    /// `x / y`, `x * log(1 + y)` and `x * log(y)`, but zero where `x` is.
    Xdivy,
    Xlog1py,
    Xlogy,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// On booleans, `Min` is "all" and `Max` is "any".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reducer {
    Sum,
    Product,
    Mean,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PadMode {
    Constant,
    /// Mirrors, without repeating the edge.
    Reflect,
    /// Mirrors, repeating the edge.
    Symmetric,
}
