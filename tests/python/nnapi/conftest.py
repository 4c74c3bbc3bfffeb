import pytest

from bench.nnapi_client import Compiled, Library, Model
from support import seeds


@pytest.fixture(scope="session")
def library_path(build_dir):
    return build_dir / "lib" / "libneuralnetworks.so"


@pytest.fixture(scope="session")
def api(library_path):
    library = Library(library_path)
    seeds.NNAPI.watch(library.c)
    return library


@pytest.fixture
def model(api):
    return Model(api)


@pytest.fixture(params=["cpu", "nnapi-reference"])
def run(request, model):
    """Finishes the model with these outputs, and runs it on a named device."""

    def run(outputs, *inputs):
        return Compiled(model.finish(outputs), request.param).run(inputs)

    return run
