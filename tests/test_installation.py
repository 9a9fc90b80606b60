"""The package is installed with no index, and runs on the dependencies that the tests have."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import ROOT
from tests.support.repository import Repository


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_creates_a_deployment(tmp_path, route):
    repository, site = Repository(tmp_path / "source"), tmp_path / "site"
    for name in ("expander", "templates"):
        shutil.copytree(ROOT / name, repository.folder / name, symlinks=True)
    repository.commit({name: (ROOT / name).read_text() for name in ("pyproject.toml", "README.md", ".gitignore")})
    package = f"git+{repository.url}"
    if route == "wheel":
        # The wheel is built from the source archive, which tries both.
        python("-m", "build", "--no-isolation", "--outdir", tmp_path, repository.folder)
        (package,) = tmp_path.glob("blueprint_expander-*.whl")
    python("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", site, package)
    shutil.rmtree(repository.folder)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert python("-c", "import expander; print(expander.__file__)", **outside).startswith(str(site))
    assert "static_node_count = 16" in python(
        site / "bin/expander", "create", ROOT / "blueprints/tpu-7x.yaml", **outside
    )
    assert (tmp_path / "tpu-7x/primary/main.tf").is_file()
