"""What the reader of .tflite files accepts, and how it refuses the rest."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from bench.builder import FLOAT, Model, Type, options
from support.compare import EXACT, assert_agree
from support.operands import INT8, Activation, Case, ints, noise, one_operator
from support.runtimes import RefusedError
from support.sparse import sparse_constant

X = np.array([1, 2, 3], np.float32)
C = np.array([10, 20, 30], np.float32)


def adder():
    """Tensor 2 = tensor 0, the input, + tensor 1, the constant C."""
    model = Model()
    model.output(model.apply("ADD", [model.input([3]), model.constant(C)], options=options("Add")))
    return model


def change(table, **fields):
    for name, value in fields.items():
        assert hasattr(table, name)
        setattr(table, name, value)


def blockwise():
    table = schema.QuantizationParametersT()
    table.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    table.details = schema.BlockwiseQuantizationT()
    return table


PARTS = {
    "model": lambda model: model.root,
    "graph": lambda model: model.table,
    "code": lambda model: model.root.operatorCodes[0],
    "node": lambda model: model.table.operators[0],
    "options": lambda model: model.table.operators[0].builtinOptions,
    "input": lambda model: model[0],
    "constant": lambda model: model[1],
    "buffer": lambda model: model.root.buffers[1],
}
FAULTS = [
    ("model", {"version": 4}, "version 4"),
    ("model", {"subgraphs": []}, "no subgraph 0"),
    ("graph", {"inputs": [0, 7]}, "no tensor 7"),
    ("graph", {"outputs": [-1]}, "no tensor -1"),
    ("graph", {"inputs": []}, "read before it is written"),
    ("code", {"builtinCode": 9999}, "built-in operator 9999"),
    ("code", {"builtinCode": 32, "customCode": "My\nOp\x1b"}, r"\(My\?Op\?\).*not supported"),
    ("code", {"version": 99}, r"\(ADD\): version 99"),
    ("node", {"opcodeIndex": 5}, "no operator code 5"),
    ("node", {"inputs": [0, 3]}, "no tensor 3"),
    ("node", {"inputs": [0, -1]}, "input 1 is missing"),
    ("node", {"inputs": [0]}, "cannot take 1 inputs"),
    ("node", {"inputs": [0, 2]}, "read before it is written"),
    ("node", {"outputs": []}, "no outputs"),
    ("node", {"outputs": [1]}, "writes to constant"),
    ("options", {"fusedActivationFunction": Activation.TANH}, "fused activation 4"),
    ("options", {"fusedActivationFunction": Activation.SIGN_BIT}, "fused activation 5"),
    ("input", {"type": schema.TensorType.STRING}, "type string"),
    ("input", {"type": 77}, "type number 77"),
    ("input", {"shape": [1] * 9}, "rank 9"),
    ("input", {"shape": [-3]}, "negative"),
    ("input", {"shape": [1 << 20] * 2}, "above the limit"),
    ("constant", {"buffer": 9}, "no buffer 9"),
    ("constant", {"shape": [4]}, "16 bytes, but has 12"),
    ("constant", {"externalBuffer": 1}, "another file"),
    ("constant", {"quantization": blockwise()}, "blockwise"),
    ("buffer", {"data": None, "offset": 1 << 40, "size": 12}, "outside the file"),
    ("buffer", {"data": None, "offset": 16, "size": (1 << 64) - 8}, "outside the file"),
]


@pytest.mark.parametrize(("part", "fields", "cause"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_named(run_file, part, fields, cause):
    model = adder()
    change(PARTS[part](model), **fields)
    with pytest.raises(RefusedError, match=cause):
        run_file(model.build(), [X])


def test_every_builtin_operator_is_known_by_its_name(run_file):
    for name in filter(str.isupper, vars(schema.BuiltinOperator)):
        model = Model()
        model.operator(name, [], [])
        with pytest.raises(RefusedError, match=rf"node 0 \({name}\)"):
            run_file(model.build(), [])


@pytest.mark.parametrize("misalignment", [0, 1])
def test_data_after_the_flatbuffer(run_file, misalignment):
    model = adder()
    offset = 4096 + misalignment
    change(model.root.buffers[1], data=None, offset=offset, size=C.nbytes)
    content = model.build().ljust(offset, b"\0") + C.tobytes()
    assert_agree(run_file(content, [X]), [X + C], EXACT)


def test_old_files_have_only_the_short_operator_code(run_file):
    model = adder()
    change(model.root.operatorCodes[0], deprecatedBuiltinCode=schema.BuiltinOperator.MUL)
    assert_agree(run_file(model.build(), [X]), [X * C], EXACT)


def test_outputs_may_repeat_or_be_inputs_or_constants(run_file):
    model = adder()
    model.output(0, 1, 2)
    assert_agree(run_file(model.build(), [X]), [X + C, X, C, X + C], EXACT)


def test_an_unused_tensor_may_have_any_type(run_file):
    model = adder()
    model.tensor(Type("string"))
    assert_agree(run_file(model.build(), [X]), [X + C], EXACT)


def test_a_dynamic_axis_takes_any_length(run_file):
    model = Model()
    model.output(model.apply("NEG", [model.input([None, 3])]))
    rows = np.tile(X, (5, 1))
    assert_agree(run_file(model.build(), [rows]), [-rows], EXACT)


def test_one_zero_point_serves_every_channel(run_file):
    case = one_operator("DEQUANTIZE", [ints([[5], [5]], Type("int8", [1, 2]))], FLOAT)
    case.model[0].quantization.zeroPoint = [3]
    assert_agree(run_file(case.model.build(), []), [np.float32([[2], [4]])], EXACT)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda s: change(s, traversalOrder=[0, 0]), "not a permutation"),
        (lambda s: change(s, blockMap=[1]), "do not fit rank 2"),
        (lambda s: change(s.dimMetadata[0], denseSize=4), "size 4, not 3"),
        (lambda s: change(s.dimMetadata[1].arrayIndices, values=[0, 1, 3]), "index 3"),
        (lambda s: change(s.dimMetadata[1].arraySegments, values=[0, 2, 1, 3]), "segments"),
        (lambda s: change(s.dimMetadata[1].arraySegments, values=[0, 1, 2, 9]), "segments"),
        (lambda s: change(s.dimMetadata[1], format=0, denseSize=3), "9 sparse values"),
    ],
)
def test_bad_sparsity_is_named(run_file, damage, cause):
    model = Model()
    sparse = sparse_constant(model, np.eye(3, dtype=np.float32))
    model.output(model.apply("DENSIFY", [sparse]))
    damage(model[sparse].sparsity)
    with pytest.raises(RefusedError, match=cause):
        run_file(model.build(), [])


@pytest.fixture
def varied(rng):
    """A model that uses most parts of the format."""
    model = Model()
    image = noise(rng, (1, 4, 4, 2), INT8).values
    weights = model.constant(rng.integers(-9, 9, (1, 3, 3, 2)), Type("int8", [0.1, 0.2], 0, 3))
    table = options("DepthwiseConv2D", strideH=1, strideW=2, fusedActivationFunction=1)
    x = model.apply("DEPTHWISE_CONV_2D", [model.input((None, 4, 4, 2), INT8), weights], INT8, table)
    x = model.apply("DEQUANTIZE", [x])
    x = model.apply("RESHAPE", [x], options=options("Reshape", newShape=[-1, 4]))
    dense = model.apply("DENSIFY", [sparse_constant(model, np.eye(4), block=(1, 2))])
    x = model.apply("FULLY_CONNECTED", [x, dense], options=options("FullyConnected"))
    model.output(model.apply("CONCATENATION", [x, x], options=options("Concatenation", axis=1)))
    return Case(model, [image])


def test_truncated_files_are_refused(run_file, varied, full):
    content = varied.model.build()
    assert run_file(content, varied.inputs)[0].shape == (4, 8)
    for length in range(0, len(content) - 16, 1 if full else 13):
        with pytest.raises(RefusedError):
            run_file(content[:length], varied.inputs)


def test_mutated_files_run_or_are_refused(run_file, varied, rng, full):
    content = np.frombuffer(varied.model.build(), np.uint8)
    trials = 6000 if full else 600
    refusals = 0
    for _ in range(trials):
        damaged = content.copy()
        for position in rng.integers(len(content), size=rng.integers(1, 4)):
            damaged[position] = rng.choice([0, 1, 2, 4, 0x7F, 0x80, 0xFF, rng.integers(256)])
        try:
            run_file(damaged.tobytes(), varied.inputs)
        except RefusedError:
            refusals += 1
    assert 0 < refusals < trials
