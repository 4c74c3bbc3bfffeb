"""Indices and counts, which must be exact, and operands that arrive at run time."""

import numpy as np
import pytest

from bench.nnapi_client import Compiled, NnapiError, Type

REAL, INTS, INTEGER = Type(np.float32), Type(np.int32), Type(np.int32, None)
assert_same = np.testing.assert_array_equal


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize(("name", "find"), [("ARGMAX", np.argmax), ("ARGMIN", np.argmin)])
def test_the_first_extreme_is_found(model, run, rng, name, find, axis):
    values = np.float32(rng.integers(0, 4, (5, 6, 70)))
    (actual,) = run(model.add(name, [model.input(REAL), axis], INTS), values)
    assert_same(actual, find(values, axis))


def test_top_k_puts_the_later_of_equals_first(model, run, rng):
    values = np.float32(rng.integers(0, 6, (3, 40)))
    best, places = run(model.add("TOPK_V2", [model.input(REAL), 9], REAL, INTS), values)
    expected = np.argsort(values, kind="stable")[:, :-10:-1]
    assert_same(places, expected)
    assert_same(best, np.take_along_axis(values, expected, 1))


def test_integer_arithmetic_is_exact(model, run, rng):
    a, b = (np.int32(rng.integers(-30000, 30000, (2, 7, 7))) for _ in range(2))
    b[0, 0, 0] = 0
    x, y = model.input(INTS), model.input(INTS)
    outputs = model.add("DIV", [x, y, 0], INTS) + model.add(
        "BATCH_MATMUL", [x, y, True, False], INTS
    )
    quotient, product = run(outputs, a, b)
    assert_same(quotient, np.where(b == 0, 0, a // np.where(b == 0, 1, b)))
    assert_same(product, a.transpose(0, 2, 1) @ b)


def test_casts_saturate_and_round_to_half(model, run):
    x, y = model.input(INTS), model.input(REAL)
    half = model.add("CAST", [y], Type(np.float16))
    outputs = model.add("CAST", [x], Type(np.uint8, (), 1)) + model.add("CAST", half, REAL)
    narrow, rounded = run(outputs, np.int32([-3, 7, 300]), np.float32([0.1, 2049]))
    assert_same(narrow, [0, 7, 255])
    assert_same(rounded, np.float16([0.1, 2049]))


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("TILE", [[2, 1, 3]], lambda x: np.tile(x, [2, 1, 3])),
        ("REVERSE", [[1]], lambda x: x[:, ::-1]),
        (
            "MIRROR_PAD",
            [[[1, 0], [2, 1], [0, 3]], 0],
            lambda x: np.pad(x, [[1, 0], [2, 1], [0, 3]], "reflect"),
        ),
        (
            "MIRROR_PAD",
            [[[2, 2], [0, 0], [4, 1]], 1],
            lambda x: np.pad(x, [[2, 2], [0, 0], [4, 1]], "symmetric"),
        ),
        ("GATHER", [-1, [[3, 0], [1, 1]]], lambda x: x[..., [[3, 0], [1, 1]]]),
        ("SLICE", [[1, 0, 2], [1, -1, 2]], lambda x: x[1:, :, 2:]),
        ("EXPAND_DIMS", [-2], lambda x: x[:, :, None]),
    ],
)
@pytest.mark.parametrize("late", [False, True], ids=["constant", "input"])
def test_integers_are_moved_exactly(model, run, name, operands, expected, late):
    values, given = (
        np.arange(24, dtype=np.int32).reshape(2, 3, 4),
        [np.int32(each) for each in operands],
    )
    x = model.input(INTS)
    steering = [model.input(INTS if each.ndim else INTEGER) for each in given] if late else given
    (actual,) = run(model.add(name, [x, *steering], INTS), values, *(given if late else []))
    assert_same(actual, expected(values), strict=True)


def test_every_scalar_may_change_between_runs(model, rng):
    x, beta, axis = model.input(REAL), model.input(Type(np.float32, None)), model.input(INTEGER)
    compiled = Compiled(model.finish(model.add("SOFTMAX", [x, beta, axis], REAL)))
    for shape, factor, along in [
        ((3, 4), 1, 1),
        ((3, 4), 2, 0),
        ((2, 5, 3), 0.5, -2),
        ((3, 4), 1, 1),
    ]:
        values = np.float32(rng.normal(size=shape))
        powers = np.exp(factor * values)
        (actual,) = compiled.run([values, np.float32(factor), np.int32(along)])
        np.testing.assert_allclose(actual, powers / powers.sum(along, keepdims=True), rtol=1e-5)


def test_a_scalar_may_come_from_another_operation(model, run):
    x = model.input(REAL)
    rank = model.add("RANK", [x], INTEGER)
    (actual,) = run(model.add("EXPAND_DIMS", [x, *rank], REAL), np.ones((2, 3), np.float32))
    assert actual.shape == (2, 3, 1)


def test_an_argument_must_have_the_models_scale(model):
    x = model.input(Type(np.uint8, [0], 0.5, 128))
    compiled = Compiled(model.finish(model.add("DEQUANTIZE", [x], REAL)))
    assert_same(compiled.run([np.uint8([126, 131])])[0], np.float32([-1, 1.5]))
    model.types[x] = Type(np.uint8, [0], 0.03, 128)
    with pytest.raises(NnapiError, match="BAD_DATA"):
        compiled.run([np.uint8([126, 131])])


