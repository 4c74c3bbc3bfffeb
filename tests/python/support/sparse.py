"""Writes arrays in the sparse form of .tflite files."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.builder import FLOAT


def index_vector(values, kind):
    vector = getattr(schema, f"{kind}VectorT")()
    vector.values = [int(value) for value in values]
    return getattr(schema.SparseIndexVector, f"{kind}Vector"), vector


def sparse_constant(graph, dense, type=FLOAT, block=None, order=None, kind="Int32"):
    """Compresses the axis that `order` walks last. `block` is the shape of dense blocks."""
    rank = dense.ndim
    block = block or (1,) * rank
    order = order or list(range(rank))
    blocked = [axis for axis in range(rank) if block[axis] > 1]
    pairs = [n for dim, size in zip(dense.shape, block, strict=True) for n in (dim // size, size)]
    tree = dense.reshape(pairs).transpose([2 * axis for axis in order] + [*range(1, 2 * rank, 2)])
    rows = tree.reshape(-1, tree.shape[rank - 1], np.prod(block))
    kept = rows.any(axis=2)

    levels = []
    for size in [*tree.shape[:rank], *(block[axis] for axis in blocked)]:
        levels.append(schema.DimensionMetadataT())
        levels[-1].denseSize = size
    level = levels[rank - 1]
    level.format, level.denseSize = schema.DimensionType.SPARSE_CSR, 0
    level.arraySegmentsType, level.arraySegments = index_vector([0, *kept.sum(1).cumsum()], kind)
    level.arrayIndicesType, level.arrayIndices = index_vector(kept.nonzero()[1], kind)

    index = graph.constant(rows[kept], type)
    graph[index].shape = list(dense.shape)
    graph[index].sparsity = schema.SparsityParametersT()
    graph[index].sparsity.traversalOrder = [*order, *range(rank, rank + len(blocked))]
    graph[index].sparsity.blockMap = blocked
    graph[index].sparsity.dimMetadata = levels
    return index
