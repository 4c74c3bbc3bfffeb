"""NNRT's cases in MindSpore's terms, and cases of what MindSpore alone has."""

from dataclasses import replace

import numpy as np

from support.mindspore import KINDS
from support.nnrt import Quantised
from support.primitives import CASES
from support.primitives.case import Source, case
from support.primitives.layers import bilinear, conv, source_positions
from support.primitives.reductions import standardise

ACTIVATIONS = {"RELU": 1, "SIGMOID": 2, "RELU6": 3, "TANH": 10, "HSWISH": 12, "HARD_SIGMOID": 13}
ACTIVATIONS |= {"SWISH": 18, "GELU": 19}
REDUCTIONS = {"MEAN": 0, "MAX": 1, "MIN": 2, "PROD": 3, "SUM": 4, "ALL": 7, "L2": 8}
OTHER_NAMES = {
    "BATCH_NORM": "FusedBatchNorm",
    "DEPTHWISE_CONV2D_NATIVE": "Conv2DFusion",
    "RESIZE_BILINEAR": "Resize",
    "TOP_K": "TopKFusion",
}
# For each operation, the parameters that MindSpore names otherwise, or that it lacks.
RENAMED = {
    "CONV2D": {"strides": "stride", "pad": "pad_list"},
    "AVG_POOL": {"stride": "strides"},
    "ARG_MAX": {"keepdims": "keep_dims"},
    "BATCH_TO_SPACE_ND": {"blocksize": "block_shape"},
    "CROP": {"offset": "offsets"},
    "LAYER_NORM": {"begin_param_axis": "begin_params_axis"},
}
RENAMED |= dict.fromkeys(["CONV2D_TRANSPOSE", "DEPTHWISE_CONV2D_NATIVE"], RENAMED["CONV2D"])
RENAMED["MAX_POOL"] = RENAMED["AVG_POOL"]
# Where the two have different defaults, NNRT's.
DEFAULTS = {
    "ARG_MAX": {"axis": -1},
    "CONV2D_TRANSPOSE": {"group": 1},
    "L2_NORMALIZE": {"axis": [0], "epsilon": 1e-6},
    "LAYER_NORM": {"begin_norm_axis": 1, "epsilon": 1e-7},
    "ONE_HOT": {"axis": -1},
    "SCALE": {"axis": -1},
    "TOP_K": {"axis": -1},
}


def kind_of(operation):
    spelt = operation.replace("_", "").lower()
    found = [kind for kind in KINDS if kind.lower() in (spelt, spelt + "fusion")]
    return OTHER_NAMES.get(operation) or found[0]


def attributes_of(nnrt):
    renamed = RENAMED.get(nnrt.operation, {}) | {"activationtype": "activation_type"}
    given = DEFAULTS.get(nnrt.operation, {}) | nnrt.parameters
    given = {renamed.get(key, key): value for key, value in given.items()}
    if "activation_type" in given:
        given["activation_type"] = [0, 1, 3][given["activation_type"]]
    if "pad_mode" in given:
        given["pad_mode"] += 1
    if nnrt.operation == "DEPTH_TO_SPACE":
        given["mode"] = ["DCR", "CRD"][given.get("mode", 0)]
    if "norm_region" in given:
        given["norm_region"] = "ACROSS_CHANNELS"
    if nnrt.operation == "FULL_CONNECTION" and "axis" in given:
        given["use_axis"] = True
    return given


def inputs_of(nnrt):
    """None if MindSpore has no such form."""
    inputs = list(nnrt.inputs)
    if nnrt.operation == "CROP":
        inputs[1] = np.zeros(inputs[1], np.float32)
    if nnrt.operation == "SPARSE_TO_DENSE":
        inputs = [inputs[0], inputs[2], inputs[1], np.int32(0)]
    if nnrt.operation == "CONV2D_TRANSPOSE":
        weights, groups = inputs[1], nnrt.parameters.get("group", 1)
        if groups == 1 and isinstance(weights, Quantised):
            inputs[1] = replace(weights, stored=weights.stored.transpose(3, 1, 2, 0))
        elif groups == 1:
            inputs[1] = weights.transpose(3, 1, 2, 0)
        elif not isinstance(weights, Quantised) and weights.shape[3] != 1:
            return None
    # Its bias would carry scales of its own.
    if (
        isinstance(inputs[0], Quantised)
        and len(inputs) == 3
        and not isinstance(nnrt.outputs[0], Quantised)
    ):
        inputs[2] = Quantised(inputs[2], inputs[0].scales * inputs[1].scales)
    return inputs


