"""A model that is called like a function."""

import os
import threading
import weakref
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from nnferry import _native
from nnferry._descriptions import Device, Signature, describe
from nnferry._inputs import Array, in_order, to_array
from nnferry._options import Option, encode


class Model:
    """A .tflite or .ms model, from a path or from the file's bytes.

    Inputs may have any length along their dynamic axes, or any shape at all if `resizable`.
    Threads may call it at once. If it has state, their calls take turns.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes | bytearray | memoryview,
        /,
        *,
        resizable: bool = False,
        **options: Option,
    ) -> None:
        # The bytes are kept, so that a pickle needs no file.
        if isinstance(source, bytes | bytearray | memoryview):
            self._load(bytes(source), resizable, encode(options))
            return
        path = Path(source)
        if path.is_char_device() or path.is_block_device():
            raise OSError(f"cannot read {path}: it is a device, not a file")
        try:
            self._load(path.read_bytes(), resizable, encode(options))
        except (ValueError, NotImplementedError) as error:
            raise type(error)(f"{source}: {error}") from None

    def _load(self, content: bytes, resizable: bool, options: dict[str, bytes]) -> None:
        self._content, self._resizable, self._options = content, bool(resizable), options
        self._native = _native.Model(content, options)
        self.signatures = tuple(Signature(**fields) for fields in self._native.signatures())
        self.inputs = describe(self._native.inputs())
        self.outputs = describe(self._native.outputs())
        self.device = Device(**self._native.device())
        self.has_state = self._native.has_state()
        # A model with state has one runner. Any other has as many as were ever in use at once.
        self._runners = [self._native.new_runner(self._resizable)]
        self._state_lock = threading.Lock()
        if self.has_state:
            _with_state.add(self)

    def __call__(self, /, *inputs: ArrayLike, **named: ArrayLike) -> Any:
        """Gives the output, or a tuple if there are several. The arrays are the caller's own."""
        results = self._run(inputs, named)
        return results[0] if len(results) == 1 else tuple(results)

    def run(self, /, *inputs: ArrayLike, **named: ArrayLike) -> dict[str, Array]:
        """Like a call, but gives the outputs by name."""
        results = self._run(inputs, named)
        return {output.name: result for output, result in zip(self.outputs, results, strict=True)}

    def reset_state(self) -> None:
        """Gives the model's variables their initial values."""
        if self.has_state:
            with self._state_lock:
                self._runners[0].reset_state()

    def _run(self, first: tuple[ArrayLike, ...], named: dict[str, ArrayLike]) -> list[Array]:
        is_in_order = not named and len(first) == len(self.inputs)
        values = first if is_in_order else in_order(self.inputs, first, named)
        arrays = list(map(to_array, self.inputs, values))
        if self.has_state:
            with self._state_lock:
                return self._runners[0].run(arrays)
        try:
            runner = self._runners.pop()
        except IndexError:
            runner = self._native.new_runner(self._resizable)
        try:
            return runner.run(arrays)
        finally:
            self._runners.append(runner)

    def __getstate__(self) -> tuple[bytes, bool, dict[str, bytes]]:
        """A copy is compiled where it arrives, and starts from the initial state."""
        return self._content, self._resizable, self._options

    def __setstate__(self, state: tuple[bytes, bool, dict[str, bytes]]) -> None:
        self._load(*state)


_with_state: weakref.WeakSet[Model] = weakref.WeakSet()


def _restart_interrupted() -> None:
    """A child of fork lacks the thread that was in a call, whose state is half written."""
    for model in _with_state:
        if model._state_lock.locked():
            model._state_lock = threading.Lock()
            model._runners.insert(0, model._native.new_runner(model._resizable))


os.register_at_fork(after_in_child=_restart_interrupted)
