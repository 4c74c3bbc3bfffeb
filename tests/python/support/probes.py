"""One small use of each LiteRT operator, in float32 where it takes that."""

import struct

import numpy as np
from flatbuffers import flexbuffers

from bench.builder import BOOL, FLOAT, INT32, INT64, Type, options
from bench.recurrent import Weights
from support import control
from support.operands import INT8, given, ints
from support.sparse import sparse_constant

COMPLEX = Type("complex64")


def varying(*shape, type=FLOAT):
    return given(np.ones(shape), type)


def fixed(*shape):
    return given(np.ones(shape), constant=True)


def use(*operands, gives=None, table=None, version=1):
    """A function that adds the named operator to a model. `gives` lists the outputs' types."""

    def add(model, name):
        inputs = [
            model.constant(each.values, each.type)
            if each.constant
            else model.input(each.values.shape, each.type)
            for each in operands
        ]
        outputs = [model.tensor(type) for type in gives or [operands[0].type]]
        model.operator(name, inputs, outputs, table, version)
        model.output(*outputs)

    return add


def recurrent(model, name):
    weights, sides = Weights(model, np.random.default_rng(0)), 1 + ("BIDIRECTIONAL" in name)
    inputs = [model.input([2, 2, 3] if "SEQUENCE" in name else [2, 3])]
    if "LSTM" in name:
        inputs += [index for _ in range(sides) for index in weights.lstm(3, 4, 4)]
        inputs += [model.variable([2, 4]) for _ in range(2 * sides)]
    for _ in range(sides * ("LSTM" not in name)):
        inputs += [weights.matrix(4, 3), weights.matrix(4, 4), weights.bias(4)]
        inputs.append(model.variable([2, 16 if name == "SVDF" else 4]))
    outputs = [model.tensor() for _ in range(sides)]
    model.operator(name, inputs, outputs, options("SVDF", rank=1) if name == "SVDF" else None)
    model.output(*outputs)


def calling(model, name):
    x = model.input([3])
    if name == "IF":
        model.output(control.branch(model, model.input([1], BOOL), x, *[control.negated] * 2))
    elif name == "WHILE":
        model.output(control.loop(model, model.input([], INT32), x, control.negated))
    else:
        inner = model.subgraph()
        inner.output(control.negated(inner, inner.input([3])))
        model.output(control.composite(model, [x], inner))


def with_state(model, name):
    control.accumulate(model, model.input([3]), control.handle(model, name))
    model.output(control.read(model, control.handle(model, name)))


def densify(model, name):
    model.output(model.apply(name, [sparse_constant(model, np.eye(3), FLOAT)]))


X, BITS, WORDS = varying(1, 4, 4, 4), varying(4, type=BOOL), varying(4, type=INT32)
VOLUME, MATRIX, ONE = varying(1, 2, 2, 2, 2), varying(4, 4), given(1, constant=True)
STRIDES = {"strideW": 1, "strideH": 1}
POOL = options("Pool2D", filterWidth=2, filterHeight=2, **STRIDES)
POOL_STRUCT = struct.pack("10i", 1, 2, 2, 2, 2, *[0] * 5)
CONV_3D = options("Conv3D", strideD=1, **STRIDES)
MARGINS = ints([[0, 0], [1, 1], [1, 1], [0, 0]])
BOXES = MATRIX, varying(4), ints(2), ONE, ONE
DETECTION = dict.fromkeys(["y_scale", "x_scale", "h_scale", "w_scale", "nms_iou_threshold"], 0.5)
DETECTION |= dict.fromkeys(["num_classes", "max_detections", "max_classes_per_detection"], 1)

