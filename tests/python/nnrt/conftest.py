import pytest

from support.nnrt import Library


@pytest.fixture(scope="session")
def nnrt(nnrt_library):
    return Library(nnrt_library)
