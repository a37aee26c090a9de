"""The steps that random graphs are made of. Each takes a float tensor and gives another.

A step may raise for a tensor that it does not suit; another is then drawn.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

Tensor = Any


class Dice:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.earlier: list[Tensor] = []

    def pick(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def normal(self, *shape: int) -> Any:
        return self.random.normal(size=shape).astype(np.float32)

    def axis(self, x: Tensor) -> int:
        return self.between(-x.shape.rank, x.shape.rank - 1)

    def operand(self, x: Tensor) -> Any:
        """A constant that broadcasts against `x`, often awkwardly."""
        sizes = [self.pick(size or 1, 1) for size in x.shape]
        shape = self.pick([], sizes[-1:], sizes[-2:], sizes, [1, *sizes], [x.shape[-1] or 1])
        return self.normal(*shape)


Step = Callable[[Dice, Tensor], Tensor]


def arithmetic(d: Dice, x: Tensor) -> Tensor:
    c = d.operand(x)
    return d.pick(
        lambda: x + c, lambda: x - c, lambda: c - x, lambda: x * c, lambda: x / (abs(c) + 1)
    )()


def residual(d: Dice, x: Tensor) -> Tensor:
    return d.pick(tf.add, tf.multiply, tf.maximum, tf.math.squared_difference)(
        x, d.pick(*d.earlier)
    )


def activation(d: Dice, x: Tensor) -> Tensor:
    return d.pick(
        *[
            tf.nn.relu,
            tf.nn.relu6,
            tf.nn.elu,
            tf.nn.selu,
            tf.nn.softplus,
            tf.nn.softsign,
            tf.nn.gelu,
        ],
        *[tf.nn.softmax, tf.nn.log_softmax, tf.nn.silu, tf.tanh],
        lambda x: tf.nn.gelu(x, approximate=True),
        lambda x: tf.clip_by_value(x, d.pick(-1.0, 0.0), d.pick(1.0, 6.0)),
        lambda x: tf.maximum(x, x * d.pick(0.2, 1.5, -0.5)),
        lambda x: x * tf.nn.relu6(x + 3) * d.pick(1 / 6, 0.2),
        lambda x: tf.nn.relu(x) + tf.nn.relu(-x) * d.operand(x),
    )(x)


def function(d: Dice, x: Tensor) -> Tensor:
    unit = tf.tanh(x) * 0.9
    return d.pick(
        lambda: d.pick(tf.math.erf, tf.math.erfc, tf.atan, tf.asinh)(x),
        lambda: d.pick(tf.asin, tf.acos, tf.atanh, tf.tan, tf.sinh, tf.cosh)(unit),
        lambda: d.pick(tf.math.log1p, tf.math.expm1)(unit),
        lambda: tf.acosh(unit + 2),
        lambda: tf.math.divide_no_nan(x, tf.nn.relu(d.operand(x))),
    )()


def normalization(d: Dice, x: Tensor) -> Tensor:
    axis, keep, power = d.axis(x), d.pick(True, False), tf.exp(tf.tanh(x))
    return d.pick(
        lambda: tf.math.l2_normalize(x, axis),
        lambda: power / tf.reduce_sum(power, axis, keep),
        lambda: d.pick(tf.reduce_mean, tf.reduce_max, tf.reduce_sum)(x, axis, keep),
        lambda: tf.cumsum(x, axis, d.pick(True, False), keep),
    )()


def dense(d: Dice, x: Tensor) -> Tensor:
    depth, width = x.shape[-1], d.between(1, 4)
    return d.pick(
        lambda: tf.matmul(x, d.normal(depth, width)),
        lambda: tf.matmul(x, d.normal(width, depth), transpose_b=True),
        lambda: tf.tensordot(x, d.normal(depth, width), 1),
        lambda: tf.matmul(x, x, **{d.pick("transpose_a", "transpose_b"): True}),
        lambda: tf.einsum("...i,ijk->...kj", x, d.normal(depth, width, 2)),
        lambda: tf.einsum(
            d.pick("abc,adc->dba", "abc,dbe->ade", "ab,cb->ac", "abcd,aecd->acbe"), x, x
        ),
    )()


def convolution(d: Dice, x: Tensor) -> Tensor:
    window, padding = [d.between(1, 3) for _ in range(x.shape.rank - 2)], d.pick("SAME", "VALID")
    stride, rate = d.pick((1, 1), (2, 1), (1, 2))
    weights = d.normal(*window, x.shape[-1], d.between(1, 3))
    strides, rates = [1, stride, stride, 1], [1, rate, rate, 1]
    return d.pick(
        lambda: tf.nn.convolution(x, weights, stride, padding, dilations=rate),
        lambda: tf.compat.v1.nn.convolution(x, weights, padding, dilation_rate=[2] * len(window)),
        lambda: tf.nn.depthwise_conv2d(x, weights, strides, padding, dilations=[rate, rate]),
        lambda: d.pick(tf.nn.max_pool, tf.nn.avg_pool)(x, window, stride, padding),
        lambda: tf.image.extract_patches(x, [1, *window, 1], strides, rates, padding),
    )()


def padded(d: Dice, x: Tensor) -> Tensor:
    inner = [[d.between(0, 1), d.between(0, 1)] for _ in range(x.shape.rank - 2)]
    return tf.pad(x, [[0, 0], *inner, [0, d.pick(0, 0, 1)]], constant_values=d.pick(0, 0, 1))


def rearranged(d: Dice, x: Tensor) -> Tensor:
    axis = d.axis(x)
    return d.pick(
        lambda: tf.transpose(x, d.random.permutation(x.shape.rank)),
        lambda: tf.transpose(x, np.roll(np.arange(x.shape.rank), 1)),
        lambda: tf.expand_dims(x, axis),
        lambda: tf.reshape(x, [tf.shape(x)[0], -1]),
        lambda: tf.reshape(x, [-1, x.shape[-1]]),
        lambda: tf.concat(tf.unstack(x, axis=axis), d.between(0, x.shape.rank - 2)),
        lambda: tf.concat([x, x * 2], axis),
        lambda: tf.roll(x, d.between(-2, 2), axis),
        lambda: tf.reverse(x, list({0, axis % x.shape.rank})),
        lambda: tf.tile(x, [d.between(1, 2) for _ in x.shape]),
    )()


def sliced(d: Dice, x: Tensor) -> Tensor:
    entries = [
        0,
        -1,
        None,
        ...,
        slice(None),
        slice(1, None),
        slice(None, None, -1),
        slice(0, -1, 2),
    ]
    return x[tuple(d.pick(*entries) for _ in range(d.between(1, 3)))]


def indexed(d: Dice, x: Tensor) -> Tensor:
    scatter = d.pick(tf.tensor_scatter_nd_update, tf.tensor_scatter_nd_add)
    return d.pick(
        lambda: scatter(x, [[0]], x[-1:] * 2),
        lambda: tf.linalg.band_part(x, d.between(-1, 1), d.between(-1, 1)),
        lambda: tf.where(d.operand(x) > 0, x, d.operand(x)),
        lambda: tf.signal.irfft(tf.signal.rfft(x) * tf.complex(0.5, 0.3)),
    )()


def listed(d: Dice, x: Tensor) -> Tensor:
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=x.shape[1:])
    ragged = tf.TensorArray(tf.float32, 3, infer_shape=False, element_shape=[None, *x.shape[1:]])
    order = tf.range(tf.shape(x)[0])[::-1]
    return d.pick(
        lambda: array.scatter(order, x).stack(),
        lambda: array.write(0, x[0]).write(1, x[-1] * 2).concat(),
        lambda: ragged.write(0, x[:1]).write(1, x).write(2, x[1:]).concat(),
    )()


def resampled(d: Dice, x: Tensor) -> Tensor:
    method = d.pick("bilinear", "bicubic", "area", "lanczos3", "nearest")
    size = [d.between(1, 4), d.between(1, 4)]
    return d.pick(
        lambda: tf.image.resize(x, size, method, antialias=d.pick(True, False)),
        lambda: tf.image.crop_and_resize(x, [[0.1, 0.2, 0.9, 0.7]], [0], size),
        lambda: tf.math.cumprod(tf.tanh(x), d.axis(x), d.pick(True, False)),
        lambda: tf.math.segment_mean(x, tf.range(tf.shape(x)[0]) // 2),
    )()


def control(d: Dice, x: Tensor) -> Tensor:
    c = d.normal()
    return d.pick(
        lambda: tf.scan(lambda h, step: tf.tanh(h * c + step), x),
        lambda: tf.map_fn(lambda row: row * c, x),
        lambda: tf.cond(tf.shape(x)[0] > 2, lambda: x + c, lambda: x * c),
    )()


STEPS: list[Step] = [arithmetic, arithmetic, activation, dense, convolution, rearranged]
STEPS *= 2
STEPS += [residual, function, normalization, padded, sliced, indexed, listed, resampled, control]
