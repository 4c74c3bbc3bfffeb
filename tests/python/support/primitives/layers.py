"""Convolutions, products, pools, resizing, LSTM and detection, each from its definition."""

import itertools
import math

import numpy as np

from support.primitives.case import RELU, RELU6, SAME, VALID, Source, activate, case, quantise
from support.primitives.elementwise import sigmoid


def same_padding(x, kernel, strides, dilation=(1, 1)):
    pads = []
    for length, taps, stride, gap in zip(x.shape[1:3], kernel, strides, dilation, strict=True):
        total = max((math.ceil(length / stride) - 1) * stride + (taps - 1) * gap + 1 - length, 0)
        pads += [total // 2, total - total // 2]
    return pads


def windows(x, kernel, strides, pad, dilation=(1, 1), filler=0):
    """[N, rows, columns, C, kernel height, kernel width]"""
    padded = np.pad(x, [(0, 0), pad[:2], pad[2:], (0, 0)], constant_values=filler)
    span = [(taps - 1) * gap + 1 for taps, gap in zip(kernel, dilation, strict=True)]
    view = np.lib.stride_tricks.sliding_window_view(padded, span, (1, 2))
    return view[:, :: strides[0], :: strides[1], :, :: dilation[0], :: dilation[1]]


def conv(x, w, bias, strides=(1, 1), pad=(0, 0, 0, 0), dilation=(1, 1)):
    groups = x.shape[3] // w.shape[3]
    patches = np.split(windows(x, w.shape[1:3], strides, pad, dilation), groups, 3)
    pairs = zip(patches, np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nyxcij,oijc->nyxo", *pair) for pair in pairs], 3) + bias


def conv_transpose(x, w, bias, strides=(1, 1), pad=(0, 0, 0, 0), dilation=(1, 1), extra=(0, 0)):
    groups = x.shape[3] // w.shape[3]
    size = [
        (x.shape[1 + i] - 1) * strides[i] + (w.shape[1 + i] - 1) * dilation[i] + 1 + extra[i]
        for i in range(2)
    ]
    result = np.zeros((len(x), *size, len(w)))
    for y, column, i, j in np.ndindex(*x.shape[1:3], *w.shape[1:3]):
        pairs = zip(np.split(x[:, y, column], groups, 1), np.split(w[:, i, j], groups), strict=True)
        place = y * strides[0] + i * dilation[0], column * strides[1] + j * dilation[1]
        result[:, *place] += np.concatenate([pixel @ taps.T for pixel, taps in pairs], 1)
    return result[:, pad[0] : size[0] - pad[1], pad[2] : size[1] - pad[3]] + bias


def convolutions(s):
    x, bias = s.floats(2, 7, 8, 4), s.floats(8)
    for name, depth, more in (
        ("CONV2D", 4, {}),
        ("CONV2D", 2, {"group": 2}),
        ("DEPTHWISE_CONV2D_NATIVE", 1, {}),
    ):
        w = s.floats(8, 3, 2, depth, low=-1, high=1)
        operands = [x, w, bias]
        yield case(name, operands, conv(*operands), **more)
        result = activate(conv(*operands, (2, 3), same_padding(x, (3, 2), (2, 3))), RELU6)
        yield case(
            name, operands, result, strides=[2, 3], pad_mode=SAME, activation_type=RELU6, **more
        )
        result = conv(*operands, (1, 2), dilation=(2, 3))
        yield case(name, operands, result, strides=[1, 2], dilation=[2, 3], pad_mode=VALID, **more)
        yield case(name, operands, conv(*operands, pad=(1, 2, 0, 3)), pad=[1, 2, 0, 3], **more)

        q, scales = s.bytes(1, 5, 6, 4), s.floats(8, low=0.005, high=0.02)
        weights = s.bytes(8, 3, 2, depth, scales=scales, zero_points=0)
        sums = s.ints(8, low=-999, high=999)
        real = conv(q.real(), weights.real(), sums * q.scales * scales, pad=(1, 1, 0, 1))
        yield case(name, [q, weights, sums], quantise(real, 0.3, -5), pad_mode=SAME, **more)
        yield case(name, [x, weights, bias], conv(x, weights.real(), bias), **more)


def transposed_convolutions(s):
    name, x, bias = "CONV2D_TRANSPOSE", s.floats(2, 4, 5, 4), s.floats(4)
    operands = [x, s.floats(4, 3, 4, 4), bias]
    yield case(name, operands, conv_transpose(*operands))
    result = activate(conv_transpose(*operands, (2, 2), (0, 1, 1, 1)), RELU)
    yield case(name, operands, result, strides=[2, 2], pad_mode=SAME, activation_type=RELU)
    yield case(name, operands, conv_transpose(*operands, (3, 2)), strides=[3, 2], pad_mode=VALID)
    for depth, dilation in itertools.product((4, 2, 1), ([1, 1], [2, 3])):
        operands = [x, s.floats(4, 3, 2, depth), bias]
        result = conv_transpose(*operands, (2, 3), (3, 0, 0, 1), dilation, (1, 2))
        window = {"strides": [2, 3], "pad": [3, 0, 0, 1], "dilation": dilation}
        yield case(name, operands, result, **window, output_paddings=[1, 2], group=4 // depth)
    q, sums = s.bytes(1, 3, 3, 2), s.ints(2)
    for depth in 2, 1:
        weights = s.bytes(2, 2, 2, depth, scales=np.array([0.01, 0.02]), zero_points=0)
        real = conv_transpose(q.real(), weights.real(), sums * q.scales * weights.scales, (2, 2))
        yield case(name, [q, weights, sums], quantise(real, 0.1), strides=[2, 2], group=2 // depth)


def products(s):
    name, x, w, bias = "FULL_CONNECTION", s.floats(2, 3, 4), s.floats(5, 12), s.floats(5)
    flat = x.reshape(2, 12) @ w.T
    yield case(name, [x, w, bias], flat + bias)
    yield case(name, [x, w], flat, has_bias=False)
    yield case(name, [x, w, bias], activate(flat + bias, RELU), has_bias=True, activationtype=RELU)
    yield case(name, [x, w[:, :4], bias], x.reshape(6, 4) @ w[:, :4].T + bias)
    yield case(name, [x, w[:, :4], bias], x @ w[:, :4].T + bias, axis=2, use_axis=True)
    yield case(name, [x, w, bias], flat + bias, axis=1)
    q, sums = s.bytes(3, 12, zero_points=130, dtype=np.uint8), s.ints(5, low=-999, high=999)
    weights = s.bytes(5, 12, scales=0.01, zero_points=120, dtype=np.uint8)
    real = q.real() @ weights.real().T + sums * 0.05 * 0.01
    yield case(name, [q, weights, sums], quantise(real, 0.2, 128, np.uint8))
    yield case(name, [q, weights, sums], real)

    b = s.floats(4, 5)
    yield case("MATMUL", [x, b], x @ b)
    yield case("MATMUL", [x.mT, b.T], x @ b, transpose_a=True, transpose_b=True)
    yield case("MATMUL", [x, x], activate(x @ x.mT, RELU6), transpose_b=True, activation_type=RELU6)
    columns = s.bytes(12, 12, scales=s.floats(12, low=0.005, high=0.02), zero_points=0)
    rows = s.bytes(3, 12)
    yield case("MATMUL", [rows, columns], quantise(rows.real() @ columns.real(1), 0.2))


def pools(s):
    x, q = s.floats(2, 7, 8, 3, low=-8, high=8), s.bytes(1, 4, 4, 3)
    for name, function in ("AVG_POOL", np.nanmean), ("MAX_POOL", np.nanmax):

        def pool(image, kernel, strides=(1, 1), pad=(0, 0, 0, 0), function=function):
            return function(windows(image, kernel, strides, pad, filler=np.nan), (4, 5))

        window = {"kernel_size": [3, 2], "stride": [2, 3]}
        yield case(name, [x], pool(x, (3, 2)), kernel_size=[3, 2])
        yield case(name, [x], pool(x, (3, 2), (2, 3)), **window, pad_mode=VALID)
        result = activate(pool(x, (3, 2), (2, 3), same_padding(x, (3, 2), (2, 3))), RELU6)
        yield case(name, [x], result, **window, pad_mode=SAME, activation_type=RELU6)
        yield case(name, [x], pool(x, (3, 2), (2, 3), (2, 0, 0, 1)), **window, pad=[2, 0, 0, 1])
        result = pool(x, (2, 3), (2, 2), (0, 1, 0, 1))
        yield case(name, [x], result, kernel_size=[2, 3], stride=[2, 2], round_mode=1)
        yield case(name, [x], pool(x, (7, 8)), **{"global": True})
        result = quantise(pool(q.real(), (2, 2), (2, 2)), q.scales, q.zero_points)
        yield case(name, [q], result, kernel_size=[2, 2], stride=[2, 2])
        yield case(name, [q], quantise(pool(q.real(), (2, 2)), 0.07, -9), kernel_size=[2, 2])


def random_windows(seed):
    """A convolution, a transposed one and a pool, with everything about them drawn at random."""
    s = Source(seed)
    kernel, strides, dilation = (s.ints(2, low=1, high=4).tolist() for _ in range(3))
    groups, depth, filters = s.ints(3, low=1, high=4).tolist()
    pad = [int(s.rng.integers(kernel[side // 2])) for side in range(4)]
    x = s.floats(2, *s.ints(2, low=7, high=11), groups * depth)
    operands = [x, s.floats(groups * filters, *kernel, depth), s.floats(groups * filters)]
    window = {"strides": strides, "pad": pad, "dilation": dilation, "group": groups}
    yield case("CONV2D", operands, conv(*operands, strides, pad, dilation), **window)
    extra = s.rng.integers(strides).tolist()
    result = conv_transpose(*operands, strides, pad, dilation, extra)
    yield case("CONV2D_TRANSPOSE", operands, result, **window, output_paddings=extra)
    result = np.nanmean(windows(x, kernel, strides, pad, filler=np.nan), (4, 5))
    yield case("AVG_POOL", [x], result, kernel_size=kernel, stride=strides, pad=pad)


def source_positions(before, after, mode):
    index = np.arange(after)
    if mode == 1:
        return index * (before - 1) / (after - 1)
    return (index + 0.5) * before / after - 0.5 if mode == 2 else index * before / after


def bilinear(x, size, mode=0):
    for axis, length in zip((1, 2), size, strict=True):
        known = np.arange(x.shape[axis])
        wanted = source_positions(len(known), length, mode)
        x = np.apply_along_axis(lambda row, w=wanted, k=known: np.interp(w, k, row), axis, x)
    return x


def resizes(s):
    name, x, size = "RESIZE_BILINEAR", s.floats(2, 4, 6, 3), {"new_height": 7, "new_width": 4}
    yield case(name, [x], bilinear(x, (7, 4)), **size)
    for mode in 1, 2:
        result = bilinear(x, (7, 4), mode)
        yield case(name, [x], result, **size, coordinate_transform_mode=mode, exclude_outside=1)
    yield case(
        name, [x], bilinear(x, (6, 9)), new_height=20, new_width=9, preserve_aspect_ratio=True
    )


def lstm(x, w, r, bias, hidden, cell, directions, zoneout):
    """ONNX's LSTM, with its layers stacked."""
    hidden, cell = hidden.copy(), cell.copy()
    for first in range(0, len(w), directions):
        outputs = np.zeros((directions, *x.shape[:2], r.shape[2]))
        for way, k in enumerate(range(first, first + directions)):
            for t in reversed(range(len(x))) if way else range(len(x)):
                gates = x[t] @ w[k].T + hidden[k] @ r[k].T + sum(np.split(bias[k], 2))
                i, o, f, g = np.split(gates, 4, 1)
                fresh = sigmoid(f) * cell[k] + sigmoid(i) * np.tanh(g)
                outputs[way, t] = sigmoid(o) * np.tanh(fresh)
                cell[k] = zoneout[0] * cell[k] + (1 - zoneout[0]) * fresh
                hidden[k] = zoneout[1] * hidden[k] + (1 - zoneout[1]) * outputs[way, t]
        x = np.concatenate(outputs, 2)
    return x, hidden, cell


def recurrences(s):
    for directions, layers in (1, 1), (2, 1), (2, 2):
        cells = directions * layers
        shapes = (4, 2, 6), (cells, 12, 6), (cells, 12, 3), (cells, 24), *[(cells, 2, 3)] * 2
        operands = [s.floats(*shape, low=-1, high=1) for shape in shapes]
        parameters = {"bidirectional": True, "num_directions": 2, "num_layers": layers}
        parameters |= {"has_bias": True, "input_size": 6, "hidden_size": 3, "dropout": 0.5}
        zoneout = (0.25, 0.1) if cells == 2 else (0.0, 0.0)
        parameters |= {"zoneout_cell": zoneout[0], "zoneout_hidden": zoneout[1], "proj_size": 0}
        expected = lstm(*operands, directions, zoneout)
        yield case("LSTM", operands, *expected, **parameters if cells > 1 else {})


def overlap(a, b):
    inner = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
    return inner / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - inner)


def suppress(boxes, scores, limit):
    kept = []
    for index in np.argsort(-scores):
        if scores[index] >= 0.3 and all(overlap(boxes[index], boxes[k]) <= 0.4 for k in kept):
            kept.append(index)
    return kept[:limit]


def detections(s):
    codes, scores = s.floats(1, 20, 4), s.floats(1, 20, 4, low=0, high=1)
    anchors = s.floats(20, 4, low=0.3, high=0.6)
    centres = codes[0, :, :2] / [10, 8] * anchors[:, 2:] + anchors[:, :2]
    halves = np.exp(codes[0, :, 2:] / [5, 6]) * anchors[:, 2:] / 2
    boxes, classes = np.hstack([centres - halves, centres + halves]), scores[0, :, 1:]
    fast = [(index, classes[index].argmax()) for index in suppress(boxes, classes.max(1), 5)]
    regular = [(index, kind) for kind in range(3) for index in suppress(boxes, classes[:, kind], 2)]
    regular = sorted(regular, key=lambda found: -classes[found])[:5]
    common = {"scale": [5.0, 6.0, 8.0, 10.0], "nms_iou_threshold": 0.4, "nms_score_threshold": 0.3}
    common |= {"max_detections": 5, "max_classes_per_detection": 1, "num_classes": 3}
    more = {
        "use_regular_nms": True,
        "detections_per_class": 2,
        "input_size": 300,
        "out_quantized": False,
    }
    for found, parameters in (fast, common), (regular, common | more):
        assert len(found) == 5
        index, kind = np.array(found).T
        outputs = boxes[None, index], kind[None] * 1.0, classes[None, index, kind], np.array([5.0])
        yield case("DETECTION_POST_PROCESS", [codes, scores, anchors], *outputs, **parameters)


def cases():
    families = (
        convolutions,
        transposed_convolutions,
        products,
        pools,
        resizes,
        recurrences,
        detections,
    )
    for seed, family in enumerate(families):
        yield from family(Source(seed))
