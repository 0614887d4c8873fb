"""The saved scenarios and runs, as files in the data folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path

from bot.erasure.copies import RUNS, SCENARIOS
from bot.evals.results import Run, save_run
from bot.runtime.errors import SetupError

MAX_RUNS = 50
MAX_SCENARIOS = 1000


class Shelf:
    def __init__(self, data_dir: Path) -> None:
        self.scenarios = data_dir.absolute() / SCENARIOS
        self.runs = data_dir.absolute() / RUNS

    def scenario_files(self) -> list[Path]:
        return sorted(self.scenarios.glob("*.yaml"))

    def run_files(self) -> list[Path]:
        """Newest first."""
        return sorted(self.runs.glob("*.json"), reverse=True)

    def free_name(self, wanted: str) -> str:
        """A saved scenario may have been edited since, so none is ever written over."""
        taken = {file.stem for file in self.scenario_files()}
        if len(taken) >= MAX_SCENARIOS:
            raise SetupError(f"{self.scenarios} holds {MAX_SCENARIOS} scenarios: move some elsewhere first.")
        names = (wanted, *(f"{wanted}-{number}" for number in range(2, MAX_SCENARIOS + 1)))
        return next(name for name in names if name not in taken)

    def add_scenario(self, name: str, text: str) -> Path:
        path = self.scenarios / f"{name}.yaml"
        with _writing_in(self.scenarios), path.open("x", encoding="utf-8") as file:
            file.write(text)
        return path

    def add_run(self, run: Run) -> Path:
        """The same run is kept once. Past the limit, the oldest others go."""
        digest = hashlib.sha256(run.model_dump_json().encode()).hexdigest()[:8]
        path = self.runs / f"{run.started.astimezone(UTC):%Y%m%d-%H%M%S}-{digest}.json"
        with _writing_in(self.runs):
            save_run(run, path)
            for oldest in [each for each in self.run_files() if each != path][MAX_RUNS - 1 :]:
                oldest.unlink()
        return path


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise SetupError(f"{folder} can't be written: {error.strerror}.") from None
