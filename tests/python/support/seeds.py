"""Keeps what the tests generate as seeds for the fuzzers, if NNFERRY_SEEDS names a folder.

tests/fuzz/script.h describes the format of calls.
"""

import ctypes
import hashlib
import os
import re
import struct
from pathlib import Path

FOLDER = os.environ.get("NNFERRY_SEEDS")
MAX_BYTES = 16384
DIGEST_BYTES = 16
ABI = Path(__file__).resolve().parents[3] / "src" / "abi"
PLAIN = bytes | ctypes.Array | ctypes._SimpleCData
Reference = type(ctypes.byref(ctypes.c_int()))


def keep(fuzzer, content):
    if 0 < len(content) <= MAX_BYTES:
        path = Path(FOLDER, fuzzer, hashlib.sha1(content).hexdigest())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def keep_files(folder):
    for path in folder.iterdir():
        if path.suffix in (".tflite", ".ms", ".npy") and path.is_file():
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            keep("ms" if content[4:8] == b"MSL2" else path.suffix[1:], content)


class Recorder:
    """Writes down the calls that a test makes through one library."""

    def __init__(self, api, prefix=""):
        self.api, self.prefix = api, prefix
        self.names = re.findall(r"X\((\w+), \d\)", (ABI / api / "functions.h").read_text())
        self.script, self.slots = bytearray(), {}

    def watch(self, library):
        if FOLDER:
            self.library = library
            for number, name in enumerate(self.names):
                getattr(library, self.prefix + name).errcheck = self.hook(number)

    def hook(self, number):
        def record(result, function, arguments):
            made = ctypes.c_void_p(result if function.restype is ctypes.c_void_p else None)
            fields = [self.field(each)[:MAX_BYTES] for each in (*arguments, made)]
            if len(self.script) <= MAX_BYTES:
                self.script.append(number)
                self.script += b"".join(struct.pack("<H", len(each)) + each for each in fields)
            if self.names[number] == "Compilation_Build" and result == 0:
                self.keep_cache(arguments[0])
            return result

        return record

    def slot(self, address):
        return bytes([self.slots.setdefault(address, len(self.slots) % 256)])

    def field(self, value):
        if isinstance(value, Reference):
            value = value._obj
        if isinstance(value, int):
            return struct.pack("<Q", value % 2**64)
        if isinstance(value, ctypes.c_void_p):
            # A handle keeps its slot after a call has set it to null.
            if value.value:
                value.slot = self.slot(value.value)
            return getattr(value, "slot", b"")
        if isinstance(value, ctypes.Array) and value._type_ is ctypes.c_void_p:
            return b"".join(map(self.slot, value))
        if isinstance(value, ctypes.Structure):
            return flatten(value)
        return bytes(value) if isinstance(value, PLAIN) else b""

    def keep_cache(self, compilation):
        buffer, size = ctypes.create_string_buffer(MAX_BYTES), ctypes.c_size_t()
        export = self.library["OH_NNCompilation_ExportCacheToBuffer"]  # A copy without the hook.
        if export(compilation, buffer, ctypes.c_size_t(MAX_BYTES), ctypes.byref(size)) == 0:
            keep("cache", buffer.raw[DIGEST_BYTES : size.value])

    def finish(self):
        keep(self.api, bytes(self.script))
        self.script, self.slots = bytearray(), {}


def flatten(structure):
    """Its numbers, then its first array, whose elements have four bytes and are counted."""
    numbers, address, count = b"", None, 0
    for name, kind in structure._fields_:
        value = getattr(structure, name)
        if ctypes.sizeof(kind) == ctypes.sizeof(ctypes.c_void_p):
            address = address or value
        else:
            numbers += bytes(kind(value))
            count = value if name in ("rank", "count", "size") else count
    return numbers + (ctypes.string_at(address, 4 * min(count, 64)) if address else b"")


NNAPI, NNRT = Recorder("nnapi"), Recorder("nnrt", "OH_NN")
