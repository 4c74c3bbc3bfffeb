"""TFLite_Detection_PostProcess."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from bench.builder import FLOAT, Type
from support.operands import given, one_operator
from support.runtimes import OPTIMISED_KERNELS, RefusedError, invoke, litert

ANCHORS, CLASSES = 60, 3
SETTINGS = {
    "max_detections": 8,
    "max_classes_per_detection": 1,
    "num_classes": CLASSES,
    "nms_score_threshold": 0.3,
    "nms_iou_threshold": 0.4,
    "y_scale": 10.0,
    "x_scale": 8.0,
    "h_scale": 5.0,
    "w_scale": 4.0,
}


def detection(rng, table, quantised=False):
    # All scores differ, so the order of the results is defined.
    scores = rng.permutation(256)[: ANCHORS * (CLASSES + 1)].reshape(1, ANCHORS, -1)
    stored = [
        (rng.integers(0, 256, (1, ANCHORS, 4)), Type("uint8", 0.02, 128), False),
        (scores, Type("uint8", 1 / 256), False),
        (rng.integers(60, 200, (ANCHORS, 4)), Type("uint8", 1 / 256), True),
    ]
    operands = [
        given(values, type, constant)
        if quantised
        else given((values - type.zero_point) * type.scale, FLOAT, constant)
        for values, type, constant in stored
    ]
    return one_operator("TFLite_Detection_PostProcess", operands, FLOAT, table, outputs=4)


@pytest.mark.parametrize("quantised", [False, True])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"nms_score_threshold": 0.985},
        {"use_regular_nms": True},
        {"use_regular_nms": True, "detections_per_class": 2},
    ],
)
def test_detection(check, rng, changes, quantised):
    case = detection(rng, bytes(flexbuffers.Dumps(SETTINGS | changes)), quantised)
    expected = invoke(litert(case.model.build(), OPTIMISED_KERNELS), case.inputs)
    count = int(expected[3][0])
    assert count > 0
    for rows in expected[:3]:  # LiteRT leaves the unused rows unwritten.
        rows[:, count:] = 0
    check(case, expected=expected)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"\x01\x02\x03\x04", "not a FlexBuffers map"),
        (flexbuffers.Dumps([1, 2]), "not a FlexBuffers map"),
        (flexbuffers.Dumps(SETTINGS | {"y_scale": "ten"}), "y_scale is not a number"),
        (flexbuffers.Dumps(SETTINGS | {"num_classes": np.inf}), "num_classes cannot be inf"),
    ],
    ids=["noise", "list", "text", "infinite"],
)
def test_bad_options(run_file, rng, table, cause):
    case = detection(rng, bytes(table))
    with pytest.raises(RefusedError, match=cause):
        run_file(case.model.build(), case.inputs)


def test_damaged_options_never_crash(run_file, rng):
    table = flexbuffers.Dumps(SETTINGS)
    refusals = 0
    for position in range(len(table)):
        damaged = bytearray(table)
        damaged[position] ^= 1 << rng.integers(5)
        case = detection(rng, bytes(damaged))
        try:
            assert len(run_file(case.model.build(), case.inputs)) == 4
        except RefusedError:
            refusals += 1
    assert 0 < refusals < len(table)
