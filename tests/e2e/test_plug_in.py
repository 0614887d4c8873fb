"""The example plug-in, installed as its author would install it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.data import ROOT
from tests.support.plug_in import uninstall_example
from tools import ShopNeedsFix
from tools.shops.connectors import open_shop


@pytest.mark.packaging
async def test_the_example_installs_is_found_by_name_and_keeps_the_contract(tmp_path, monkeypatch, request):
    source, site = shutil.copytree(ROOT / "examples" / "own-shop", tmp_path / "own-shop"), tmp_path / "site"
    run("pip", "install", "-q", "--no-deps", "--target", site, source)
    for module in source.glob("*.py"):
        module.unlink()

    report = run("pytest", "-q", source, PYTHONPATH=f"{site}{os.pathsep}{ROOT}")
    assert "9 passed" in report

    monkeypatch.syspath_prepend(site)
    request.addfinalizer(uninstall_example)
    with pytest.raises(ShopNeedsFix, match="OWN_SHOP_URL is not set"):
        await open_shop("own-shop", tmp_path).__aenter__()
    monkeypatch.setenv("OWN_SHOP_URL", "http://127.0.0.1")
    monkeypatch.setenv("OWN_SHOP_KEY", "key")
    async with open_shop("own-shop", tmp_path, check=False) as shop:
        assert shop.abilities.changes == {"cancel_order", "change_order_address", "skip_delivery"}


def run(*module, **environment):
    command = [sys.executable, "-m", *map(str, module)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
