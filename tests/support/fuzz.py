"""Feeds mutated valid inputs to the loader, interpolation and evaluator: python -m tests.support.fuzz SECONDS [SEED]"""

import itertools
import json
import os
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import expander
from expander.render import reports
from tests.support.expressions import generate

EXAMPLES = Path(__file__).resolve().parents[2] / "blueprints"
TOKENS = [
    *"$()[]{}\"'\\:,.-#&*!|>%?=~\n\t \0é日\u2028\ufeff",
    *("$(", "((", "))", "${", "%{", "\\$(", "<<: ", "---\n", "&a ", "*a", "!!binary ", "...", "[*]", "<<EOT\n", "/*"),
    *("vars.", "var.", "module.", "local.", "each.", "for ", " in ", " if ", "1e999", "\r\n"),
]
VALUES = [
    *("null", "true", "0", "-1", "1.5", ".inf", "1e30", '""', "[]", "{}", "[[1], 2]", "[null]", "{a: {b: null}}"),
    *(
        "4x4",
        "2x2x1",
        "0x0",
        "1x72",
        "a4x-highgpu-4g",
        "n1-standard-8",
        "packer",
        "pool",
        "[pool]",
        "../x",
        "./modules",
    ),
    *("$(vars)", "$(pool.node_count)", "$(cluster.cluster_id)", "((var.zone))", "$(vars.labels)", "$(ghpc_stage(1))"),
    *('$(ghpc_stage("run.sh"))', '$(file("run.sh"))', '$(accelerator("tpu7x", "4x4x4"))', '$(sensitive("hush"))'),
]
FEATURES = """\
blueprint_name: features
validation_level: 1
validators:
- validator: test_apis_enabled
  inputs: {project_id: $(vars.project_id)}
  skip: false
terraform_backend_defaults:
  type: gcs
  configuration:
    bucket: $(vars.project_id)-state
resource_names:
  nvidia: example.com/gpu
vars:
  project_id: p
  deployment_name: features
  region: r
  zone: z
  labels:
    team: ml
  shared: &shared
    disk_size_gb: 200
deployment_groups:
- group: first
  modules:
  - id: cluster
    source: ./echo
    settings:
      value: |
        echo $(vars.zone) \\$(date) $(ghpc_stage("run.sh"))
      cluster_autoscaling:
        limits:
        - autoprovisioning_machine_type: g2-standard-4
          autoprovisioning_max_count: 4
    outputs:
    - name: cluster_id
      description: The id
      sensitive: true
- group: second
  modules:
  - id: pool
    source: ./modules/node-pool
    kind: terraform
    use: [cluster]
    requires:
      gpu: true
      min_count: 1
    settings:
      <<: *shared
      machine_type: n1-standard-8
      static_node_count: ((length(var.shared) + 1))
      zones: [$(vars.zone)]
      guest_accelerator:
      - type: nvidia-tesla-t4
        count: 2
      taints:
      - key: team
        value: ml
        effect: NO_SCHEDULE
- group: third
  modules:
  - id: image
    source: ./image
    kind: packer
    settings:
      name: $(cluster.cluster_id)
"""
ECHO = """
variable "value" {}
variable "cluster_autoscaling" { default = null }
output "cluster_id" { value = "id-${length(jsonencode(var.value))}" }
"""
METADATA = """\
ghpc:
  has_to_be_used: true
  validators:
  - validator: regex
    inputs:
      vars: [value]
      pattern: echo
    error_message: No echo.
  - validator: range
    inputs:
      vars: [value]
      min: 1
      length_check: true
"""
CATALOG = """\
products:
  x1:
    vendor: nvidia
    label: nvidia-x1
  t4:
    most_vcpus: {"2": 48}
machines:
  ct6e-standard-4t:
    count: 4
    topologies: [2x2, 4x4, 4x8]
    doubtful: [2x8]
"""
SAMPLES = {
    "features.yaml": FEATURES,
    "echo/main.tf": ECHO,
    "echo/metadata.yaml": METADATA,
    "echo/more.tf.json": json.dumps(
        {"locals": {"a": "${var.value}"}, "variable": {"b": {"type": "list(number)", "default": [1]}}}, indent=1
    ),
    "image/image.pkr.hcl": 'variable "name" { type = string }\n',
    "catalog.yaml": CATALOG,
    "run.sh": "echo\n",
}


