"""The less common data movement, and results whose sizes depend on the data."""

import struct

import numpy as np
import pytest

from bench.builder import BOOL, FLOAT, INT32, INT64, Model, Type, options
from support.compare import CLOSE, EXACT
from support.operands import INT8, Case, given, ints, noise, one_operator
from support.runtimes import OPTIMISED_KERNELS, RefusedError, invoke

TYPES = [FLOAT, INT8, INT64]


@pytest.fixture
def agree(check):
    return lambda *arguments, **keywords: check(
        one_operator(*arguments, **keywords), EXACT, OPTIMISED_KERNELS
    )


@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("type", TYPES)
def test_rearrangements(agree, rng, type, constant):
    def listed(values):
        return ints(values, constant=constant)

    x = noise(rng, (2, 4, 6, 1), type)
    agree("TILE", [x, listed([2, 1, 3, 2])])
    agree("BROADCAST_TO", [x, listed([3, 2, 4, 6, 5])], version=2)
    agree("REVERSE_V2", [x, listed([1, 2])])
    for mode in 0, 1:
        amounts = listed([[0, 1], [3, 0], [2, 2], [0, 0]])
        agree("MIRROR_PAD", [x, amounts], options=options("MirrorPad", mode=mode))
    agree("SPACE_TO_BATCH_ND", [x, listed([3, 2]), listed([[1, 1], [0, 2]])])
    agree("BATCH_TO_SPACE_ND", [x, listed([1, 2]), listed([[1, 0], [0, 3]])])
    table = options("SplitV", numSplits=3)
    agree("SPLIT_V", [x, listed([1, -1, 2]), listed(-2)], options=table, outputs=3)
    agree("FILL", [listed([2, 3]), noise(rng, (), type)], type)
    agree("DILATE", [x, listed([1, 3, 2, 2]), noise(rng, (), type)])


@pytest.mark.parametrize("type", [FLOAT, INT32, Type("uint8")])
def test_diagonals_and_sequences(agree, rng, type):
    agree("MATRIX_DIAG", [noise(rng, (2, 3), type)])
    for shape in (2, 3, 5), (2, 5, 3):
        agree("MATRIX_SET_DIAG", [noise(rng, shape, type), noise(rng, (2, 3), type)])
    table = options("ReverseSequence", seqDim=0, batchDim=2)
    lengths = ints([5, 1, 3], INT64, constant=False)
    agree("REVERSE_SEQUENCE", [noise(rng, (5, 2, 3), type), lengths], options=table)


@pytest.mark.parametrize("type", [*TYPES, BOOL])
def test_updates(agree, rng, type):
    for start in [1, 2], [-3, 9]:
        operands = [noise(rng, (4, 6), type), noise(rng, (2, 3), type), ints(start, constant=False)]
        agree("DYNAMIC_UPDATE_SLICE", operands)
    indices = ints([[3], [0], [3]], constant=False)
    agree("SCATTER_ND", [indices, noise(rng, (3, 2), type), ints([5, 2])], type)


@pytest.mark.parametrize(
    ("indices", "dims", "values"),
    [([[1, 2], [0, 0]], [2, 4], (2,)), ([3, 1], [5], ()), (2, [3], ())],
)
def test_sparse_to_dense(agree, rng, indices, dims, values):
    operands = [ints(indices, constant=False), ints(dims), noise(rng, values), given(-1)]
    agree("SPARSE_TO_DENSE", operands, FLOAT, options("SparseToDense"))


def test_an_index_out_of_range_is_an_error(run_file):
    operands = [ints([[0, 4]], constant=False), ints([2, 4]), given(1), given(0)]
    case = one_operator("SPARSE_TO_DENSE", operands, FLOAT)
    with pytest.raises(RefusedError, match=r"index 4 is outside axis 1 of \[2, 4\]"):
        run_file(case.model.build(), case.inputs)


