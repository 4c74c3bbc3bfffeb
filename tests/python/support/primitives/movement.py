import numpy as np

from support.primitives.case import Source, case, quantise


def shapes(s):
    x = s.floats(2, 1, 3, 4)
    yield case("RESHAPE", [x, [4, -1]], x.reshape(4, 6))
    yield case("RESHAPE", [x, np.array([0, 2, -1], np.int64)], x.reshape(2, 2, 6))
    yield case("FLATTEN", [x], x.reshape(2, 12))
    for axis, rows in (0, 1), (-1, 6), (4, 24):
        yield case("FLATTEN", [x], x.reshape(rows, -1), axis=axis)
    column = x[..., :1]
    yield case("SQUEEZE", [column], column.squeeze())
    yield case("SQUEEZE", [column], column.squeeze(-1), axis=[-1])
    yield case("UNSQUEEZE", [x], x[:, :, None], axis=2)
    yield case("UNSQUEEZE", [x], x[..., None], axis=-1)
    yield case("EXPAND_DIMS", [x, [-2]], np.expand_dims(x, -2))
    yield case("TRANSPOSE", [x, [3, 0, 2, 1]], x.transpose(3, 0, 2, 1))
    yield case("SHAPE", [x], [2, 1, 3, 4])
    yield case("RANK", [x], [4])
    q = s.bytes(2, 6)
    yield case("RESHAPE", [q, [3, 4]], quantise(q.real().reshape(3, 4), 0.1, -3))


def joins(s):
    a, b, c = s.floats(2, 6), s.floats(2, 6), s.floats(2, 6)
    yield case("CONCAT", [a, b, c], np.concatenate([a, b, c]))
    yield case("CONCAT", [a, b[:, :2]], np.concatenate([a, b[:, :2]], -1), axis=-1)
    p, q = s.bytes(2, 3), s.bytes(2, 2, scales=0.02, zero_points=-9)
    yield case("CONCAT", [p, q], quantise(np.hstack([p.real(), q.real()]), 0.05, 3), axis=1)
    yield case("STACK", [a, b, c], np.stack([a, b, c]))
    yield case("STACK", [a, b], np.stack([a, b], -1), axis=-1)
    yield case("UNSTACK", [a], *a)
    yield case("UNSTACK", [a], *a.T, axis=-1)
    yield case("SPLIT", [a], *np.split(a, 2))
    yield case("SPLIT", [a], *np.split(a, 3, 1), axis=1, output_num=3)
    yield case("SPLIT", [a], *np.split(a, [1, 4], 1), axis=-1, output_num=3, size_splits=[1, -1, 2])


def slices(s):
    x = s.floats(4, 5, 6)
    yield case("SLICE", [x, [1, 0, 2], [2, -1, 3]], x[1:3, :, 2:5])
    yield case("SLICE", [x, [2, 1, 0], [3, 2, 4]], x[1:3, :4, 2:5], axes=[2, 0, 1])
    name = "STRIDED_SLICE"
    yield case(name, [x, [0, 4, 1], [4, 0, -1], [2, -1, 3]], x[0:4:2, 4:0:-1, 1:-1:3])
    operands = [x, [1, 2, 3], [3, 4, 5], [1, 1, -1]]
    yield case(name, operands, x[:3, 2:, 3::-1], begin_mask=1, end_mask=6)
    operands = [x, [1, 2, 3], [3, 4, 5], [1, 1, 1]]
    yield case(name, operands, x[1:3, 2, 3:5], shrink_axis_mask=2)
    yield case(name, operands, x[None, ..., 3:5], new_axis_mask=1, ellipsis_mask=2)
    yield case("CROP", [x, [2, 3, 4]], x[:2, :3, :4])
    yield case("CROP", [x, [4, 3, 4]], x[:, 1:4, 1:5], axis=1, offset=[1])
    yield case("CROP", [x, [4, 2, 3]], x[:, 3:, 2:5], axis=1, offset=[3, 2])