def mutated(text, rng):
    lines = text.split("\n")
    at, row = rng.randrange(len(text) + 1), rng.randrange(len(lines))
    match rng.randrange(10):
        case 0:
            return text[:at] + text[at + rng.choice((1, 1, 3, 20)) :]
        case 1 | 2:
            return text[:at] + rng.choice(TOKENS) + text[at:]
        case 3:
            lines.insert(row, rng.choice(lines))
        case 4:
            lines[row] = rng.choice(("", f"  {lines[row]}", lines[row][2:]))
        case 5 if words := list(re.finditer(r"\w+", text)):
            word = rng.choice(words)
            return text[: word.start()] + rng.choice(words)[0] + text[word.end() :]
        case _ if key := re.match(r"[^:=]*(:| =)", lines[row]):
            expression = generate(rng)
            written = json.dumps(f"$({expression})") if key[1] == ":" else expression
            lines[row] = f"{key[0]} {rng.choice((written, rng.choice(VALUES)))}"
    return "\n".join(lines)


class Fuzzer:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
        for name, text in SAMPLES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.blueprints = sorted(set(folder.glob("*.yaml")) - {folder / "catalog.yaml"})
        self._others = sorted(path for path in folder.rglob("*.*") if path not in self.blueprints)

    def attempt(self, seed):
        """One case, which the seed alone decides. Returns "valid" or the first error's code."""
        rng = random.Random(seed)
        blueprint = rng.choice([*self.blueprints, *[self.folder / "features.yaml"] * 4])
        target = rng.choice((blueprint, blueprint, rng.choice(self._others)))
        text = original = target.read_text(encoding="utf-8")
        if target == blueprint and rng.random() < 0.3:
            expression = rng.choice((generate(rng), mutated(generate(rng), rng)))
            text = text.replace("\nvars:\n", f"\nvars:\n  value: {json.dumps(f'$({expression})')}\n")
        else:
            for _ in range(rng.choice((1, 1, 2, 3))):
                text = mutated(text, rng)
        target.write_text(text, encoding="utf-8")
        try:
            return self.exercise(blueprint, rng.choice(("ERROR", "WARNING", "IGNORE")))
        finally:
            target.write_text(original, encoding="utf-8")

    def exercise(self, blueprint, level):
        options = {"offline": True, "validation_level": level, "catalog": self.folder / "catalog.yaml"}
        diagnostics = expander.explain(blueprint, "pool.static_node_count", allow_unset=True, **options).diagnostics
        for found in diagnostics:
            assert min(found.line, found.column) >= 1
            assert all((reports.as_text(found), reports.as_github(found), reports.as_sarif([found], "0")))
        try:
            expansion = expander.expand(blueprint, **options)
        except expander.ExpanderError as error:
            return next(found.code for found in error.diagnostics if found.severity == "error")
        for method in (expansion.render, expansion.to_yaml, expansion.graph, expansion.manifests):
            with suppress(expander.ExpanderError):
                method()
        return "valid"


def main(seconds, first=0):
    outcomes, end = Counter(), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EXPANDER_CACHE_DIR"] = f"{scratch}/cache"
        fuzzer = Fuzzer(Path(scratch, "project"))
        for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(first)):
            try:
                outcomes[fuzzer.attempt(seed)] += 1
            except Exception:
                outcomes["TRACEBACK"] += 1
                print(f"Seed {seed}: {traceback.format_exc(-3)}", flush=True)
    print(f"{outcomes.total()} cases, {outcomes['TRACEBACK']} tracebacks: {dict(outcomes.most_common())}")
    return bool(outcomes["TRACEBACK"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
