"""Shopify's own schema, from the npm package that Shopify publishes it in. Fetched once into the cache."""

import gzip
import json
import os
import re
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from graphql import GraphQLSchema, build_client_schema
from platformdirs import user_cache_path

PACKAGE = "@shopify/dev-mcp@1.16.0"
VERSION = "2026-10"


@dataclass(frozen=True)
class AdminSchema:
    graphql: GraphQLSchema
    access: dict  # "Type" or "Type.field": the scopes of which one is needed


@cache
def admin_schema():
    introspection = json.loads(gzip.decompress(_cached().read_bytes()))["data"]
    access = {}
    for kind in introspection["__schema"]["types"]:
        fields = {f"{kind['name']}.{field['name']}": field for field in kind.get("fields") or ()}
        for name, part in (fields | {kind["name"]: kind}).items():
            needed = (part.get("requiredAccess") or "").split("Also:")[0]
            if scopes := re.findall(r"`(\w+)` access scope", needed):
                access[name] = scopes
    # As published, the schema breaks a few of GraphQL's own rules for schemas.
    return AdminSchema(build_client_schema(introspection, assume_valid=True), access)


def _cached():
    folder = user_cache_path("countersign", ensure_exists=True)
    path = folder / f"shopify-admin-{VERSION}-{PACKAGE.rpartition('@')[2]}.json.gz"
    with FileLock(f"{path}.lock"):
        if not path.exists():
            _fetch(path)
    return path


def _fetch(path):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        try:
            command = ["npm", "pack", PACKAGE, "--ignore-scripts", "--silent"]
            subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
        except (OSError, subprocess.SubprocessError) as error:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"Shopify's schema needs npm and its registry: {error}")
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            schema = package.extractfile(f"package/dist/data/admin_{VERSION}.json.gz").read()
        Path(folder, "schema").write_bytes(schema)
        Path(folder, "schema").rename(path)
