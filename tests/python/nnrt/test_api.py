"""NNRT's calls: libraries, descriptors, tensors, caches, runs and the deprecated ten."""

import ctypes
import os
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_int32, c_size_t, c_uint32, c_void_p

import numpy as np
import pytest

from support.nnrt import NN, Model, NnrtError, c_type, handles, indices, prototypes

X = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)


def scaling(nnrt, factor=2, shape=X.shape):
    """y = x * factor"""
    model = Model(nnrt)
    x, y = model.tensor(X, shape=shape), model.tensor(X, shape=shape)
    model.operation("MUL", [x, model.tensor(np.float32([factor]), True)], [y])
    return model.finish([x], [y])


def factor_of(nnrt, executor):
    return nnrt.run(executor, [X], [X])[0][1, 1]


def code_of(call, *arguments):
    with pytest.raises(NnrtError) as refusal:
        call(*arguments)
    return refusal.value.code


def output_shape(nnrt, executor):
    dims, rank = POINTER(c_int32)(), c_uint32()
    nnrt.Executor_GetOutputShape(executor, 0, byref(dims), byref(rank))
    return dims[: rank.value]


def test_the_libraries_export_their_functions_alone(nnrt_library):
    def exports(name):
        command = ["nm", "--dynamic", "--defined-only", "-j", nnrt_library.with_name(name)]
        return set(
            subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
        )

    core, runtime = ({name for _, name, _ in prototypes(part)} for part in ("core", "runtime"))
    assert (len(core), len(runtime)) == (50, 25)
    assert exports("libneural_network_core.so") == core
    assert exports("libneural_network_runtime.so") == core | runtime
    assert exports("libneural_network_runtime.z.so") == core | runtime


def test_handles_cross_between_the_libraries(nnrt, nnrt_library):
    core = ctypes.CDLL(str(nnrt_library.with_name("libneural_network_core.so")))
    core.OH_NNCompilation_Construct.restype = c_void_p
    compilation = c_void_p(core.OH_NNCompilation_Construct(scaling(nnrt).handle))
    assert core.OH_NNCompilation_Build(compilation) == NN.SUCCESS
    assert factor_of(nnrt, nnrt.Executor_Construct(compilation)) == 2


def test_the_c_example(build_dir):
    result = subprocess.run(
        [build_dir / "examples" / "nnrt_dense"], check=True, capture_output=True
    )
    assert (result.stdout, result.stderr) == (b"3 0 13.5\n", b"")


def test_a_null_pointer_is_refused_and_logged_by_every_call(nnrt, capfd):
    somewhere = ctypes.create_string_buffer(256)
    for result, name, parameters in prototypes("core") + prototypes("runtime"):
        pointers = [c_type(each) is c_void_p for each in parameters.split(",")]
        for null in np.flatnonzero(pointers):
            arguments = [somewhere if is_pointer else 1 for is_pointer in pointers]
            arguments[null] = None
            expected = NN.INVALID_PARAMETER if result == "OH_NN_ReturnCode" else None
            assert getattr(nnrt.raw, name)(*arguments) == expected
            assert f"{name}: argument {null + 1} is null" in capfd.readouterr().err


def test_devices(nnrt):
    devices, kind, name = nnrt.devices(), ctypes.c_int(), ctypes.c_char_p()
    assert list(devices)[:2] == ["cpu", "reference"]
    nnrt.Device_GetType(devices["cpu"], byref(kind))
    nnrt.Device_GetName(0, byref(name))
    assert (kind.value, name.value) == (NN.CPU, b"cpu")
    assert code_of(nnrt.Device_GetName, 0, byref(name)) == NN.INVALID_PARAMETER
    assert code_of(nnrt.Device_GetType, 999, byref(kind)) == NN.INVALID_PARAMETER
    assert code_of(nnrt.Compilation_Build, scaling(nnrt).compilation(999)) == NN.FAILED


