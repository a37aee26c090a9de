"""An example of each op that inference graphs use: its operands, in order, and its attributes.

An operand is a constant or an `Input`, which by default has the element type under test.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]
    low: float = -4
    high: float = 4
    dtype: str | None = None
    is_sorted: bool = False
    is_constant: bool = False


@dataclass(frozen=True)
class Example:
    op: str
    operands: tuple[Any, ...]
    attrs: dict[str, Any] = field(default_factory=dict)


EXAMPLES: list[Example] = []


def add(ops: str, *operands: Any, **attrs: Any) -> None:
    EXAMPLES.extend(Example(op, operands, attrs) for op in ops.split())


def x(*shape: int) -> Input:
    return Input(shape)


def weights(*shape: int) -> Input:
    return Input(shape, is_constant=True)


def positive(*shape: int) -> Input:
    return Input(shape, 1, 4)


def unit(*shape: int) -> Input:
    return Input(shape, -0.9, 0.9)


def flags(*shape: int) -> Input:
    return Input(shape, dtype="bool")


def indices(limit: int, *shape: int, dtype: str = "int32") -> Input:
    return Input(shape, 0, limit, dtype)


def pairs(*shape: int) -> Input:
    return Input(shape, dtype="complex64")


def long(*values: Any) -> Any:
    return np.array(values, np.int64)


HIGH = (2, 3, 2, 2, 3, 2, 2)
HIGH_OTHER = (2, 1, 2, 1, 3, 1, 2)

# Elementwise.
add("Abs Neg Sign Square Ceil Floor Rint Sin Cos Tan Sinh Cosh Tanh Atan Asinh", x(2, 5))
add("Exp Expm1 Erf Erfc Sigmoid Softplus Softsign Elu Selu Relu Relu6 LeakyRelu", x(2, 5))
add("IsNan IsInf IsFinite Invert ZerosLike OnesLike Identity Snapshot StopGradient", x(2, 5))
add("Sqrt Rsqrt Log Log1p Reciprocal Inv Acosh Lgamma Digamma BesselI0e BesselI1e", positive(2, 5))
add("Asin Acos Atanh Erfinv", unit(2, 5))
add("Ndtri", Input((2, 5), 0.01, 0.99))
# On integers, TensorFlow's own kernel gives zeros.
add("Round", Input((2, 5), dtype="float32"))
add("Abs Neg Sigmoid Relu Tanh Exp Sqrt Floor LeakyRelu Elu Square", positive(*HIGH))
add("LogicalNot", flags(2, 5))
for left, right in [((2, 5), (5,)), (HIGH, HIGH_OTHER)]:
    add("Add AddV2 Sub Mul Maximum Minimum SquaredDifference Atan2 MulNoNan", x(*left), x(*right))
    add("Less LessEqual Greater GreaterEqual Equal NotEqual", x(*left), x(*right))
    add("BitwiseAnd BitwiseOr BitwiseXor", x(*left), x(*right))
    add("Div RealDiv DivNoNan FloorDiv FloorMod Mod TruncateDiv", x(*left), positive(*right))
    add("TruncateMod Pow Xdivy Xlogy Xlog1py", positive(*left), positive(*right))
    add("LeftShift RightShift", x(*left), positive(*right))
    add("LogicalAnd LogicalOr", flags(*left), flags(*right))
    add("SelectV2", flags(*right), x(*left), x(*right))
HUGE = Input((2, 50), -9e18, 9e18, "int64")
for divisor in [Input((50,), 1, 9, "int64"), Input((50,), -1e12, -1, "int64")]:
    add("Div FloorDiv FloorMod BitwiseAnd BitwiseOr BitwiseXor", HUGE, divisor)
add("LeftShift RightShift", HUGE, indices(64, 50, dtype="int64"))
add("BitwiseAnd BitwiseOr", *[Input((2, 50), -2e9, 2e9, "int32")] * 2)
add("Digamma BesselI0e BesselI1e", Input((2, 50), -9, 30, "float32"))
add("Ndtri", Input((2, 5), 1e-14, 1e-10, "float32"))
add("Select", flags(2, 5), x(2, 5), x(2, 5))
add("Select", flags(2), x(2, 5), x(2, 5))
add("ApproximateEqual", x(2, 5), x(2, 5), tolerance=2.0)
add("Igamma Igammac Zeta", positive(2, 5), positive(2, 5))
add("AddN", [x(2, 5), x(2, 5), x(2, 5)])
add("BiasAdd", x(2, 3, 5), weights(5))
add("ClipByValue", x(2, 5), Input((), -2, -1), positive())
add("Bucketize", x(2, 5), boundaries=[-1.0, 0.0, 2.5])
for target in ["float32", "int32", "int64", "bool", "uint8", "float16"]:
    add("Cast", positive(2, 5), DstT=target)

# Reductions and scans.
for shape, axes in [((2, 3, 4), [1]), (HIGH, [1, 4])]:
    add("Sum Mean Max Min EuclideanNorm", x(*shape), axes)
    add("Prod", unit(*shape), long(*axes))
    add("All Any", flags(*shape), axes)
    add("ArgMax ArgMin", x(*shape), 1)
    add("Cumsum Cumprod CumulativeLogsumexp", x(*shape), 1)
    add("Softmax LogSoftmax", x(*shape))
    add("TopKV2", x(*shape), 2)
add("Cumsum Cumprod CumulativeLogsumexp", x(2, 5), long(0)[0], exclusive=True, reverse=True)
add("L2Loss", x(2, 5))
add("InTopKV2", x(2, 5), indices(5, 2), 2)
add("NthElement", x(2, 5), 1)
add("LowerBound UpperBound", Input((2, 5), is_sorted=True), x(2, 3))
add("Bincount", indices(5, 9), 4, x(9))
add("DenseBincount", indices(5, 9), 4, x(9))
add("Unique UniqueWithCounts", x(9))
add("Where", x(2, 5))

# Shapes and movement.
for shape in [(2, 3, 4), HIGH]:
    rank = len(shape)
    add("Shape Size Rank", x(*shape))
    add("Reshape", x(*shape), long(-1, 2))
    add("ExpandDims", x(*shape), 1)
    add("Transpose ConjugateTranspose", x(*shape), long(*reversed(range(rank))))
    add("ConcatV2", [x(*shape), x(*shape)], long(1)[0])
    add("Pack", [x(*shape), x(*shape)], axis=1)
    add("Unpack", x(*shape), num=3, axis=1)
    add("Split", 1, x(*shape), num_split=3)
    add("SplitV", x(*shape), long(1, -1), 1, num_split=2)
    add("Slice", x(*shape), long(*[1] * rank), long(*[-1] * rank))
    add("StridedSlice", x(*shape), long(*[1] * rank), long(*[0] * rank), long(*[-1] * rank))
    add(
        "StridedSlice", x(*shape), [0, 0, 1], [0, 0, 2], [1, 1, 1], ellipsis_mask=1, new_axis_mask=2
    )
    add("Tile", x(*shape), long(*[1, 2, 2, 1, 2, 1, 2][:rank]))
    add("ReverseV2", x(*shape), long(0, 2))
    add("Roll", x(*shape), [1], [1])
    add("Pad", x(*shape), long(*[[1, 0]] * min(rank, 6), *[[0, 0]] * (rank - 6)))
    add("PadV2", x(*shape), [[0, 1]] * min(rank, 6) + [[0, 0]] * (rank - 6), x())
    add("GatherV2", x(*shape), indices(3, 2, 2, dtype="int64"), 1)
    add("GatherNd", x(*shape), indices(2, 3, 2))
add("Squeeze", x(2, 1, 3), axis=[1])
add("BroadcastTo", x(2, 1, 3), long(2, 2, 4, 3))
add("MirrorPad", x(2, 3, 4), long([0, 0], [1, 2], [2, 0]), mode="REFLECT")
add("MirrorPad", x(2, 3, 4), [[0, 0], [1, 2], [2, 0]], mode="SYMMETRIC")
add("ReverseSequence", x(2, 4, 3), indices(5, 2, dtype="int64"), seq_dim=1)
add("Fill", Input((2,), 1, 4, "int64"), x())
add("Range", Input((), -4, 0), positive(), Input((), 1, 2))
add("LinSpace", x(), x(), Input((), 2, 6, "int32"))
add("OneHot", indices(4, 2, 3), 4, x(), x())
add("Gather", x(4, 3), indices(4, 2))
add("GatherV2", x(2, 3, 4), indices(4, 2, 5), 2, batch_dims=1)
add("InvertPermutation", [2, 0, 1])
add("Bitcast", Input((2, 5), dtype="int32"), type="uint32")
add("UnravelIndex", indices(12, 5), [3, 4])
add("SpaceToDepth DepthToSpace", x(2, 4, 2, 4), block_size=2)
add("SpaceToBatchND BatchToSpaceND", x(4, 3, 4, 2), [2, 2], [[1, 0], [0, 0]])

# Segments and scatters.
SEGMENTS = Input((6,), 0, 4, "int32", is_sorted=True)
add("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", x(6, 2), SEGMENTS)
add("UnsortedSegmentSum UnsortedSegmentProd", x(6, 2), indices(3, 6, dtype="int64"), 4)
add("UnsortedSegmentMax UnsortedSegmentMin", x(6, 2), [2, 0, 1, 1, 0, 2], 3)
add("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", x(5, 2), indices(5, 6), SEGMENTS)
add("ScatterNd", indices(3, 4, 1, dtype="int64"), x(4, 2), long(3, 2))
add("TensorScatterAdd TensorScatterSub", x(3, 2), indices(3, 4, 1), x(4, 2))
add("TensorScatterMax TensorScatterMin", x(3, 2), indices(3, 4, 1), x(4, 2))
add("TensorScatterUpdate", x(3, 2), [[2], [0]], x(2, 2))
add("TensorStridedSliceUpdate", x(3, 4), [1, 0], [3, 4], [1, 2], x(2, 2))
add("SparseToDense", [[0, 1], [2, 0]], [3, 2], x(2), x())
add("DynamicPartition", x(6, 2), indices(2, 6), num_partitions=2)
add("DynamicStitch", [[0, 2], [1, 3]], [x(2, 3), x(2, 3)])

# Matrices.
add("MatMul", x(2, 3), x(3, 4))
add("BatchMatMul BatchMatMulV2", x(2, 2, 3), x(2, 3, 4))
add("BatchMatMulV2", x(2, 2, 1, 2, 2, 2, 3), x(2, 3, 1, 2, 4, 3), adj_y=True)
add("Einsum", [x(2, 3, 4), x(2, 4, 5)], equation="bij,bjk->bki")
add("Einsum", [x(2, 3, 3)], equation="bii->b")
add("Cross", x(2, 3), x(2, 3))
add("Diag", x(3))
add("DiagPart", x(3, 3))
add("MatrixDiag MatrixDiagPart", x(2, 3, 3))
add("MatrixSetDiag", x(2, 3, 3), x(2, 3))
add("MatrixDiagV3", x(2, 3), 0, -1, -1, Input((), 0, 0, is_constant=True))
add("MatrixDiagPartV3", x(2, 3, 4), 1, Input((), 0, 0, is_constant=True))
add("MatrixSetDiagV3", x(2, 3, 4), x(2, 3), 0)
add("MatrixBandPart", x(2, 3, 4), 1, 0)
add("MatrixInverse MatrixDeterminant Qr Svd", x(2, 3, 3))
add("MatrixSolve MatrixTriangularSolve", x(2, 3, 3), x(2, 3, 1))

# Layers.
IMAGE, VOLUME = x(2, 6, 5, 4), x(2, 4, 5, 4, 2)
for padding in ["SAME", "VALID"]:
    flat = {"strides": [1, 2, 2, 1], "padding": padding}
    deep = {"strides": [1, 2, 1, 2, 1], "padding": padding}
    add("Conv2D DepthwiseConv2dNative", IMAGE, weights(3, 2, 4, 2), **flat)
    add("Conv2D", IMAGE, weights(3, 2, 2, 2), **flat)
    add("MaxPool AvgPool MaxPoolWithArgmax", IMAGE, ksize=[1, 3, 2, 1], **flat)
    add("ExtractImagePatches", IMAGE, ksizes=[1, 3, 2, 1], rates=[1, 1, 1, 1], **flat)
    add("Dilation2D", IMAGE, weights(3, 2, 4), rates=[1, 1, 2, 1], **flat)
    add("Conv3D", VOLUME, weights(2, 3, 2, 2, 3), **deep)
    add("MaxPool3D AvgPool3D", VOLUME, ksize=[1, 3, 2, 2, 1], **deep)
    add("ExtractVolumePatches", VOLUME, ksizes=[1, 3, 2, 2, 1], **deep)
UP = {"strides": [1, 2, 2, 1], "padding": "SAME"}
add("Conv2DBackpropInput", [2, 12, 10, 3], weights(3, 3, 3, 4), IMAGE, **UP)
add("DepthwiseConv2dNativeBackpropInput", [2, 12, 10, 2], weights(3, 3, 2, 2), IMAGE, **UP)
UP_3D = {"strides": [1, 2, 2, 2, 1], "padding": "SAME"}
add("Conv3DBackpropInputV2", [2, 8, 10, 8, 3], weights(2, 2, 2, 3, 2), VOLUME, **UP_3D)
CHANNEL = Input((4,), 1, 2, "float32")
for is_training in [False, True]:
    add("FusedBatchNormV3", IMAGE, *[CHANNEL] * 4, is_training=is_training)
add("LRN", IMAGE, depth_radius=1)
add("FakeQuantWithMinMaxArgs", x(2, 5), min=-3, max=3)
add("FakeQuantWithMinMaxVars", x(2, 5), -3.0, 2.0)
add("FakeQuantWithMinMaxVarsPerChannel", x(2, 2), [-3.0, -1.0], [2.0, 3.0])
add("SoftmaxCrossEntropyWithLogits", x(2, 5), positive(2, 5))
add("SparseSoftmaxCrossEntropyWithLogits", x(2, 5), indices(5, 2))

# Images.
for style in [{}, {"half_pixel_centers": True}, {"align_corners": True}]:
    add("ResizeBilinear ResizeNearestNeighbor ResizeBicubic", IMAGE, [9, 3], **style)
add("ResizeArea", IMAGE, [4, 8])
for kernel in ["lanczos3", "triangle", "keyscubic", "gaussian", "mitchellcubic", "box"]:
    add("ScaleAndTranslate", IMAGE, [4, 8], [4 / 6, 8 / 5], [0.0, 0.0], kernel_type=kernel)
BOXES = Input((3, 4), -0.2, 1.2, "float32")
for method in ["bilinear", "nearest"]:
    add("CropAndResize", IMAGE, BOXES, indices(2, 3), [3, 1], method=method, extrapolation_value=7)
add("RGBToHSV HSVToRGB", Input((2, 4, 4, 3), 0, 1))
add("AdjustContrastv2", x(2, 4, 4, 3), 1.5)
add("AdjustSaturation AdjustHue", Input((2, 4, 4, 3), 0, 1), 0.3)
add("NonMaxSuppressionV2", BOXES, Input((3,), dtype="float32"), 2, 0.5)
for ops, more in [("V3 V4", ()), ("V5", (0.0,))]:
    names = " ".join(f"NonMaxSuppression{version}" for version in ops.split())
    add(names, BOXES, Input((3,), dtype="float32"), 2, 0.5, -9.0, *more)

# Signals. Complex inputs and results are split into their real parts.
add("Real Imag Conj ComplexAbs Angle FFT IFFT FFT2D IFFT2D", pairs(2, 3, 4))
add("Add AddV2 Sub Mul RealDiv", pairs(2, 5), pairs(5))
add("Neg Exp Square", pairs(2, 5))
add("Complex", x(2, 5), x(2, 5))
add("RFFT", x(2, 8), [8])
add("RFFT", x(2, 7), [6])
add("IRFFT", pairs(2, 5), [8])
add("RFFT2D", x(2, 4, 8), [4, 8])
add("RFFT2D", x(2, 3, 6), [3, 6])
add("IRFFT2D", pairs(2, 3, 4), [3, 6])
