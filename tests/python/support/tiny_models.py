"""Models whose answers can be worked out by hand."""

from bench.builder import FLOAT, INT32, Model, Type, options


def echo(shape, type=FLOAT):
    """Its output, y, is its input, x."""
    model = Model()
    x = model.input(shape, type, name="x")
    new_shape = model.apply("SHAPE", [x], INT32, options("Shape", outType=2))
    y = model.apply("RESHAPE", [x, new_shape], type)
    model[y].name = "y"
    model.output(y)
    return model.build()


def difference_and_sum():
    """Of a and b, which are [any, 3]."""
    model = Model()
    operands = [model.input([None, 3], name=name) for name in "ab"]
    for operator, name in [("SUB", "difference"), ("ADD", "sum")]:
        result = model.apply(operator, operands, options=options(operator.title()))
        model[result].name = name
        model.output(result)
    return model.build()


def accumulator():
    """Gives 10 plus all its inputs so far."""

    def handle(graph):
        table = options("VarHandle", sharedName="total")
        return graph.apply("VAR_HANDLE", [], Type("resource"), table)

    model = Model()
    start = model.subgraph()
    start.operator("ASSIGN_VARIABLE", [handle(start), start.constant([10])], [])
    model.operator("CALL_ONCE", [], [], options("CallOnce", initSubgraphIndex=1))
    before = model.apply("READ_VARIABLE", [handle(model)], shape=[1])
    total = model.apply("ADD", [before, model.input([1])], options=options("Add"), shape=[1])
    model.operator("ASSIGN_VARIABLE", [handle(model), total], [])
    model.output(total)
    return model.build()
