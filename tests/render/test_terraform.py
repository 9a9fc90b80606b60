import json
import os
from base64 import b64decode

import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import expander
from expander.blueprint.interpolation import write_string
from tests.support import strategies
from tests.support.project import BLUEPRINT, EXAMPLES, ROOT, process, snapshot

# The group with the pool, the pool, and the nodes of each of its slices.
POOLS = {
    "tpu-7x": ("primary", "pool", [16]),
    "tpu-v6e": ("primary", "pool", [8, 8]),
    "two-groups": ("compute", "pool", [8]),
    "mixed-pools": ("primary", "tpu", [4]),
}
MOCKED_PLAN = """
mock_provider "google" {}
variables {
  cluster_id_cluster                   = "projects/p/locations/l/clusters/c"
  service_account_email_cluster        = "nodes@example.com"
  workload_policy_name_workload_policy = "policy"
  tpu_topology_workload_policy         = "2x4x4"
}
run "plan" { command = plan }
"""


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_terraform_validates_an_example_and_plans_the_derived_count(example, terraform, project):
    expansion = expander.expand(example)
    assert expansion.diagnostics == ()
    folder = expansion.write("out").folder
    terraform.run(folder, "fmt", "-check", "-diff", "-recursive")
    for main in folder.glob("*/main.tf"):
        terraform.run(main.parent, "init")
        terraform.run(main.parent, "validate")
    group, pool, nodes = POOLS[example.stem]
    (folder / group / "plan.tftest.hcl").write_text(MOCKED_PLAN)
    events = map(json.loads, terraform.run(folder / group, "test", "-json", "-verbose").splitlines())
    changes = next(event["test_plan"] for event in events if event["type"] == "test_plan")["resource_changes"]
    pools = [one for one in changes if one["address"].startswith(f"module.{pool}.google_container_node_pool.")]
    assert [one["change"]["after"]["node_count"] for one in pools] == nodes


@settings(max_examples=3, phases=[Phase.generate])
@given(texts=st.lists(strategies.normal_texts, min_size=150, max_size=150))
def test_any_string_reaches_terraform_unchanged(terraform, project, tmp_path_factory, texts):
    written = list(map(write_string, texts))
    templates = ["$(vars.deployment_name)" + write_string(f"<{text}") for text in texts]
    # As a variable, a literal, a key, and inside a template.
    value = ["$(vars.texts)", written, dict.fromkeys(texts, 1), templates]
    module = {"id": "a", "source": "./echo", "settings": {"value": value}}
    blueprint = {
        "blueprint_name": "test",
        "terraform_providers": {},
        "vars": {"deployment_name": "demo", "texts": written},
        "deployment_groups": [{"group": "g", "modules": [module]}],
    }
    group = expander.expand(blueprint).write(tmp_path_factory.mktemp("out")).folder / "g"
    terraform.run(group, "fmt", "-check", "-diff")
    terraform.run(group, "init")
    printed = terraform.run(group, "console", "-plan", stdin="base64encode(jsonencode(module.a.value))")
    expected = [texts, texts, dict.fromkeys(texts, 1), [f"demo<{text}" for text in texts]]
    assert json.loads(b64decode(printed.strip().splitlines()[-1].strip('"'))) == expected


def test_expressions_are_kept_and_only_what_a_group_reads_is_declared(project):
    files = (
        project.blueprint(
            "- {id: a, source: ./echo, settings: {value: $(vars.first)}, outputs: [applied]}",
            "- {id: b, source: ./echo, settings: {value: $(a.value)}}\n"
            "- {id: c, source: ./echo, settings: {value: $(upper(b.value))}}",
            vars="first: x-$(vars.deployment_name)",
        )
        .expand()
        .render()
    )
    assert "value  = var.value_a\n" in files["g2/main.tf"]
    assert "value  = upper(module.b.value)\n" in files["g2/main.tf"]
    assert 'first = "x-demo"\n' in files["g1/terraform.tfvars"]
    assert "first" not in files["g2/variables.tf"]
    assert files["g1/outputs.tf"].count("sensitive") == 1
    assert "g2/outputs.tf" not in files


def test_the_default_providers_take_the_variables_that_exist(project):
    text = project.blueprint("- {id: a, source: ./echo}", vars="project_id: p").root.joinpath(BLUEPRINT).read_text()
    files = expander.expand(expander.Text(text.replace("terraform_providers: {}\n", ""))).render()
    assert 'provider "google-beta" {\n  project = var.project_id\n}' in files["g1/providers.tf"]
    assert files["g1/versions.tf"].count('version = ">= 6.9.0, <= 7.36.0"') == 2
    assert "required_version" not in files["g1/versions.tf"]


def test_output_is_the_same_in_every_process(project):
    for seed in "12":
        process("create", ROOT / "blueprints/two-groups.yaml", "-o", seed, env=os.environ | {"PYTHONHASHSEED": seed})
    assert snapshot(project.root / "1") == snapshot(project.root / "2") != {}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_expanded_example_expands_to_the_same_bytes_and_the_same_terraform(example):
    first = expander.expand(example)
    second = expander.expand(expander.Text(first.to_yaml()), base_dir=example.parent)
    assert (second.to_yaml(), second.render()) == (first.to_yaml(), first.render())


@given(value=strategies.data(strategies.normal_texts.map(write_string)))
def test_any_expanded_setting_expands_to_the_same_bytes(project, value):
    first = project.blueprint("- {id: a, source: ./echo}").expand(vars={"value": [value]})
    assert expander.expand(expander.Text(first.to_yaml())).to_yaml() == first.to_yaml()


def test_the_copy_for_gcluster_has_none_of_our_own_keys_or_functions():
    expansion = expander.expand(ROOT / "blueprints/mixed-pools.yaml", resource_names={"nvidia": "example.com/gpu"})
    copy = expansion.render()[".ghpc/artifacts/expanded_blueprint.yaml"]
    assert {"resource_names"} == yaml.safe_load(expansion.to_yaml()).keys() - yaml.safe_load(copy).keys()
    assert "requires" not in copy
    assert "accelerator(" not in copy