def test_the_environment_sets_options(build_dir):
    def run(options):
        environment = os.environ | {"NNFERRY_OPTIONS": options}
        command = [build_dir / "examples" / "nnrt_dense"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert "reference" in run("device=reference;log_placement=true").stderr
    assert "unknown option 'colour'" in run("colour=blue").stderr


def test_a_descriptor_keeps_what_it_is_told(nnrt):
    description, size, name = nnrt.describe(np.int16, (2, 5)), c_size_t(), ctypes.c_char_p()
    nnrt.TensorDesc_SetName(description, b"image")
    nnrt.TensorDesc_GetName(description, byref(name))
    nnrt.TensorDesc_GetByteSize(description, byref(size))
    assert (name.value, size.value) == (b"image", 20)
    assert (
        code_of(nnrt.TensorDesc_SetShape, description, (c_int32 * 11)(), 11) == NN.INVALID_PARAMETER
    )
    assert code_of(nnrt.TensorDesc_SetDataType, description, 13) == NN.INVALID_PARAMETER
    assert code_of(nnrt.TensorDesc_SetFormat, description, 4) == NN.INVALID_PARAMETER

    nnrt.TensorDesc_SetShape(description, (c_int32 * 2)(-1, 5), 2)
    assert code_of(nnrt.TensorDesc_GetElementCount, description, byref(size)) == NN.DYNAMIC_SHAPE
    assert size.value == 0
    assert nnrt.raw.OH_NNTensor_Create(0, description) is None
    nnrt.Tensor_GetSize(nnrt.Tensor_CreateWithSize(0, description, 40), byref(size))
    assert size.value == 40
    nnrt.TensorDesc_Destroy(byref(description))
    assert code_of(nnrt.TensorDesc_Destroy, byref(description)) == NN.INVALID_PARAMETER


def test_tensors_share_a_file_at_any_offset(nnrt):
    description, file = nnrt.describe(X.dtype, X.shape), ctypes.c_int()
    whole = nnrt.Tensor_CreateWithSize(0, description, 8192)
    nnrt.Tensor_GetFd(whole, byref(file))
    os.pwrite(file.value, X.tobytes(), 3)
    source, result = (nnrt.Tensor_CreateWithFd(0, description, file, 8192, at) for at in (3, 4099))
    nnrt.Executor_RunSync(scaling(nnrt).executor(), *handles([source]), *handles([result]))
    nnrt.Tensor_Destroy(byref(result))
    assert os.pread(file.value, X.nbytes, 4099) == (2 * X).tobytes()
    for size, offset in (8192, 8190), (16384, 0), (8, 9):
        assert nnrt.raw.OH_NNTensor_CreateWithFd(0, description, file, size, offset) is None


def test_a_model_is_built_in_order(nnrt):
    model, raw = Model(nnrt), nnrt.raw
    x, y, unknown = model.tensor(X), model.tensor(X), model.tensor(X, shape=(-1,))
    assert code_of(model.tensor, X, False, (0,)) == NN.INVALID_PARAMETER
    assert raw.OH_NNModel_SetTensorData(model.handle, x, X.tobytes(), 8) == NN.INVALID_PARAMETER
    assert raw.OH_NNModel_SetTensorData(model.handle, unknown, b"1234", 4) == NN.OPERATION_FORBIDDEN
    assert raw.OH_NNModel_Finish(model.handle) == NN.OPERATION_FORBIDDEN
    assert code_of(model.operation, "ABS", [x], [x]) == NN.INVALID_PARAMETER
    assert code_of(model.operation, "ABS", [x], [9]) == NN.INVALID_PARAMETER
    for unknown_operation in 0, 109:
        lists = indices([]), indices([x]), indices([y])
        assert (
            raw.OH_NNModel_AddOperation(model.handle, unknown_operation, *lists)
            == NN.INVALID_PARAMETER
        )
    model.operation("ABS", [x], [y])
    assert raw.OH_NNCompilation_Build(model.compilation()) == NN.INVALID_PARAMETER
    model.finish([x], [y])
    assert code_of(model.tensor, X) == NN.OPERATION_FORBIDDEN


def test_a_compilation_is_built_once(nnrt):
    compilation = scaling(nnrt).compilation()
    assert nnrt.raw.OH_NNExecutor_Construct(compilation) is None
    nnrt.Compilation_SetPerformanceMode(compilation, NN.PERFORMANCE_EXTREME)
    nnrt.Compilation_SetPriority(compilation, NN.PRIORITY_LOW)
    nnrt.Compilation_EnableFloat16(compilation, True)
    assert code_of(nnrt.Compilation_SetPriority, compilation, 4) == NN.INVALID_PARAMETER
    nnrt.Compilation_Build(compilation)
    assert code_of(nnrt.Compilation_Build, compilation) == NN.OPERATION_FORBIDDEN
    assert code_of(nnrt.Compilation_SetDevice, compilation, 0) == NN.OPERATION_FORBIDDEN
    assert factor_of(nnrt, nnrt.Executor_Construct(compilation)) == 2


def test_offline_models_are_refused(nnrt, capfd):
    from_file = nnrt.Compilation_ConstructWithOfflineModelFile(b"model.om")
    for compilation in from_file, nnrt.Compilation_ConstructWithOfflineModelBuffer(b"IMOD", 4):
        assert code_of(nnrt.Compilation_Build, compilation) == NN.FAILED
        assert "vendor's own format" in capfd.readouterr().err


def test_a_cache_folder_follows_its_versions(nnrt, tmp_path):
    def factor(model, version, folder=tmp_path, name=None):
        compilation = model.compilation() if model else nnrt.Compilation_ConstructForCache()
        nnrt.Compilation_SetCache(compilation, bytes(folder), version)
        if name:
            nnrt.Compilation_AddExtensionConfig(compilation, b"ModelName", name, len(name))
        return factor_of(nnrt, nnrt.executor(compilation))

    assert code_of(factor, None, 5) == NN.INVALID_FILE
    assert code_of(factor, scaling(nnrt), 5, tmp_path / "absent") == NN.INVALID_PATH
    assert (factor(scaling(nnrt, 3), 5), factor(None, 5)) == (3, 3)
    assert code_of(factor, scaling(nnrt), 4) == NN.INVALID_PARAMETER
    assert code_of(factor, None, 6) == NN.INVALID_FILE
    assert (factor(scaling(nnrt, 4), 6), factor(None, 6)) == (4, 4)
    # A model that is given is never replaced by a stale one.
    assert (factor(scaling(nnrt, 5), 6), factor(None, 6)) == (5, 5)
    assert (factor(scaling(nnrt, 6), 1, name=b"other"), factor(None, 6)) == (6, 5)
    assert code_of(factor, scaling(nnrt), 1, tmp_path, b"../up") == NN.INVALID_PARAMETER

    file = tmp_path / "0.nncache"
    file.write_bytes(file.read_bytes().replace(np.float32(5).tobytes(), np.float32(9).tobytes()))
    assert code_of(factor, None, 6) == NN.INVALID_FILE
    assert (factor(scaling(nnrt, 5), 6), factor(None, 6)) == (5, 5)


def test_a_cache_goes_through_a_buffer(nnrt):
    compilation, size = scaling(nnrt, 7).compilation(), c_size_t()
    nnrt.Compilation_Build(compilation)
    export = nnrt.Compilation_ExportCacheToBuffer
    assert code_of(export, compilation, b"short", 5, byref(size)) == NN.INVALID_PARAMETER
    buffer = ctypes.create_string_buffer(size.value)
    export(compilation, buffer, size, byref(size))

    def restore(length):
        restored = nnrt.Compilation_ConstructForCache()
        nnrt.Compilation_ImportCacheFromBuffer(restored, buffer, length)
        return nnrt.executor(restored)

    assert factor_of(nnrt, restore(size.value)) == 7
    assert {code_of(restore, length) for length in range(1, size.value, 37)} == {NN.INVALID_FILE}


def test_dynamic_shapes(nnrt):
    executor = scaling(nnrt, shape=(-1, 3)).executor()
    least, greatest, rank = POINTER(c_size_t)(), POINTER(c_size_t)(), c_size_t()
    nnrt.Executor_GetInputDimRange(executor, 0, byref(least), byref(greatest), byref(rank))
    assert (least[: rank.value], greatest[: rank.value]) == ([1, 3], [2**31 - 1, 3])
    assert output_shape(nnrt, executor) == [-1, 3]
    for rows in 1, 5, 2:
        x = np.resize(X, (rows, 3))
        np.testing.assert_array_equal(nnrt.run(executor, [x], [np.resize(X, 99)])[0], 2 * x)
        assert output_shape(nnrt, executor) == [rows, 3]
    for wrong in X.T, X.ravel(), X.astype(np.int32), np.resize(X, (7, 3)):
        assert code_of(nnrt.run, executor, [wrong], [X]) == NN.INVALID_PARAMETER
    assert output_shape(nnrt, executor) == [7, 3]
    both = handles([nnrt.tensor(X)])
    assert code_of(nnrt.Executor_RunSync, executor, *both, *both) == NN.INVALID_PARAMETER


def test_threads_share_a_compilation(nnrt):
    compilation = scaling(nnrt, shape=(-1, 3)).compilation()
    nnrt.Compilation_Build(compilation)

    def work(rows):
        executor, x = nnrt.Executor_Construct(compilation), np.resize(X, (rows, 3)) + rows
        return all(np.array_equal(nnrt.run(executor, [x], [x])[0], 2 * x) for _ in range(20))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(1, 13)))


