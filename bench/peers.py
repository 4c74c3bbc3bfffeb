"""The runtimes that nnferry is measured against.

LiteRT's wheel offers ynnpack but is built without it. MNN was the fastest on no model.
"""

from importlib.util import find_spec

from bench.openvino_runner import OpenVinoRunner
from bench.runners import Runtime, xnnpack

# Those that are installed. Each model is measured against the fastest whose outputs are right.
PEERS: dict[str, Runtime] = {"xnnpack": xnnpack}
if find_spec("openvino"):
    PEERS["openvino"] = OpenVinoRunner