def growth(s):
    x, pads = s.floats(3, 4), [[1, 2], [3, 0]]
    yield case("PAD", [x, pads], np.pad(x, pads))
    yield case("PAD", [x, pads], np.pad(x, pads, constant_values=2.5), constant_value=2.5)
    yield case("PAD", [x, pads], np.pad(x, pads, "reflect"), padding_mode=1)
    yield case("PAD", [x, pads], np.pad(x, pads, "symmetric"), padding_mode=2)
    q = s.bytes(3, 4)
    result = quantise(np.pad(q.real(), pads, constant_values=1), q.scales, q.zero_points)
    yield case("PAD", [q, pads], result, constant_value=1.0)
    yield case("TILE", [x, [2, 3]], np.tile(x, (2, 3)))
    yield case("TILE", [x, [2, 1, 3]], np.tile(x, (2, 1, 3)), dims=[2, 1, 3])
    yield case("TILE", [x, [3]], np.tile(x, (1, 3)), dims=[1])
    yield case("BROADCAST_TO", [x[:, :1]], np.broadcast_to(x[:, :1], (2, 3, 5)), shape=[2, -1, 5])
    yield case("FILL", [np.array([1.5]), [2, 3]], np.full((2, 3), 1.5))
    yield case("CONSTANT_OF_SHAPE", [[2, 3]], np.zeros((2, 3)))
    yield case(
        "CONSTANT_OF_SHAPE", [[3, 2]], np.full((3, 2), 7, np.int32), data_type=34, value=[7.0]
    )
    yield case("RANGE", [[0]], [0, 1, 2], limit=3)
    yield case("RANGE", [np.zeros(1)], np.arange(10.0, -1, -4), start=10, limit=-1, delta=-4)


def indexing(s):
    x, picks = s.floats(3, 4, 5), np.array([[3, 0], [-1, 2]], np.int32)
    yield case("GATHER", [x, picks, [1]], x.take(picks, 1))
    yield case("GATHER", [x, picks.astype(np.int64), [-1]], x.take(picks, -1))
    places = np.array([[2, 1], [0, 3], [2, 1]], np.int32)
    yield case("GATHER_ND", [x, places], x[*places.T])
    updates, sums = s.floats(3, 5), np.zeros((3, 4, 5))
    np.add.at(sums, tuple(places.T), updates)
    yield case("SCATTER_ND", [places, updates, [3, 4, 5]], sums)
    dense = np.zeros((3, 4), np.int32)
    dense[2, 1], dense[0, 3] = 7, -8
    yield case("SPARSE_TO_DENSE", [places[:2], [7, -8], [3, 4]], dense)
    hot = np.where(picks[..., None] == np.arange(3), 2.5, -1)
    operands = [picks, [3], np.array([2.5]), np.array([-1.0])]
    yield case("ONE_HOT", operands, hot)
    yield case("ONE_HOT", operands, np.moveaxis(hot, -1, 1), axis=1)


def blocks(s):
    x = s.floats(2, 4, 6, 8)
    dcr = x.reshape(2, 4, 6, 2, 2, 2).transpose(0, 1, 3, 2, 4, 5).reshape(2, 8, 12, 2)
    crd = x.reshape(2, 4, 6, 2, 2, 2).transpose(0, 1, 4, 2, 5, 3).reshape(2, 8, 12, 2)
    yield case("DEPTH_TO_SPACE", [x], dcr, block_size=2)
    yield case("DEPTH_TO_SPACE", [x], crd, block_size=2, mode=1)
    yield case("SPACE_TO_DEPTH", [dcr], x, block_size=2)
    for pads in [[0, 0], [0, 0]], [[2, 0], [1, 2]]:
        padded = np.pad(x, [[0, 0], *pads, [0, 0]])
        batches = np.concatenate([padded[:, i::2, j::3] for i in range(2) for j in range(3)])
        stated = np.any(pads)
        margins = {"paddings": pads} if stated else {}
        yield case("SPACE_TO_BATCH_ND", [x], batches, block_shape=[2, 3], **margins)
        margins = {"crops": pads} if stated else {}
        yield case("BATCH_TO_SPACE_ND", [batches], x, blocksize=[2, 3], **margins)


def cases():
    for seed, family in enumerate((shapes, joins, slices, growth, indexing, blocks)):
        yield from family(Source(seed))
