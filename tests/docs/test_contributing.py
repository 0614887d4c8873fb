"""The contributor's page, followed to the letter in a copy of the source."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.data import ROOT


@pytest.mark.packaging
def test_the_operation_on_the_page_passes_its_test(tmp_path):
    for folder in ("bot", "tools", "tests", "infra"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    page = (ROOT / "docs/contributing.md").read_text()
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S))
    for name, code in files.items():
        (tmp_path / name).write_text(code)
    *_, test = files

    ran = subprocess.run([sys.executable, "-m", "pytest", test], cwd=tmp_path, capture_output=True, text=True)

    assert "1 passed" in ran.stdout, ran.stdout + ran.stderr