ON_DONE = ctypes.CFUNCTYPE(None, c_void_p, ctypes.c_int, POINTER(c_void_p), c_int32)


def test_asynchronous_runs_finish_in_order_and_keep_their_time_limit(nnrt):
    executor, done, resume = scaling(nnrt).executor(), queue.Queue(), queue.Queue()

    @ON_DONE
    def on_done(user_data, code, outputs, count):
        done.put((user_data, code, outputs[:count]))
        resume.get()

    def start(user_data, timeout):
        result = nnrt.tensor(0 * X)
        tensors = *handles([nnrt.tensor(X + user_data)]), *handles([result])
        nnrt.Executor_RunAsync(executor, *tensors, timeout, user_data)
        return result

    assert code_of(start, 1, 1000) == NN.OPERATION_FORBIDDEN
    nnrt.Executor_SetOnRunDone(executor, on_done)
    results = [start(1, 600_000), start(2, 1), start(3, 0)]
    assert done.get(timeout=60) == (1, NN.SUCCESS, [results[0].value])
    # The first callback holds the queue until the second run's millisecond is over.
    with pytest.raises(queue.Empty):
        done.get(timeout=0.02)
    for _ in results:
        resume.put(None)
    nnrt.Executor_Destroy(byref(executor))
    assert [done.get_nowait()[:2] for _ in range(2)] == [(2, NN.TIMEOUT), (3, NN.SUCCESS)]
    for result, expected in zip(results, [2 * (X + 1), 0 * X, 2 * (X + 3)], strict=True):
        np.testing.assert_array_equal(nnrt.read(result, np.float32), expected)


