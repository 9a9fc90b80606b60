import os
import subprocess

import pytest

import expander
from tests.deployment.conftest import FIRST
from tests.support.project import codes, snapshot
from tests.support.repository import Repository

STAGING = """- {id: a, source: ./echo, settings: {value: '$(ghpc_stage("files"))'}}"""


def test_staged_files_and_folders_are_copied(project):
    project.write("files/run.sh", "echo").chmod(0o755)
    project.write("files/deep/data.bin", b"\0\xff")
    project.blueprint(STAGING).create()
    staged = project.deployment / "g1" / project.expand().setting("a", "value")
    assert snapshot(staged) == snapshot(project.root / "files")
    assert os.access(staged / "run.sh", os.X_OK)


def test_a_module_is_copied_without_its_own_state(project):
    project.write("echo/terraform.tfstate", "{}")
    project.write("echo/terraform.tfstate.1700000000.backup", "{}")
    project.write("echo/.terraform/plugin", "")
    project.write("echo/remote.tfstate.tftpl", "")
    project.blueprint(FIRST, vars="word: one").create()
    (copy,) = (project.deployment / "g1/modules").iterdir()
    assert sorted(snapshot(copy)) == ["main.tf", "remote.tfstate.tftpl"]


@pytest.mark.parametrize("name", ["../up", "/tmp/up", "a/b", "..", ".ghpc"])
@pytest.mark.parametrize("place", ["deployment", "group", "module"])
def test_no_name_writes_outside_the_deployment(project, place, name):
    names = {"deployment": "demo", "group": "g", "module": "m"} | {place: name}
    group = {"group": names["group"], "modules": [{"id": names["module"], "source": "./echo"}]}
    blueprint = {"blueprint_name": "b", "vars": {"deployment_name": names["deployment"]}, "deployment_groups": [group]}
    assert codes(expander.check(blueprint)) == ["invalid-name"]


def test_a_staged_path_from_above_lands_inside(project):
    project.write("../above.txt", "text")
    project.blueprint("""- {id: a, source: ./echo, settings: {value: '$(ghpc_stage("../above.txt"))'}}""").create()
    assert list(snapshot(project.deployment / ".ghpc/staged").values()) == [b"text"]
    assert [path.name for path in (project.root / "out").iterdir()] == ["demo"]


def test_a_copy_of_a_private_file_is_private(project):
    project.write("files/key", "hush").chmod(0o600)
    project.blueprint(STAGING).create()
    (copy,) = project.deployment.rglob("key")
    assert copy.stat().st_mode & 0o777 == 0o600


def test_what_cannot_be_copied_is_named_and_stops_nothing(project):
    project.write("files/other/.ghpc/artifacts/any", "")
    project.write("files/kept", "")
    (project.root / "files/circle").symlink_to(".")
    (project.root / "echo/python").symlink_to("absent")
    written = project.blueprint(STAGING).create()
    assert codes(written) == ["not-copied"] * 3
    assert [one.message.split(" was ")[0].rpartition("/")[2] for one in written.diagnostics] == [
        "python",
        "circle",
        "other",
    ]
    assert list(snapshot(project.deployment / ".ghpc/staged").values()) == [b""]


def test_a_link_out_of_a_repository_is_refused_at_the_source(project, tmp_path):
    repository = Repository(tmp_path / "repository")
    (repository.folder / "link").symlink_to(project.write("mine.txt", "mine"))
    repository.commit({"image/image.pkr.hcl": ""})
    project.blueprint(f"- {{id: img, kind: packer, source: 'git::{repository.url}//image'}}")
    with pytest.raises(expander.ExpanderError, match=r"blueprint.yaml:8:.*the link link leads out"):
        project.create()


def test_git_keeps_every_copy_and_no_state(project):
    project.write("files/crash.log", "")
    project.write("echo/remote.tfstate.tftpl", "")
    project.blueprint(STAGING).create()
    state = ["g1/terraform.tfstate", "g1/terraform.tfstate.backup", "g1/terraform.tfstate.d/a/terraform.tfstate"]
    for path in state:
        project.write(f"out/demo/{path}", "")
    subprocess.run(["git", "init", "--quiet"], cwd=project.deployment, check=True)
    listing = ["git", "ls-files", "--others", "--ignored", "--exclude-per-directory=.gitignore"]
    assert subprocess.check_output(listing, cwd=project.deployment, text=True).split() == state
