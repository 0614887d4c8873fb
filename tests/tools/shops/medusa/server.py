"""A real Medusa on a new PostgreSQL. Both are installed on first use, through the user's cache."""

import asyncio
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import rattler
from filelock import FileLock

from bot.ml.downloads import cache_dir
from tests.support.office import free_port
from tests.support.serving import answers, run, serving

VERSION = "2.21.2"
BACKEND = Path(__file__).with_name("backend")


@contextmanager
def running_medusa():
    """Yields the address and a secret API key."""
    project = _installed_medusa()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="medusa-")))
        environment = os.environ | {
            "DATABASE_URL": stack.enter_context(_running_postgres(folder)),
            "JWT_SECRET": secrets.token_hex(),
            "COOKIE_SECRET": secrets.token_hex(),
            "MEDUSA_DISABLE_TELEMETRY": "true",
            "XDG_CONFIG_HOME": str(folder),
        }
        medusa, there = project / "node_modules" / ".bin" / "medusa", {"cwd": project, "env": environment}
        admin = {"email": "admin@example.com", "password": secrets.token_hex()}
        run([medusa, "db:migrate"], **there)
        run([medusa, "user", "-e", admin["email"], "-p", admin["password"]], **there)
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        start = [medusa, "start", "-H", "127.0.0.1", "-p", str(port)]
        with serving(start, folder / "medusa.log", lambda: answers(f"{url}/health"), **there):
            yield url, _new_key(url, admin)


def _installed_medusa():
    project = cache_dir() / f"medusa-{VERSION}"
    with FileLock(f"{project}.lock"):
        shutil.copytree(BACKEND, project, dirs_exist_ok=True)
        if not (project / ".complete").exists():
            assert shutil.which("npm"), "Medusa needs Node.js 20.19 or later, with npm on PATH"
            run(["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=project)
            (project / ".complete").touch()
    return project


@contextmanager
def _running_postgres(folder):
    """PostgreSQL refuses to run as root, and nobody else can read root's cache, so it is linked in here."""
    programs, data, port = folder / "postgres" / "bin", folder / "data", str(free_port())
    asyncio.run(_install_postgres(programs.parent))
    data.mkdir()
    there = {"cwd": data}
    if os.geteuid() == 0:
        folder.chmod(0o755)
        shutil.chown(data, "nobody")
        there["user"] = "nobody"
    run([programs / "initdb", "-D", data, "-U", "medusa", "-A", "trust", "-E", "UTF8", "--no-sync"], **there)

    def is_ready():
        return subprocess.run([programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port]).returncode == 0

    start = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
    with serving(start, folder / "postgres.log", is_ready, **there):
        yield f"postgres://medusa@127.0.0.1:{port}/postgres?sslmode=disable"


async def _install_postgres(prefix):
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["postgresql>=15"], virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


def _new_key(url, admin):
    with httpx.Client(base_url=url, timeout=60) as http:
        session = http.post("/auth/user/emailpass", json=admin).raise_for_status().json()["token"]
        made = http.post(
            "/admin/api-keys",
            json={"title": "Countersign", "type": "secret"},
            headers={"Authorization": f"Bearer {session}"},
        )
        return made.raise_for_status().json()["api_key"]["token"]
