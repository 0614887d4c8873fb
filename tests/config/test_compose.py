from pathlib import Path, PurePosixPath

import yaml

from bot.config.settings import ENV_FILE, load_settings
from tests.support.data import ROOT


def test_each_container_finds_the_rules_beside_the_env_file_and_needs_none():
    services = yaml.safe_load((ROOT / "infra" / "compose.yaml").read_text())["services"]
    for service in (services["bot"], services["worker"]):
        sources = {PurePosixPath(each.split(":")[1]): each.split(":")[0] for each in service["volumes"]}
        folder = PurePosixPath(service["working_dir"])
        # A folder, as Docker would make one in the place of a file that is missing.
        assert (ROOT / "infra" / sources[folder]).resolve() == ROOT.resolve()
        assert "COUNTERSIGN_POLICY_FILE" not in service["environment"]
    ENV_FILE.symlink_to(sources[folder / ".env"])
    assert load_settings().policy_file == Path("countersign.toml")
