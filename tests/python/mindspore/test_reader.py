"""The .ms reader: each primitive against NumPy, weights, refusals, and the published models."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.mindspore import SCHEMA, Graph, Table, one_node
from support.nnrt import Quantised, stored
from support.primitives.case import Source, case
from support.primitives.mindspore import MINDSPORE_CASES
from support.primitives.reductions import standardise
from support.runtimes import RefusedError

X = Source(0).floats(2, 3).astype(np.float32)


@pytest.mark.parametrize("case", MINDSPORE_CASES, ids=lambda case: case.name)
def test_primitive(run_file, case):
    case.check(run_file(one_node(case), [stored(case.inputs[0])]))


def test_the_cases_cover_each_primitive_that_is_read():
    read = re.findall(r"Kind::(\w+)", SCHEMA.with_name("rules.cc").read_text())
    assert set(read) == {case.operation for case in MINDSPORE_CASES}


def product(weights, version="MindSpore Lite 2.5.0", **fields):
    graph = Graph()
    operands = [graph.tensor(X), graph.tensor(weights, True, name="w", **fields)]
    graph.node("MatMulFusion", operands, [graph.tensor(X)])
    return graph.build([0], [2], version=version)


@pytest.mark.parametrize("version", ["MindSpore Lite 1.5.0", "MindSpore Lite 2.2.0.20231129", ""])
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_quantised_weights_are_corrected_by_channel(run_file, version, dtype):
    weights = Source(1).bytes(3, 3, scales=[0.5, 0.25, 2], zero_points=[1, -7, 0], dtype=dtype)
    factors, shifts = np.array([1.25, 0.5, 99]), np.array([0.5, 0, -3])
    scales = [
        Table(
            "QuantParam", scale=s, zeroPoint=z, varCorr=v, meanCorr=m, numBits=8 * dtype().itemsize
        )
        for s, z, v, m in zip(*weights.lists(), factors, shifts, strict=True)
    ]
    (result,) = run_file(product(weights, version, quantParams=scales), [X])
    # MindSpore ignores a factor above 10.
    np.testing.assert_allclose(result, X @ (weights.real(1) * [1.25, 0.5, 1] + shifts), rtol=1e-5)


def test_scales_on_floats_and_indices_mean_nothing(run_file):
    graph, dummy = Graph(), {"quantParams": [Table("QuantParam", scale=0.5, zeroPoint=3)]}
    operands = [graph.tensor(X, **dummy), graph.tensor(np.int32([3, 2]), True, **dummy)]
    graph.node("Reshape", operands, [graph.tensor(X, **dummy)])
    np.testing.assert_array_equal(run_file(graph.build([0], [2]), [X])[0], X.reshape(3, 2))


def test_a_table_is_dequantised_along_the_axis_of_its_gather(run_file):
    table, picks, graph = Source(2).bytes(2, 3, scales=[1, 2, 4]), np.int32([2, 0]), Graph()
    operands = [graph.tensor(table, True), graph.tensor(picks), graph.tensor(np.int32(1), True)]
    graph.node("Gather", operands, [graph.tensor(X)])
    np.testing.assert_array_equal(
        run_file(graph.build([1], [3]), [picks])[0], table.real(1)[:, picks]
    )


@pytest.mark.parametrize(("layout", "axes"), [(0, (2, 3)), (1, (1, 2))])
def test_an_instance_norm_follows_the_layout_where_the_shape_does_not_tell(run_file, layout, axes):
    x, graph = Source(3).floats(1, 3, 3, 3).astype(np.float32), Graph()
    operands = [graph.tensor(x, format=layout)]
    operands += [graph.tensor(np.full(3, value, np.float32), True) for value in (1, 0)]
    graph.node("InstanceNorm", operands, [graph.tensor(x)])
    np.testing.assert_allclose(
        run_file(graph.build([0], [3]), [x])[0], standardise(x, axes, 0), atol=1e-5
    )


def test_unknown_lengths_unsorted_nodes_and_a_subgraph_s_lists(run_file):
    graph = Graph()
    x, magnitude, root = (graph.tensor(X, dims=[-1, 3]) for _ in range(3))
    graph.node("Sqrt", [magnitude], [root])
    graph.node("Abs", [x], [magnitude])
    content = graph.build(
        [], [], subGraph=[Table("SubGraph", inputIndices=[x], outputIndices=[root])]
    )
    np.testing.assert_allclose(run_file(content, [X])[0], np.sqrt(np.abs(X)), rtol=1e-6)


BYTES = Quantised(np.ones((3, 3), np.int8), 0.5)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (
            one_node(case("ActivationGrad", [X, X], X)),
            "training graph, with node 0 (ActivationGrad)",
        ),
        (one_node(case("SGD", [X, X], X)), "training graph, with node 0 (SGD)"),
        (one_node(case("Custom", [X], X)), "node 0 (Custom) holds a vendor's compiled model"),
        (one_node(case("GRU", [X], X)), "node 0 (GRU): this primitive is not supported"),
        (one_node(case("Where", [X], X)), "node 0 (Where): a form with 1 inputs"),
        (one_node(case("Activation", [X], X, activation_type=11)), "activation 11 is not"),
        (one_node(case("AddFusion", [X, X], X, activation_type=2)), "fused activation 2 is not"),
        (one_node(case("Resize", [X], X, method=2)), "method 2 is not supported"),
        (one_node(case("Abs", [X], X), obfuscate=1), "obfuscated"),
        (one_node(case("Abs", [X], X), subGraph=[Table("SubGraph")] * 2), "control flow"),
        (one_node(case("Abs", [X], X), outputIndex=[9]), "there is no tensor 9"),
        (product(BYTES, enableHuffmanCode=1), "tensor 1: Huffman-coded weights"),
        (product(BYTES, weightQuantCompressType=2), "tensor 1: sparse weights"),
        (product(BYTES, weightQuantCompressType=3), "tensor 1: FSE-coded weights"),
        (product(BYTES, quantClusters=[1, 2]), "tensor 1: clustered weights"),
        (product(BYTES, quantParams=[Table("QuantParam", numBits=4)]), "bit-packed weights"),
        (product(BYTES, externalData=[Table("ExternalData")]), "tensor 1: external weights"),
        (product(BYTES, dims=[3, 4]), "takes 12 bytes, but has 9"),
        (product(np.ones((3, 3))), "data type 44 is not supported"),
        (product(BYTES)[:-40], "truncated or damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(run_file, content, reason):
    with pytest.raises(RefusedError, match=re.escape(reason)):
        run_file(content, [X])


def test_a_damaged_file_runs_or_is_refused(run_file, rng, full):
    refusals = 0
    for index in rng.integers(len(MINDSPORE_CASES), size=3000 if full else 150):
        sample = MINDSPORE_CASES[index]
        content = np.frombuffer(one_node(sample), np.uint8).copy()
        content[rng.integers(8, len(content), 2)] = rng.choice([0, 1, 2, 4, 8, 255], 2)
        try:
            run_file(content.tobytes(), [stored(sample.inputs[0])])
        except RefusedError:
            refusals += 1
    assert refusals > 0


@pytest.fixture
def published(corpus, nnferry):
    def run(model, inputs, *flags):
        arguments = []
        for position, value in enumerate(inputs):
            arguments += ["--input", nnferry.write(f"{position}.npy", value)]
        return nnferry.output(corpus / "mindspore" / f"{model}.ms", *arguments, *flags)

    def read(name):
        values = np.fromfile(corpus / "mindspore" / name, np.float32)
        return values[1 + values.view(np.int32)[0] :] if Path(name).suffix == ".output" else values

    return run, read


@pytest.fixture(params=["cpu", "reference", "nnapi", "nnrt"])
def device(request, build_dir, nnrt_library):
    libraries = {"nnapi": build_dir / "lib" / "libneuralnetworks.so", "nnrt": nnrt_library}
    if request.param not in libraries:
        return [f"--device={request.param}"]
    path = f"--{request.param}_library_path={libraries[request.param]}"
    return [path, f"--device={request.param}:cpu", "--require_full_delegation=true"]


def test_the_face_models_give_their_published_answers(published, device):
    run, read = published
    face = read("ml_face_isface.input").reshape(1, 3, 48, 48).transpose(0, 2, 3, 1).copy()
    expected = read("ml_face_isface0.output")
    np.testing.assert_allclose(run("ml_face_isface", [face], *device)[0], expected, rtol=5e-6)
    # From NumPy, in float64. Without the weights' corrections the second would be 0.00237926.
    result = run("ml_face_isface_quant", [face], *device)[0]
    np.testing.assert_allclose(result, [0.9975889, 0.00241105], rtol=1e-5)


def test_the_head_pose_model_gives_its_published_answer(published, device):
    run, read = published
    inputs = [read(f"ml_headpose_pb2tflite_{i}.input") for i in range(3)]
    inputs[0] = inputs[0].reshape(1, 64, 64, 3)
    result = run("ml_headpose_pb2tflite", inputs, *device).ravel()
    np.testing.assert_allclose(result, read("ml_headpose_pb2tflite0.output"), rtol=1e-5)


def test_lenet_gives_its_published_answer(published, device):
    run, read = published
    result = run("lenet_tod_infer", [read("lenet_train_0.input").reshape(2, 32, 32, 1)], *device)
    np.testing.assert_allclose(result.ravel(), read("lenet_train_infer0.output"), rtol=0, atol=1e-7)


def test_a_recent_writer_s_model_adds(published, rng):
    a, b = rng.random((2, 1, 3, 640, 640), np.float32)
    np.testing.assert_array_equal(published[0]("two_add_operators", [a, b]), a + b)


def test_a_model_with_three_outputs_and_meaningless_scales(published, nnferry):
    published[0]("parallel", [np.linspace(-1, 1, 32, dtype=np.float32).reshape(1, 2, 4, 4)])
    outputs = [np.load(nnferry.folder / "out" / f"{i}.npy") for i in range(3)]
    assert [each.shape for each in outputs] == [(1, 1, 2, 4, depth) for depth in (2, 1, 2)]
    # The first and last values of each, from NumPy.
    ends = [[0.00915775, -0.00345446], [-0.00345533, 0.02024038], [0.00113302, -0.01110106]]
    np.testing.assert_allclose([each.ravel()[[0, -1]] for each in outputs], ends, atol=1e-7)
