"""The shared libraries, as a loader sees them."""

import ctypes
import re
import subprocess


def tool(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exports(library):
    lines = tool("nm", "--dynamic", "--defined-only", "--demangle", library).splitlines()
    return {re.split(r"[\[(]", line.split(maxsplit=2)[2])[0] for line in lines}


def test_the_delegate_exports_two_functions(delegate_library):
    expected = {"tflite_plugin_create_delegate", "tflite_plugin_destroy_delegate"}
    assert exports(delegate_library) == expected


def test_the_core_exports_the_public_api_and_is_never_unloaded(build_dir):
    library = build_dir / "lib" / "libnnferry.so"
    model = ["Load", "FromBytes", "inputs", "outputs", "device", "NewInstance"]
    model += ["FromBorrowedBytes", "signatures", "has_state"]
    instance = ["Instance", "~Instance", "operator=", "Run", "outputs", "ResizeInput", "ResetState"]
    names = [f"Model::{name}" for name in model] + [f"Instance::{name}" for name in instance]
    names += ["Instance::RunProfiled", "Instance::RunVerified", "Instance::Placement"]
    names += ["DescribeOptions", "DescribeDevices", "Version"]
    names += ["CreateLiteRtDelegate", "DestroyLiteRtDelegate"]
    names += ["NnapiFunctions", "NnrtFunctions"]
    assert exports(library) == {f"nnferry::{name}" for name in names}
    assert "NODELETE" in tool("readelf", "--dynamic", library)


def test_the_delegate_takes_null_where_hosts_pass_it(delegate_library):
    library = ctypes.CDLL(str(delegate_library))
    create, destroy = library.tflite_plugin_create_delegate, library.tflite_plugin_destroy_delegate
    create.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p]
    create.restype, destroy.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    unknown = (ctypes.c_char_p * 1)(b"unknown")

    assert create(unknown, unknown, 1, None) is None
    assert create(None, None, 1, None) is None
    destroy(None)
    delegate = create(None, None, 0, None)
    assert delegate is not None
    destroy(delegate)