def test_a_callback_may_destroy_its_executor(nnrt):
    executor, done = scaling(nnrt).executor(), queue.Queue()

    @ON_DONE
    def on_done(_user_data, code, _outputs, _count):
        nnrt.Executor_Destroy(byref(executor))
        done.put(code)

    # The thread is still inside the callback when the test ends.
    sys.modules[__name__].kept_callback = on_done
    nnrt.Executor_SetOnRunDone(executor, on_done)
    nnrt.Executor_RunAsync(executor, *handles([nnrt.tensor(X)]), *handles([nnrt.tensor(X)]), 0, 1)
    assert (done.get(timeout=60), executor.value) == (NN.SUCCESS, None)


class OldQuantisation(ctypes.Structure):
    _fields_ = (
        ("count", c_uint32),
        ("bits", POINTER(c_uint32)),
        ("scales", POINTER(ctypes.c_double)),
        ("zero_points", POINTER(c_int32)),
    )


class OldTensor(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("rank", c_uint32),
        ("dims", POINTER(c_int32)),
        ("quantisation", POINTER(OldQuantisation)),
        ("tag", ctypes.c_int),
    )


def old_tensor(length, scale=None, bits=8):
    lists = (c_uint32 * 1)(bits), (ctypes.c_double * 1)(scale or 0), (c_int32 * 1)(1)
    quantisation = ctypes.pointer(OldQuantisation(1, *lists)) if scale else None
    return byref(OldTensor(NN.INT8, 1, (c_int32 * 1)(length), quantisation, NN.TENSOR))


def test_the_deprecated_calls(nnrt):
    model = Model(nnrt)
    assert code_of(nnrt.Model_AddTensor, model.handle, old_tensor(3, 1, 4)) == NN.INVALID_PARAMETER
    for scale in 0.5, 0.25:
        nnrt.Model_AddTensor(model.handle, old_tensor(-1, scale))
    model.operation("NEG", [0], [1])
    executor, x, y = model.finish([0], [1]).executor(), np.int8([1, 2, 11]), np.zeros(4, np.int8)

    assert code_of(nnrt.Executor_Run, executor) == NN.INVALID_PARAMETER
    assert (
        code_of(nnrt.Executor_SetInput, executor, 0, old_tensor(3), x.ctypes, 2)
        == NN.INVALID_PARAMETER
    )
    nnrt.Executor_SetInput(executor, 0, old_tensor(3), x.ctypes, 3)
    x[:] = 0
    nnrt.Executor_SetOutput(executor, 0, y.ctypes, 2)
    assert (code_of(nnrt.Executor_Run, executor), y.any()) == (NN.INVALID_PARAMETER, False)
    nnrt.Executor_SetOutput(executor, 0, y.ctypes, 4)
    nnrt.Executor_Run(executor)
    assert (y.tolist(), output_shape(nnrt, executor)) == ([1, -1, -19, 0], [3])

    source = nnrt.Executor_AllocateInputMemory(executor, 0, 2)
    result = nnrt.Executor_AllocateOutputMemory(executor, 0, 2)
    nnrt.Executor_SetInputWithMemory(executor, 0, old_tensor(2), source)
    nnrt.Executor_SetOutputWithMemory(executor, 0, result)
    ctypes.memmove(c_void_p.from_address(source.value), np.int8([0, -4]).tobytes(), 2)
    nnrt.Executor_Run(executor)
    assert list(ctypes.string_at(c_void_p.from_address(result.value), 2)) == [3, 11]
    nnrt.Executor_DestroyInputMemory(executor, 0, byref(result))
    assert result.value is not None
    nnrt.Executor_DestroyInputMemory(executor, 0, byref(source))
    nnrt.Executor_DestroyOutputMemory(executor, 0, byref(result))
    assert (source.value, result.value) == (None, None)
    assert code_of(nnrt.Executor_Run, executor) == NN.INVALID_PARAMETER
