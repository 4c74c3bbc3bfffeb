"""Operators that move data, and so must match LiteRT exactly."""

import numpy as np
import pytest

from bench.builder import FLOAT, INT32, INT64, Model, Type, options
from support.compare import EXACT
from support.operands import INT8, UINT8, Case, ints, noise, one_operator, rescaled
from support.runtimes import OPTIMISED_KERNELS
from support.sparse import sparse_constant

every_type = pytest.mark.parametrize("type", [FLOAT, INT8, UINT8, INT32])
# An operand that arrives at run time makes the output's shape depend on values.
both_timings = pytest.mark.parametrize("constant", [True, False], ids=["constant", "run-time"])


@every_type
@both_timings
@pytest.mark.parametrize("shape", [(6, 10), (-1,), (5, -1, 2), (1, 1, 2, 1, 3, 1, 10, 1)])
def test_reshape(check, rng, type, shape, constant):
    operands = [noise(rng, (3, 4, 5), type), ints(shape, constant=constant)]
    check(one_operator("RESHAPE", operands), EXACT)


@pytest.mark.parametrize("second", [[], [ints([[4, 3]])]], ids=["alone", "beside a matrix"])
@pytest.mark.parametrize(("shape", "new"), [((3, 4), (2, -1)), ((1, 1), (0,)), ((1,), ())])
def test_reshape_by_option(check, rng, shape, new, second):
    table = options("Reshape", newShape=list(new))
    check(one_operator("RESHAPE", [noise(rng, shape), *second], options=table), EXACT)


def test_reshape_to_a_scalar_by_an_empty_tensor(check, rng):
    case = one_operator("RESHAPE", [noise(rng, (1, 1)), ints([])])
    case.model[1].buffer = 0
    check(case, EXACT, expected=[case.inputs[0].reshape(())])


@pytest.mark.parametrize("axes", [(), (0,), (-1, 2)])
def test_squeeze(check, rng, axes):
    table = options("Squeeze", squeezeDims=list(axes))
    check(one_operator("SQUEEZE", [noise(rng, (1, 3, 1, 4, 1))], options=table), EXACT)


@both_timings
@pytest.mark.parametrize("axis", [0, 2, -1, -3])
def test_expand_dims(check, rng, axis, constant):
    check(one_operator("EXPAND_DIMS", [noise(rng, (3, 4)), ints(axis, constant=constant)]), EXACT)


@pytest.mark.parametrize(("output", "code"), [(INT32, 2), (INT64, 4)])
@pytest.mark.parametrize("shape", [(2, 3, 5), (7,), ()])
def test_shape(check, rng, shape, output, code):
    table = options("Shape", outType=code)
    case = one_operator("SHAPE", [noise(rng, shape)], output, table)
    check(case, EXACT, expected=[np.array(shape, output.dtype)])


@every_type
@pytest.mark.parametrize(
    "order", [(1, 0), (0, 3, 1, 2), (0, 2, 3, 1), (0, 2, 1, 3), (4, 2, 0, 3, 1)]
)
def test_transpose(check, rng, type, order):
    values = noise(rng, (3, 19, 5, 17, 2)[: len(order)], type)
    check(one_operator("TRANSPOSE", [values, ints(order)]), EXACT)


@every_type
@pytest.mark.parametrize("block", [1, 2, 3])
@pytest.mark.parametrize("name", ["DEPTH_TO_SPACE", "SPACE_TO_DEPTH"])
def test_blocks(check, rng, name, block, type):
    table = options(name.title().replace("_", ""), blockSize=block)
    check(one_operator(name, [noise(rng, (2, 6, 12, 36), type)], options=table), EXACT)


@every_type
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_concatenation(check, rng, type, axis):
    shapes = [np.where(np.arange(3) == axis % 3, length, [2, 3, 5]) for length in (4, 1, 17)]
    operands = [noise(rng, shape, type, constant=i == 1) for i, shape in enumerate(shapes)]
    table = options("Concatenation", axis=axis)
    check(one_operator("CONCATENATION", operands, options=table), EXACT)


def test_uint8_concatenation_requantises(check, rng):
    types = [UINT8, rescaled(UINT8, 0.011, -30), rescaled(UINT8, 0.093, 50)]
    operands = [noise(rng, (2, 70), type) for type in types]
    check(one_operator("CONCATENATION", operands, options=options("Concatenation", axis=1)))


def test_concatenation_of_constant_scalars(check):
    case = one_operator("CONCATENATION", [ints(4), ints(9)], options=options("Concatenation"))
    check(case, EXACT)


@every_type
@pytest.mark.parametrize(("shape", "axis"), [((3, 5), 0), ((3, 5), 2), ((3, 5), -2), ((), 0)])
def test_pack(check, rng, type, shape, axis):
    table = options("Pack", valuesCount=3, axis=axis)
    check(one_operator("PACK", [noise(rng, shape, type) for _ in range(3)], options=table), EXACT)


@every_type
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_unpack(check, rng, type, axis):
    shape = (2, 3, 4)
    table = options("Unpack", num=shape[axis], axis=axis)
    check(
        one_operator("UNPACK", [noise(rng, shape, type)], type, table, outputs=shape[axis]), EXACT
    )


@every_type
@both_timings
@pytest.mark.parametrize(("axis", "count"), [(0, 2), (1, 1), (-1, 3)])
def test_split(check, rng, type, axis, count, constant):
    operands = [ints(axis, constant=constant), noise(rng, (4, 5, 21), type)]
    table = options("Split", numSplits=count)
    check(one_operator("SPLIT", operands, type, table, outputs=count), EXACT)


