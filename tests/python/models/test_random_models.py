"""Random networks, in LiteRT and on both devices. The `cpu` device fuses what it can."""

from collections import Counter

import numpy as np

from support.compare import EXACT, assert_agree
from support.random_models import Network
from support.runtimes import DEVICES, invoke, litert, partitions

SHARED = "float16 weights that the host reads too"


def assert_close(network, outputs, expected, context):
    for image, ours, theirs in zip(network.outputs, outputs, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), context
        limit = 1e-4 * max(1, np.abs(theirs).max()) if ours.dtype.kind == "f" else image.slack
        np.testing.assert_allclose(ours.astype(float), theirs, rtol=0, atol=limit, err_msg=context)


def test_random_networks_agree(with_delegate, run_file, full):
    count, features = 2000 if full else 400, Counter()
    for seed in range(count):
        network = Network(seed)
        features.update(network.features)
        content, inputs = network.model.build(), network.inputs
        expected = invoke(litert(content), inputs)
        whole = SHARED not in network.features
        results = {}
        for device in DEVICES:
            settings = {"device": device, "require_full_delegation": str(whole).lower()}
            interpreter = with_delegate(content, **settings)
            assert partitions(interpreter)
            results[device] = invoke(interpreter, inputs)
            assert_close(network, results[device], expected, f"seed {seed} on {device}")
        if expected[0].dtype.kind != "f":
            assert_agree(results["cpu"], results["reference"], EXACT, f"seed {seed}")
        if whole and seed % 10 == 0:
            assert_close(network, run_file(content, inputs), expected, f"seed {seed} as a file")
    for feature in SHARED, "an intermediate output", "weights at run time":
        assert features[feature] > count / 10, features
