"""The table in docs/operators.md is what the code says. With NNFERRY_UPDATE=1 this rewrites it.

The names come from the front ends' rules. A device is asked about a small use of each operator.
"""

import os
import re
from collections import defaultdict
from pathlib import Path

from bench.builder import Model
from support.mindspore import one_node
from support.primitives import CASES
from support.primitives.mindspore import MINDSPORE_CASES, translate
from support.probes import PROBES

REPOSITORY = Path(__file__).resolve().parents[3]
PAGE = REPOSITORY / "docs" / "operators.md"
RULES = {
    "LiteRT": ("tflite", r'\{(?:Code::|")(\w+)"?,\s+\{\d'),
    "NNAPI": ("nnapi", r"\{NNFERRY_OPERATION\((\w+)\)"),
    "NNRT": ("primitives", r"\{OH_NN_OPS_(\w+),"),
    "MindSpore Lite": ("mindspore", r"^ +\{Kind::(\w+),"),
}
# A row's names in other front ends, where they differ by more than their spelling.
SYNONYMS = {
    "ADD": "BIAS_ADD",
    "AVERAGE_POOL_2D": "AVG_POOL",
    "BATCH_MATMUL": "MATMUL",
    "BATCH_NORM": "FusedBatchNorm",
    "BATCH_TO_SPACE_ND": "BatchToSpace",
    "CONCATENATION": "CONCAT",
    "CONV_2D": "GROUPED_CONV_2D",
    "DEPTHWISE_CONV_2D": "DEPTHWISE_CONV2D_NATIVE",
    "DIV": "RealDiv",
    "EXPAND_DIMS": "UNSQUEEZE",
    "FLOOR_MOD": "MOD",
    "FULLY_CONNECTED": "FULL_CONNECTION",
    "HARD_SWISH": "HSWISH",
    "INSTANCE_NORM": "INSTANCE_NORMALIZATION",
    "L2_NORMALIZATION": "L2_NORMALIZE",
    "LOCAL_RESPONSE_NORMALIZATION": "LRN",
    "LOGISTIC": "SIGMOID",
    "MAX_POOL_2D": "MAX_POOL",
    "MEAN": "REDUCE_MEAN",
    "MULTINOMIAL": "RANDOM_MULTINOMIAL",
    "PACK": "STACK",
    "QUANTIZE": "QUANT_DTYPE_CAST",
    "REDUCE_ALL": "ALL",
    "RELU_N1_TO_1": "RELU1",
    "RESIZE_BILINEAR": "Resize",
    "REVERSE_V2": "REVERSE",
    "SPACE_TO_BATCH_ND": "SpaceToBatch",
    "SUM": "REDUCE_SUM",
    "TFLite_Detection_PostProcess": "DETECTION_POSTPROCESSING DETECTION_POST_PROCESS",
    "TOPK_V2": "TOP_K",
    "TRANSPOSE_CONV": "TRANSPOSE_CONV_2D CONV2D_TRANSPOSE",
    "UNPACK": "UNSTACK",
}
# MindSpore's primitives that an attribute turns into one of several operators.
MODES = {
    "Activation": "CLIP ELU GELU HARD_SIGMOID HARD_SWISH LEAKY_RELU LOGISTIC RELU RELU6 SWISH TANH",
    "Conv2DFusion": "CONV_2D DEPTHWISE_CONV_2D",
    "ReduceFusion": "MEAN REDUCE_ALL REDUCE_L2 REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM",
    "Resize": "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR",
}


def spelling(name):
    return name.lower().replace("_", "").removesuffix("fusion")


ROW_OF = {
    spelling(name): spelling(row) for row, names in SYNONYMS.items() for name in names.split()
}


def row_of(front_end, name):
    if spelling(name) == "where" and front_end != "LiteRT":  # It chooses between two tensors.
        return spelling("SELECT_V2")
    return ROW_OF.get(spelling(name), spelling(name))


def names_of(front_end):
    folder, pattern = RULES[front_end]
    sources = (REPOSITORY / "src" / "frontends" / folder).glob("*.cc")
    return sorted(
        {name for path in sources for name in re.findall(pattern, path.read_text(), re.M)}
    )


def rows():
    """For each operator, its names in each front end."""
    table = defaultdict(lambda: defaultdict(list))
    for front_end in RULES:
        for name in names_of(front_end):
            for each in MODES.get(name, name).split():
                table[row_of(front_end, each)][front_end].append(name)
    return dict(sorted(table.items()))


def placements(nnferry, content, flags):
    """For each of the model's nodes that has any work, whether the device does all of it."""
    report = nnferry.json("inspect", nnferry.write("model", content), *flags)
    assert not report["run_error"]
    taken = {}
    for node in report["nodes"]:
        label = re.match(r"(subgraph \d+, )?node \d+", node["node"])
        key = label and (label[1] or label[0])
        taken[key] = taken.get(key, True) and node["device"] == flags[1]
    return taken


def answers(nnferry, table, flags):
    model, labels = Model(), {}
    for name, add in PROBES.items():
        add(model, name)
        labels[name] = f"node {len(model.table.operators) - 1}"
        if name == "STABLEHLO_COMPOSITE":
            labels[name] = f"subgraph {len(model.root.subgraphs) - 1}, "
    taken = placements(nnferry, model.build(), flags)

    def answer(names):
        if "LiteRT" in names:
            return {True: "yes", False: "no", None: "no work"}[
                taken.get(labels[names["LiteRT"][0]])
            ]
        wanted = names.get("NNRT", names.get("MindSpore Lite", [""]))[0]
        for case in [*CASES, *MINDSPORE_CASES]:
            if case.operation == wanted and (case := translate(case) if "NNRT" in names else case):
                return "yes" if all(placements(nnferry, one_node(case), flags).values()) else "no"
        return "untried"

    return [answer(names) for names in table.values()]


def test_each_litert_operator_has_a_probe():
    assert sorted(PROBES) == names_of("LiteRT")


def test_the_table_is_up_to_date(nnferry, build_dir, nnrt_library):
    nnapi_library = build_dir / "lib" / "libneuralnetworks.so"
    devices = {
        "`vulkan`": ["--device", "vulkan:0"],
        "`nnapi`": ["--device", "nnapi:cpu", "--nnapi_library_path", nnapi_library],
        "`nnrt`": ["--device", "nnrt:cpu", "--nnrt_library_path", nnrt_library],
    }
    table = rows()
    columns = [answers(nnferry, table, flags) for flags in devices.values()]
    lines = [[*RULES, *devices], ["---"] * (len(RULES) + len(devices))]
    for names, *cells in zip(table.values(), *columns, strict=True):
        lines.append([", ".join(f"`{n}`" for n in names.get(each, [])) for each in RULES] + cells)
    text = "".join(f"| {' | '.join(line)} |\n" for line in lines)

    introduction = PAGE.read_text().partition("| LiteRT |")[0]
    if os.environ.get("NNFERRY_UPDATE"):
        PAGE.write_text(introduction + text)
    assert PAGE.read_text() == introduction + text