@every_type
@both_timings
@pytest.mark.parametrize("index_type", [INT32, INT64])
def test_slice(check, rng, type, index_type, constant):
    bounds = [ints(values, index_type, constant) for values in ([1, 0, 2], [2, -1, 17])]
    check(one_operator("SLICE", [noise(rng, (4, 5, 21), type), *bounds]), EXACT)


def strided_slice(values, terms):
    """The model for NumPy's values[terms]."""
    masks = dict.fromkeys(["begin", "end", "ellipsis", "newAxis", "shrinkAxis"], 0)
    rows = []
    for position, term in enumerate(terms):
        if isinstance(term, slice):
            flags = {"begin": term.start is None, "end": term.stop is None}
            rows.append((term.start or 0, term.stop or 0, term.step or 1))
        elif isinstance(term, int):
            flags = {"shrinkAxis": True}
            rows.append((term, term + 1, 1))
        else:
            flags = {"newAxis" if term is None else "ellipsis": True}
            rows.append((0, 0, 1))
        for name, flag in flags.items():
            masks[name] |= flag << position
    table = options("StridedSlice", **{f"{name}Mask": mask for name, mask in masks.items()})
    return one_operator("STRIDED_SLICE", [values, *map(ints, np.transpose(rows))], options=table)


@pytest.mark.parametrize("type", [FLOAT, INT8])
@pytest.mark.parametrize(
    "terms",
    [
        np.s_[1:3, :, 2:20:3],
        np.s_[::-1, -2:0:-1, ::-4],
        np.s_[-99:99, 3:, :-2],
        np.s_[2, :, -1],
        np.s_[1, 2, 3],
        np.s_[..., 1::2],
        np.s_[:, None, 1:4, None],
        np.s_[None, ..., 0],
        np.s_[1:2,],
        np.s_[3:1, :, :],
    ],
)
def test_strided_slice(check, rng, type, terms):
    values = noise(rng, (4, 5, 21), type)
    check(strided_slice(values, terms), EXACT, expected=[np.asarray(values.values[terms])])


def test_strided_slice_with_ends_as_offsets(check, rng):
    operands = [noise(rng, (6, 9)), ints([1, 4]), ints([3, 4]), ints([1, 2])]
    table = options("StridedSlice", offset=True)
    check(
        one_operator("STRIDED_SLICE", operands, options=table, version=8), EXACT, OPTIMISED_KERNELS
    )


@every_type
@both_timings
@pytest.mark.parametrize(
    "amounts",
    [[[0, 0], [1, 2], [3, 0], [0, 0]], [[1, 0], [0, 0], [0, 1], [2, 15]], [[0, 3], [2, 0]]],
)
@pytest.mark.parametrize("name", ["PAD", "PADV2"])
def test_pad(check, rng, name, type, amounts, constant):
    operands = [noise(rng, (2, 3, 4, 5)[: len(amounts)], type), ints(amounts, constant=constant)]
    if name == "PADV2":
        operands.append(noise(rng, (), type, constant))
    check(one_operator(name, operands), EXACT)


@every_type
@pytest.mark.parametrize("index_type", [INT32, INT64])
@pytest.mark.parametrize(
    ("axis", "batch_dims", "indices"), [(0, 0, (6,)), (1, 0, ()), (-1, 0, (2, 3)), (2, 1, (4, 2))]
)
def test_gather(check, rng, type, index_type, axis, batch_dims, indices):
    operands = [noise(rng, (4, 5, 7), type), ints(rng.integers(0, 4, indices), index_type, False)]
    table = options("Gather", axis=axis, batchDims=batch_dims)
    check(one_operator("GATHER", operands, options=table), EXACT)


@every_type
@pytest.mark.parametrize("indices", [(6, 1), (2, 3, 2), (3,)])
def test_gather_nd(check, rng, type, indices):
    operands = [noise(rng, (4, 5, 7), type), ints(rng.integers(0, 4, indices), constant=False)]
    check(one_operator("GATHER_ND", operands), EXACT)


@pytest.mark.parametrize("type", [FLOAT, Type("float16"), Type("int8", 0.1)])
@pytest.mark.parametrize(
    ("shape", "layout"),
    [
        ((6, 8), {}),
        ((6, 8), {"order": [1, 0], "kind": "Uint8"}),
        ((6, 8), {"block": (1, 4), "kind": "Uint16"}),
        ((6, 8), {"block": (3, 2)}),
        ((4, 3, 3, 5), {}),
    ],
)
def test_densify(check, rng, type, shape, layout):
    dense = noise(rng, shape, type).values * (rng.random(shape) < 0.25)
    dense[dense == 0] = 0  # No negative zeros, which a sparse tensor does not keep.
    model = Model()
    sparse = sparse_constant(model, dense, type, **layout)
    model.output(model.apply("DENSIFY", [sparse], type, shape=shape))
    check(Case(model, []), EXACT)
    check(Case(model, []), EXACT, expected=[dense])


def test_fully_connected_takes_sparse_weights_directly(check, rng):
    weights = noise(rng, (6, 8)).values * (rng.random((6, 8)) < 0.4)
    rows = noise(rng, (3, 8)).values
    model = Model()
    inputs = [model.input(rows.shape), sparse_constant(model, weights), -1]
    model.output(model.apply("FULLY_CONNECTED", inputs, options=options("FullyConnected")))
    check(Case(model, [rows]), expected=[rows @ weights.T])
