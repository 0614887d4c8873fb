import pytest

from tests.support import redis_servers

# pytest-xdist deals two tests to each worker at the start, so the longest is paired with the shortest.
FIRST = ("test_a_short_fault_run", "test_a_planned_failover")


def pytest_collection_modifyitems(config, items):
    if config.option.markexpr == "faults":
        items.sort(key=lambda item: not item.name.startswith(FIRST))


@pytest.fixture
def replicated(tmp_path):
    with redis_servers.sentinel(tmp_path / "redis") as topology:
        yield topology


@pytest.fixture
def single(tmp_path):
    with redis_servers.single(tmp_path / "redis") as topology:
        yield topology