def test_a_cast_from_float16_rounds_first(model, run):
    half = Type(np.float16, [1])
    total = model.add("ADD", [model.input(half), np.float16([1]), 0], half)
    assert_same(run(model.add("CAST", total, REAL), np.float16([2048]))[0], np.float32([2048]))


def test_an_input_may_be_omitted_in_some_executions(model):
    x, order = model.input(REAL), model.input(Type(np.int32, [3]))
    compiled = Compiled(model.finish(model.add("TRANSPOSE", [x, order], REAL)))
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    for axes in (None, np.int32([1, 0, 2]), None):
        assert_same(compiled.run([values, axes])[0], values.transpose(axes))
    with pytest.raises(NnapiError, match="OP_FAILED"):
        compiled.run([None, np.int32([1, 0, 2])])


def test_lookups_report_each_hit(model, run):
    table = np.int32([[1, 2], [3, 4], [5, 6]])
    inputs = [model.input(INTS), [-11, 0, 1234], table]
    rows, hits = run(
        model.add("HASHTABLE_LOOKUP", inputs, INTS, Type(np.uint8, (), 1)), np.int32([1234, 7, -11])
    )
    assert_same(rows, [[5, 6], [0, 0], [1, 2]])
    assert_same(hits, [1, 0, 1])


def test_samples_follow_their_seeds(model):
    x, seeds = model.input(REAL), model.input(INTS)
    compiled = Compiled(model.finish(model.add("RANDOM_MULTINOMIAL", [x, 4000, seeds], INTS)))
    logits = np.float32([[0, -np.inf, np.log(3), np.nan]])
    first, again, other, fresh, fresh_again = (
        compiled.run([logits, np.int32(pair)])[0]
        for pair in ([1, 2], [1, 2], [2, 1], [0, 0], [0, 0])
    )
    assert_same(first, again)
    assert np.any(first != other)
    assert np.any(fresh != fresh_again)
    np.testing.assert_allclose(
        np.bincount(first[0], minlength=4) / 4000, [0.25, 0, 0.75, 0], atol=0.03
    )
    assert set(first[0]) == {0, 2}


def overlap(a, b):
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0)
    return sides.prod() / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - sides.prod())


def suppress(boxes, scores, threshold):
    kept = []
    for index in np.argsort(-scores):
        if scores[index] > threshold and all(overlap(boxes[index], boxes[k]) < 0.4 for k in kept):
            kept.append(index)
    return kept


def test_suppression_names_each_class_and_image(model, rng):
    inputs = [model.input(REAL), model.input(REAL), model.input(INTS), 0.3, -1, 0, 0.4, 1.0, 0.01]
    compiled = Compiled(
        model.finish(model.add("BOX_WITH_NMS_LIMIT", inputs, REAL, REAL, INTS, INTS))
    )
    for regions in (30, 12, 30):
        scores, corners = np.float32(rng.random((regions, 4))), rng.random((regions, 4, 2)) * 6
        boxes = np.float32(np.concatenate([corners, corners + 3 + rng.random(corners.shape)], 2))
        images = np.int32(np.sort(rng.choice([1, 4], regions)))
        expected = []
        for image in (1, 4):
            (rows,) = np.nonzero(images == image)
            for label in (1, 2, 3):
                kept = rows[suppress(boxes[rows, label], scores[rows, label], 0.3)]
                expected += [(scores[row, label], boxes[row, label], label, image) for row in kept]
        actual = compiled.run([scores, boxes.reshape(regions, 16), images])
        for output, column in zip(actual, zip(*expected, strict=True), strict=True):
            assert_same(output, column)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("regular", [False, True], ids=["fast", "regular"])
def test_detections_of_a_batch(model, run, rng, regular, background):
    anchors = np.float32(np.concatenate([rng.random((25, 2)) * 5, 2 + rng.random((25, 2))], 1))
    boxes = np.concatenate(
        [anchors[:, :2] - anchors[:, 2:] / 2, anchors[:, :2] + anchors[:, 2:] / 2], 1
    )
    scores = np.float32(rng.random((2, 25, 3)))
    settings = [1.0, 1.0, 1.0, 1.0, regular, 20, 1, 20, 0.6, 0.4, background]
    inputs = [model.input(REAL), np.zeros((2, 25, 4), np.float32), anchors, *settings]
    found = run(model.add("DETECTION_POSTPROCESSING", inputs, REAL, REAL, INTS, INTS), scores)
    for own, best, corners, labels, count in zip(scores, *found, strict=True):
        if regular:
            pairs = [(a, c) for c in (1, 2) for a in suppress(boxes, own[:, c], 0.6)]
        else:
            pairs = [(a, 1 + own[a, 1:].argmax()) for a in suppress(boxes, own[:, 1:].max(1), 0.6)]
        rows, columns = np.array(sorted(pairs, key=lambda pair: -own[pair])).T
        assert count == len(rows)
        assert_same(best, np.pad(own[rows, columns], (0, 20 - count)))
        assert_same(labels, np.pad(columns - (not background), (0, 20 - count)))
        np.testing.assert_allclose(corners[:count], boxes[rows], atol=1e-6)
