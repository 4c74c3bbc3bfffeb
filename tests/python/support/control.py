"""Branches, loops, composites and variables, on vectors of three floats."""

from ai_edge_litert import schema_py_generated as schema

from bench.builder import BOOL, FLOAT, INT32, Model, Type, options

RESOURCE = Type("resource")


def index_of(subgraph):
    return subgraph.model.root.subgraphs.index(subgraph.table)


def add(graph, a, b, type=FLOAT, shape=(3,)):
    return graph.apply("ADD", [a, b], type, options("Add"), shape=shape)


def doubled_in_length(graph, x):
    return graph.apply("CONCATENATION", [x, x], options=options("Concatenation"))


def branch(model, condition, x, then, otherwise):
    """Each function takes a subgraph and its input, and gives its result."""
    branches = model.model.subgraph(), model.model.subgraph()
    for graph, function in zip(branches, (then, otherwise), strict=True):
        graph.output(function(graph, graph.input([3])))
    table = options("If")
    table.thenSubgraphIndex, table.elseSubgraphIndex = map(index_of, branches)
    return model.apply("IF", [condition, x], options=table, shape=[3])


def loop(model, count, x, step, handles=()):
    """Applies step(subgraph, x, *handles) `count` times."""
    condition, body = model.model.subgraph(), model.model.subgraph()
    types = [(INT32, []), (INT32, []), (FLOAT, [3]), *[(RESOURCE, [])] * len(handles)]
    turn, limit, *_ = [condition.input(shape, type) for type, shape in types]
    condition.output(condition.apply("LESS", [turn, limit], BOOL))
    turn, limit, value, *inner = [body.input(shape, type) for type, shape in types]
    following = add(body, turn, body.constant(1, INT32), INT32, ())
    body.output(following, limit, step(body, value, *inner), *inner)
    results = [model.tensor(type, shape) for type, shape in types]
    table = options("While", condSubgraphIndex=index_of(condition))
    table.bodySubgraphIndex = index_of(body)
    model.operator("WHILE", [model.constant(0, INT32), count, x, *handles], results, table)
    return results[2]


def handle(graph, name="total"):
    return graph.apply("VAR_HANDLE", [], RESOURCE, options("VarHandle", sharedName=name))


def read(graph, variable):
    return graph.apply("READ_VARIABLE", [variable], shape=[3])


def accumulate(graph, x, variable=None):
    variable = handle(graph) if variable is None else variable
    graph.operator("ASSIGN_VARIABLE", [variable, add(graph, read(graph, variable), x)], [])
    return add(graph, x, x)


def with_variable():
    model = Model()
    start = model.subgraph()
    start.operator("ASSIGN_VARIABLE", [handle(start), start.constant([10, 20, 30])], [])
    model.operator("CALL_ONCE", [], [], options("CallOnce", initSubgraphIndex=index_of(start)))
    return model


def negated(graph, x):
    return graph.apply("NEG", [x], shape=[3])


def composite(graph, inputs, inner):
    table = schema.StableHLOCompositeOptionsT()
    table.name, table.decompositionSubgraphIndex = "test.composite", index_of(inner)
    table.compositeAttributes = [0]
    return graph.apply("STABLEHLO_COMPOSITE", inputs, options=table, shape=[3])
