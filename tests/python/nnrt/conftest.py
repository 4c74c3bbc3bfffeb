import pytest

from support import seeds
from support.nnrt import Library


@pytest.fixture(scope="session")
def nnrt(nnrt_library):
    library = Library(nnrt_library)
    seeds.NNRT.watch(library.raw)
    return library
