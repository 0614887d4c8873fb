import pytest

from tools.shops.contract import ShopContract

pytestmark = [pytest.mark.medusa, pytest.mark.timeout(1800)]


class TestMedusa(ShopContract):
    pass
