"""The runtimes that can run a model."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
from numpy.typing import NDArray

from bench.rewrites import without_custom_convolutions

Array = NDArray[Any]
# What a runtime raises for a model that it cannot load or run.
REFUSALS = (RuntimeError, ValueError)


class Runner(Protocol):
    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """Gives the outputs, in the model's order."""

    def repeat(self) -> None:
        """Runs again on the last inputs, with no copying: this is what is timed."""


# Takes a .tflite file's bytes and a number of threads.
Runtime = Callable[[bytes, int], Runner]
# Takes the file's path too.
FileRuntime = Callable[[bytes | Path, int], Runner]


class LiteRtRunner:
    def __init__(
        self, model: bytes | Path, threads: int, resolver: Any, delegates: Any = None
    ) -> None:
        self.interpreter = Interpreter(
            model_path=str(model) if isinstance(model, Path) else None,
            model_content=None if isinstance(model, Path) else model,
            num_threads=threads,
            experimental_op_resolver_type=resolver,
            experimental_delegates=delegates,
        )
        self.interpreter.allocate_tensors()

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        interpreter = self.interpreter
        for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    def repeat(self) -> None:
        self.interpreter.invoke()


def xnnpack(model: bytes | Path, threads: int) -> LiteRtRunner:
    """LiteRT as it comes."""
    return LiteRtRunner(model, threads, OpResolverType.AUTO)


def litert_reference(model: bytes, threads: int) -> LiteRtRunner:
    """LiteRT's reference kernels, or its built-in ones where those lack an operator."""
    model = without_custom_convolutions(model)
    try:
        return LiteRtRunner(model, threads, OpResolverType.BUILTIN_REF)
    except REFUSALS:
        return LiteRtRunner(model, threads, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def with_delegate(
    library: Path, options: dict[str, str], model: bytes | Path, threads: int
) -> Runner:
    settings = {"require_full_delegation": "true", "num_threads": str(threads), **options}
    delegates = [load_delegate(str(library), settings)]
    return LiteRtRunner(model, threads, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, delegates)


def nnferry(library: Path, /, **options: str) -> FileRuntime:
    """Our delegate, which must take the whole model, in an interpreter with no other."""
    return partial(with_delegate, library, options)
