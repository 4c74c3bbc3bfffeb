import pytest

from support.vendor import Vendor


@pytest.fixture
def vendor(nnferry, build_dir):
    return Vendor(nnferry, build_dir)
