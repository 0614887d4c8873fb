"""The contributor's page, followed to the letter in a copy of the source."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.data import ROOT

CONTRACT = "tests/tools/shops/test_builtin_contract.py"


@pytest.mark.packaging
def test_the_operation_on_the_page_passes_its_test(tmp_path):
    for folder in ("bot", "tools", "tests", "infra"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    page = (ROOT / "docs/contributing.md").read_text()
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S))
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    tests = [*(name for name in files if name.startswith("tests/")), CONTRACT]

    command = [sys.executable, "-m", "pytest", "-v", "-k", "mark_as_gift", *tests]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "at_the_click PASSED" in ran.stdout and "is_cut[mark_as_gift] PASSED" in ran.stdout
