import numpy as np

from support.primitives.case import RELU, RELU6, Source, activate, case, quantise

REDUCTIONS = {
    "REDUCE_MEAN": np.mean,
    "REDUCE_SUM": np.sum,
    "REDUCE_PROD": np.prod,
    "REDUCE_MAX": np.max,
    "REDUCE_MIN": np.min,
    "REDUCE_L2": lambda x, axis, **more: np.sqrt(np.sum(x * x, axis, **more)),
}


def reductions(s):
    x, whole, q = s.floats(3, 4, 2), s.ints(3, 4), s.bytes(2, 3, 4)
    for name, function in REDUCTIONS.items():
        yield case(name, [x, [1]], function(x, 1))
        yield case(name, [x, [0, -1]], function(x, (0, 2), keepdims=True), keep_dims=True)
        yield case(name, [x, [0, 1, 2]], function(x, None))
        yield case(name, [x, [1]], 0.5 * function(x, (1, 2)), reduce_to_end=True, coeff=0.5)
    for name in "REDUCE_SUM", "REDUCE_PROD", "REDUCE_MAX":
        yield case(name, [whole, [0]], REDUCTIONS[name](whole, 0).astype(np.int32))
    for name in "REDUCE_MEAN", "REDUCE_MIN":
        yield case(name, [q, [1, 2]], quantise(REDUCTIONS[name](q.real(), (1, 2)), 0.06, 9))
    truths = s.bools(4, 3, 2, share=0.85)
    yield case("ALL", [truths, [1]], truths.all(1))
    yield case("ALL", [truths, [0, 2]], truths.all((0, 2), keepdims=True), keep_dims=1)
    yield case("REDUCE_ALL", [truths, [-1]], truths.all(-1))
    result = truths.all((1, 2), keepdims=True)
    yield case("REDUCE_ALL", [truths, [1]], result, keep_dims=True, reduce_to_end=True, coeff=1.0)


def rankings(s):
    x = s.floats(3, 5, 4)

    def best(k, axis):
        order = np.argsort(-x, axis).take(range(k), axis).astype(np.int32)
        return np.take_along_axis(x, order, axis), order

    yield case("TOP_K", [x, [2]], *best(2, -1))
    yield case("TOP_K", [x, [3]], *best(3, 1), axis=1, sorted=True)
    yield case("TOP_K", [x, [3]], *(each[..., ::-1] for each in best(3, -1)), sorted=False)
    yield case("ARG_MAX", [x], x.argmax(-1).astype(np.int32))
    yield case("ARG_MAX", [x], x.argmax(1, keepdims=True).astype(np.int32), axis=1, keepdims=True)
    yield case("ARG_MAX", [x], x.max(0), axis=0, out_max_value=True)
    yield case("ARG_MAX", [x], best(2, 1)[1], axis=1, top_k=2)
    yield case("ARG_MAX", [x], best(3, -1)[0], top_k=3, out_max_value=True)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def standardise(x, axes, epsilon):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def normalisations(s):
    x = s.floats(2, 3, 4, 5)
    yield case("SOFTMAX", [x], softmax(x, -1))
    yield case("SOFTMAX", [x], softmax(x, 1), axis=1)
    q = s.bytes(3, 6)
    yield case("SOFTMAX", [q], quantise(softmax(q.real(), 1), 1 / 256, -128), axis=1)
    yield case("LOG_SOFTMAX", [x], np.log(softmax(x, 0)))
    yield case("LOG_SOFTMAX", [x], np.log(softmax(x, -1)), axis=-1)

    scale, offset, mean, variance = (
        s.floats(5),
        s.floats(5),
        s.floats(5),
        s.floats(5, low=0, high=0.01),
    )
    for epsilon, given in (1e-4, {}), (0.5, {"epsilon": 0.5}):
        result = (x - mean) / np.sqrt(variance + epsilon) * scale + offset
        yield case("BATCH_NORM", [x, scale, offset, mean, variance], result, **given)
    gamma, beta = s.floats(3, 4, 5), s.floats(3, 4, 5)
    yield case("LAYER_NORM", [x, gamma, beta], standardise(x, (1, 2, 3), 1e-7) * gamma + beta)
    result = standardise(x, 3, 0.25) * scale + offset
    axes = {"begin_norm_axis": 3, "begin_param_axis": 3}
    yield case(
        "LAYER_NORM", [x, scale, offset], result, **axes, epsilon=0.25, elementwise_affine=True
    )
    gamma, beta = s.floats(3, 1, 1), s.floats(3, 1, 1)
    operands = [x, gamma.ravel(), beta.ravel()]
    yield case("INSTANCE_NORM", operands, standardise(x, (2, 3), 0) * gamma + beta)
    yield case("INSTANCE_NORM", operands, standardise(x, (2, 3), 0.5) * gamma + beta, epsilon=0.5)
    yield case("INSTANCE_NORM", [x, scale, offset], standardise(x, (1, 2), 0) * scale + offset)
    yield case("SCALE", [x, scale, offset], x * scale + offset)
    yield case("SCALE", operands, activate(x * gamma + beta, RELU6), axis=1, activationtype=RELU6)

    yield case("L2_NORMALIZE", [x], x / np.linalg.norm(x, axis=0))
    result = activate(x / np.sqrt(np.maximum(np.sum(x * x, (1, 3), keepdims=True), 80)), RELU)
    yield case("L2_NORMALIZE", [x], result, axis=[1, -1], epsilon=80.0, activation_type=RELU)
    yield case("LRN", [x], x)
    sums = np.apply_along_axis(np.convolve, 3, x * x, np.ones(3), "same")
    parameters = {"depth_radius": 1, "bias": 2.0, "alpha": 0.5, "beta": 0.75, "norm_region": 0}
    yield case("LRN", [x], x / (2 + 0.5 * sums) ** 0.75, **parameters)


def cases():
    for seed, family in enumerate((reductions, rankings, normalisations)):
        yield from family(Source(seed))