def test_generated_tensors(agree):
    agree("RANGE", [ints(value, constant=False) for value in (9, -3, -4)])
    agree("RANGE", [given(0.5), given(3), given(0.25)])
    agree("BROADCAST_ARGS", [ints([4, 1, 3], constant=False), ints([5, 1])])
    for axis, type in (-1, INT32), (1, INT64):
        operands = [ints([[0, 3], [-1, 2]], type, constant=False), ints(3), given(5), given(-1)]
        agree("ONE_HOT", operands, FLOAT, options("OneHot", axis=axis))


@pytest.mark.parametrize("type", [BOOL, FLOAT, INT32])
def test_where(agree, rng, type):
    agree("WHERE", [given(rng.integers(0, 2, (3, 2, 4)), type)], INT64)


@pytest.mark.parametrize(
    ("type", "places"), [(FLOAT, INT32), (INT64, INT64), (Type("int8"), INT32)]
)
def test_unique(agree, rng, type, places):
    table = options("Unique", idxOutType=2 if places is INT32 else 4)
    agree("UNIQUE", [given(rng.integers(-4, 4, 30), type)], [type, places], table)


def test_a_size_that_depends_on_the_data_may_change_or_be_zero(with_delegate, rng):
    model = Model()
    x = model.input([12])
    places = model.apply("WHERE", [model.apply("GREATER", [x, model.constant(0)], BOOL)], INT64)
    model.output(model.apply("GATHER_ND", [x, places]))
    interpreter = with_delegate(model.build(), require_full_delegation="true")
    for mean in 0, 1, -100, 100, -1:
        values = rng.normal(mean, 1, 12).astype(np.float32)
        np.testing.assert_array_equal(invoke(interpreter, [values])[0], values[values > 0])


@pytest.mark.parametrize("kind", ["float32", "int8", "per-row int8", "per-row int4", "blockwise"])
def test_embeddings(check, rng, kind):
    model, values = Model(), rng.integers(-8, 8, (7, 64))
    scales = rng.uniform(0.1, 1, 7) if kind.startswith("per-row") else 0.3
    if kind == "blockwise":
        table = model.blockwise(values, rng.uniform(0.1, 1, (7, 2)))
    elif kind.endswith("int4"):
        table = model.nibbles(values, Type("int4", scales))
    else:
        table = model.constant(values, FLOAT if kind == "float32" else Type("int8", scales))
    model.output(model.apply("EMBEDDING_LOOKUP", [model.input([4], INT32), table]))
    check(Case(model, [np.int32([6, 0, 3, 6])]), CLOSE, OPTIMISED_KERNELS)


def test_hashing(agree, rng):
    operands = [ints([7, 3, 12], constant=False), ints([3, 5, 12]), noise(rng, (3, 2))]
    agree("HASHTABLE_LOOKUP", operands, [FLOAT, Type("uint8")])
    for kind in 1, 2:
        operands = [noise(rng, (3, 4)), noise(rng, (5, 2), INT32), noise(rng, (5,))]
        agree("LSH_PROJECTION", operands, INT32, options("LSHProjection", type=kind))


def test_mediapipe_pooling_and_unpooling(check, rng):
    """LiteRT has no kernels for these, so NumPy gives the answers."""
    x = rng.normal(0, 1, (2, 4, 6, 3)).astype(np.float32)
    table = struct.pack("10i", 1, 2, 2, 2, 2, 0, 0, 0, 0, 0)
    model = Model()
    pooled = [model.tensor(), model.tensor()]
    model.operator("MaxPoolingWithArgmax2D", [model.input(x.shape)], pooled, table)
    model.output(*pooled, model.apply("MaxUnpooling2D", pooled, options=table))

    windows = x.reshape(2, 2, 2, 3, 2, 3).transpose(0, 1, 3, 5, 2, 4).reshape(2, 2, 3, 3, 4)
    maxima, places = windows.max(-1), windows.argmax(-1).astype(np.float32) + np.float32(0.1)
    unpooled = np.where(x == maxima.repeat(2, 1).repeat(2, 2), x, 0)
    check(Case(model, [x]), EXACT, expected=[maxima, places, unpooled])
