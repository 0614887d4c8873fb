from tools.shops.contract import ShopContract


class TestShopify(ShopContract):
    pass