USES = {
    "ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH L2_NORMALIZATION LEAKY_RELU LOG LOGISTIC "
    "LOG_SOFTMAX MATRIX_DIAG NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT "
    "SQUARE SQUEEZE TANH ZEROS_LIKE": use(X),
    "ADD ADD_N ATAN2 BATCH_MATMUL CONCATENATION DIV FLOOR_DIV FLOOR_MOD MAXIMUM MINIMUM MUL POW "
    "PRELU SQUARED_DIFFERENCE SUB": use(X, X),
    "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL": use(X, X, gives=[BOOL]),
    "LOGICAL_AND LOGICAL_OR": use(BITS, BITS),
    "LOGICAL_NOT": use(BITS),
    "BITWISE_XOR RIGHT_SHIFT": use(WORDS, WORDS),
    "SELECT SELECT_V2": use(BITS, varying(4), varying(4), gives=[FLOAT]),
    "BITCAST CAST RANK SHAPE": use(X, gives=[INT32]),
    "BUCKETIZE": use(X, gives=[INT32], table=options("Bucketize", boundaries=[0.0])),
    "QUANTIZE": use(X, gives=[INT8]),
    "DEQUANTIZE": use(varying(4, type=INT8), gives=[FLOAT]),
    "FAKE_QUANT": use(X, table=options("FakeQuant", min=-1, max=1, numBits=8)),
    "COMPLEX_ABS IMAG REAL": use(varying(4, type=COMPLEX), gives=[FLOAT]),
    "RFFT2D": use(X, ints([4, 4]), gives=[COMPLEX]),
    "CUMSUM EXPAND_DIMS GATHER GATHER_ND MEAN REDUCE_MAX REDUCE_MIN REDUCE_PROD REVERSE_V2 "
    "SUM": use(MATRIX, ints([1])),
    "REDUCE_ALL REDUCE_ANY": use(BITS, ints([0])),
    "ARG_MAX ARG_MIN": use(X, ints(3), gives=[INT32]),
    "TOPK_V2": use(X, ints(2), gives=[FLOAT, INT32]),
    "SOFTMAX": use(X, table=options("Softmax", beta=1.0)),
    "LOCAL_RESPONSE_NORMALIZATION": use(
        X, table=options("LocalResponseNormalization", radius=1, bias=1.0, alpha=1.0, beta=0.5)
    ),
    "AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D": use(X, table=POOL),
    "MaxPoolingWithArgmax2D": use(X, gives=[FLOAT] * 2, table=POOL_STRUCT),
    "MaxUnpooling2D": use(X, X, table=POOL_STRUCT),
    "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR": use(X, ints([8, 8])),
    "CONV_2D": use(X, fixed(4, 3, 3, 4), fixed(4), table=options("Conv2D", **STRIDES)),
    "DEPTHWISE_CONV_2D": use(X, fixed(1, 3, 3, 4), table=options("DepthwiseConv2D", **STRIDES)),
    "TRANSPOSE_CONV": use(
        *(ints([1, 4, 4, 4]), fixed(4, 3, 3, 4), X),
        gives=[FLOAT],
        table=options("TransposeConv", **STRIDES),
    ),
    "Convolution2DTransposeBias": use(X, fixed(4, 2, 2, 4), fixed(4), table=POOL_STRUCT),
    "CONV_3D": use(VOLUME, fixed(2, 2, 2, 2, 2), table=CONV_3D),
    "CONV_3D_TRANSPOSE": use(
        ints([1, 2, 2, 2, 2]), fixed(2, 2, 2, 2, 2), VOLUME, gives=[FLOAT], table=CONV_3D
    ),
    "FULLY_CONNECTED": use(MATRIX, fixed(4, 4), fixed(4)),
    "BROADCAST_TO": use(varying(4), ints([2, 4]), version=2),
    "RESHAPE TILE": use(MATRIX, ints([2, 8])),
    "TRANSPOSE": use(MATRIX, ints([1, 0])),
    "DILATE": use(MATRIX, ints([2, 2]), ONE),
    "SLICE": use(MATRIX, ints([1, 1]), ints([2, 2])),
    "STRIDED_SLICE": use(MATRIX, ints([0, 0]), ints([4, 4]), ints([2, 2])),
    "DYNAMIC_UPDATE_SLICE": use(MATRIX, varying(2, 2), ints([1, 1])),
    "MIRROR_PAD PAD": use(X, MARGINS),
    "PADV2": use(X, MARGINS, ONE),
    "PACK": use(MATRIX, MATRIX, table=options("Pack", valuesCount=2)),
    "UNPACK": use(MATRIX, gives=[FLOAT] * 4, table=options("Unpack", num=4)),
    "SPLIT": use(ints(3), X, gives=[FLOAT] * 2, table=options("Split", numSplits=2)),
    "SPLIT_V": use(X, ints([1, 3]), ints(3), gives=[FLOAT] * 2),
    "DEPTH_TO_SPACE": use(X, table=options("DepthToSpace", blockSize=2)),
    "SPACE_TO_DEPTH": use(X, table=options("SpaceToDepth", blockSize=2)),
    "BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND": use(
        varying(4, 2, 2, 1), ints([2, 2]), ints([[0, 0]] * 2)
    ),
    "REVERSE_SEQUENCE": use(MATRIX, WORDS, table=options("ReverseSequence", seqDim=1)),
    "MATRIX_SET_DIAG": use(MATRIX, varying(4)),
    "FILL": use(ints([2, 2]), varying(), gives=[FLOAT]),
    "RANGE": use(*[ints(1, constant=False)] * 3),
    "BROADCAST_ARGS": use(WORDS, WORDS),
    "ONE_HOT": use(WORDS, ints(3), ONE, ONE, gives=[FLOAT]),
    "SCATTER_ND": use(varying(4, 1, type=INT32), MATRIX, ints([2, 4]), gives=[FLOAT]),
    "SPARSE_TO_DENSE": use(WORDS, ints([4]), varying(4), ONE, gives=[FLOAT]),
    "SEGMENT_SUM": use(MATRIX, WORDS),
    "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM": use(
        MATRIX, WORDS, ints(2)
    ),
    "WHERE": use(BITS, gives=[INT64]),
    "UNIQUE": use(WORDS, gives=[INT32] * 2),
    "EMBEDDING_LOOKUP": use(WORDS, fixed(4, 4), gives=[FLOAT]),
    "HASHTABLE_LOOKUP": use(WORDS, ints([0, 1]), fixed(2, 4), gives=[FLOAT, Type("uint8")]),
    "LSH_PROJECTION": use(
        fixed(2, 2), WORDS, gives=[INT32], table=options("LSHProjection", type=2)
    ),
    "RANDOM_STANDARD_NORMAL RANDOM_UNIFORM": use(ints([4]), gives=[FLOAT]),
    "MULTINOMIAL": use(MATRIX, ints(2), gives=[INT32]),
    "NON_MAX_SUPPRESSION_V4": use(*BOXES, gives=[INT32] * 2),
    "NON_MAX_SUPPRESSION_V5": use(*BOXES, ONE, gives=[INT32, FLOAT, INT32]),
    "TFLite_Detection_PostProcess": use(
        *(varying(1, 4, 4), varying(1, 4, 2), fixed(4, 4)),
        gives=[FLOAT] * 4,
        table=bytes(flexbuffers.Dumps(DETECTION)),
    ),
    "BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN LSTM RNN SVDF "
    "UNIDIRECTIONAL_SEQUENCE_LSTM UNIDIRECTIONAL_SEQUENCE_RNN": recurrent,
    "IF STABLEHLO_COMPOSITE WHILE": calling,
    "ASSIGN_VARIABLE CALL_ONCE READ_VARIABLE VAR_HANDLE": with_state,
    "DENSIFY": densify,
}
PROBES = {name: add for names, add in USES.items() for name in names.split()}
