"""Input past a limit is refused within 1 GB, and large input below the limits works. `make bench` times both."""

import json

import pytest

from tests.support.extremes import ACCEPTED, MEMORY, REFUSED, write
from tests.support.project import process


def errors(folder, files):
    done = process("check", write(folder, files()), "--format", "json", memory=MEMORY)
    assert done.stderr == ""
    return [one for one in json.loads(done.stdout)["diagnostics"] if one["severity"] == "error"]


@pytest.mark.parametrize("case", REFUSED)
def test_past_a_limit(tmp_path, case):
    (found,) = errors(tmp_path, REFUSED[case])
    assert "limit of" in found["message"] or "calls itself" in found["message"]
    assert found["file"].startswith(str(tmp_path))


@pytest.mark.parametrize("case", ACCEPTED)
def test_large_but_below_the_limits(tmp_path, case):
    assert errors(tmp_path, ACCEPTED[case]) == []