def translate(nnrt):
    operation, attributes, inputs = nnrt.operation, attributes_of(nnrt), inputs_of(nnrt)
    to_end = attributes.get("reduce_to_end")
    if (
        inputs is None
        or attributes.get("sorted") is False
        or (to_end and "keep_dims" in attributes)
    ):
        return None
    if operation == "LSTM":
        if attributes.get("num_layers", 1) > 1:
            return None
        sequence, hidden, cell = nnrt.outputs
        sequence = np.stack(np.split(sequence, len(hidden), 2), 1)
        nnrt = replace(nnrt, outputs=[sequence, hidden, cell])
    if operation in ACTIVATIONS:
        kind, attributes["activation_type"] = "Activation", ACTIVATIONS[operation]
    elif operation.startswith("REDUCE_"):
        kind, attributes["mode"] = "ReduceFusion", REDUCTIONS[operation.removeprefix("REDUCE_")]
    else:
        kind = kind_of(operation)
    return replace(nnrt, operation=kind, inputs=inputs, parameters=attributes)


def beyond_nnrt(s):
    x, y = s.floats(2, 4, 6, 3), s.floats(3, low=0.5)
    elu = np.where(x < 0, 0.5 * np.expm1(x), x)
    yield case("Elu", [x], elu, alpha=0.5)
    yield case("Activation", [x], elu, activation_type=4, alpha=0.5)
    yield case("Activation", [x], np.where(x < 0, x / 4, x), activation_type=5, alpha=0.25)
    yield case("Activation", [x], np.log1p(np.exp(x)), activation_type=9)
    yield case("Activation", [x], np.clip(x, -1, 2), activation_type=16, min_val=-1, max_val=2)
    yield case("RealDiv", [x, y], x / y)
    yield case("FloorDiv", [x, y], x // y)
    yield case("FloorMod", [x, y], x % y)
    yield case("ArgMinFusion", [x], x.argmin(1).astype(np.int32), axis=1)
    order = np.argsort(x, 2)[:, :, :2].astype(np.int32)
    yield case("ArgMinFusion", [x], order, np.take_along_axis(x, order, 2), axis=2, top_k=2)
    yield case("ReduceFusion", [x], x.sum(), mode=4, coeff=2.0)
    yield case("ReduceFusion", [x, [1]], (x * x).sum(1), mode=5)
    yield case("ReduceFusion", [x, [1]], np.abs(x).sum(1), mode=6)
    yield case("BatchNorm", [x, -y, y], (x + y) / np.sqrt(y + 0.5), epsilon=0.5)
    yield case("L2NormalizeFusion", [x], x / np.sqrt((x * x).sum()))
    yield case("LayerNormFusion", [x], standardise(x, (2, 3), 1e-5), begin_norm_axis=2)
    result = standardise(x, (2, 3), 1e-5) * y - y
    yield case("LayerNormFusion", [x, y, -y], result, begin_norm_axis=2, begin_params_axis=3)
    yield case("ScaleFusion", [x, y], x * y, axis=3)
    yield case("MatMulFusion", [x, np.diag(y), y], x * y + y)
    w = s.floats(5, 2, 2, 3)
    yield case("Conv2DFusion", [x, w], conv(x, w, 0))
    yield case("Conv2DFusion", [x, w.astype(np.float16)], conv(x, w.astype(np.float16), 0))
    yield case("Unsqueeze", [y], y[None, :, None], axis=[2, 0])
    yield case("Squeeze", [x[:1], [0]], x[0])
    yield case("BroadcastTo", [y, [2, 3]], np.tile(y, (2, 1)))
    yield case("PadFusion", [y, [1, 0], 7.0], np.append(7, y))
    yield case("Range", [0.5, 2.0, 0.5], np.arange(0.5, 2, 0.5))
    yield case("StridedSlice", [x, [5, 1], [-99, 99], [2, 1], [-2, 1]], x[:, 1:, 5::-2])
    yield case("SparseToDense", [[3, 1], [5], 2.0, -1.0], np.array([-1.0, 2, -1, 2, -1]))
    batches = np.concatenate([x[:, 0::2], x[:, 1::2]])
    yield case("SpaceToBatch", [x], batches, block_size=[2, 1], paddings=[[0, 0], [0, 0]])
    yield case("BatchToSpace", [batches, [2, 1], [[0, 0], [0, 0]]], x)

    for size in [7, 9], [2, 7, 9, 3], np.array([1.75, 1.5]):
        yield case("Resize", [x, size], bilinear(x, (7, 9)))
    yield case("Resize", [x, [2]], bilinear(x, (7, 11), 1), coordinate_transform_mode=1)
    for mode in range(3):
        rows, columns = (
            np.maximum(source_positions(*lengths, mode) + (mode == 1) / 2, 0).astype(int)
            for lengths in ((4, 9), (6, 5))
        )
        size = {"new_height": 9, "new_width": 5}
        yield case(
            "Resize",
            [x],
            x[:, rows][:, :, columns],
            method=1,
            **size,
            coordinate_transform_mode=mode,
        )


MINDSPORE_CASES = [*filter(None, map(translate, CASES)), *beyond_nnrt(Source(0))]
