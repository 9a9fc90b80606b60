import pytest

from tests.support.project import BLUEPRINT, cli, codes

ECHO = "- {id: a, source: ./echo}"


@pytest.mark.parametrize(
    "modules",
    [
        "- {id: a, source: ./echo, setings: {}} # <- unknown-key",
        "- {id: a} # <- missing-key",
        "- {id: vars, source: ./echo} # <- invalid-name",
        "- {id: ../a, source: ./echo} # <- invalid-name",
        "- {id: a, source: ./echo, kind: ansible} # <- wrong-shape",
        "- {id: a, source: ./echo, use: b} # <- wrong-shape",
        "- {id: a, source: ./echo, settings: {value: .inf}} # <- wrong-shape",
        "- {id: a, source: ./echo, settings: {value: 1, value: 2}} # <- duplicate-key",
        "- {id: a, source: ./echo, settings: {labels: [team]}} # <- wrong-shape",
        "- {id: a, source: ./echo, outputs: [nothing]} # <- unknown-output",
        "- {id: a, source: ./echo, requires: {min_count: 0}} # <- wrong-shape",
        "- {id: a, source: ./nowhere} # <- module-not-found",
        f"{ECHO}\n{ECHO} # <- duplicate-name",
    ],
)
def test_a_faulty_module_entry(project, modules):
    project.blueprint(modules).assert_marked()


@pytest.mark.parametrize(
    ("variables", "top"),
    [
        ("region: # <- blank-variable", ""),
        ("labels: {Team: a} # <- invalid-name", ""),
        ("labels: {team: A} # <- invalid-name", ""),
        ("labels: [team] # <- wrong-shape", ""),
        ("labels: team # <- wrong-shape", ""),
        ("region: $(a.value) # <- invalid-reference", ""),
        ("", "toolkit_modules_url: github.com/a/b # <- missing-key"),
        ("", "terraform_backend_defaults: {configuration: {bucket: b}} # <- missing-key"),
        ("", "validation_level: 7 # <- wrong-shape"),
        ("", "validators: [{validator: check_it}] # <- unknown-validator"),
    ],
)
def test_a_fault_at_the_top(project, variables, top):
    project.blueprint(ECHO, vars=variables, top=top).assert_marked()


@pytest.mark.parametrize("name", ["../up", ".ghpc", "_modules", "a/b", "-a"])
def test_a_group_name_cannot_be_a_path(project, name):
    text = project.blueprint(ECHO).root.joinpath(BLUEPRINT).read_text()
    project.write(BLUEPRINT, text.replace("g1", f"'{name}' # <- invalid-name"))
    project.assert_marked()


@pytest.mark.parametrize("name", ["../up", "Upper", "", 12])
def test_the_deployment_name_is_a_label_value(project, name):
    assert codes(project.blueprint(ECHO).check(vars={"deployment_name": name})) == ["invalid-name"]


@pytest.mark.parametrize("value", ["[$(max(1, 2))]", '$(join(" #", ["a"]))'])
def test_an_expression_that_yaml_cut_short_should_be_quoted(project, value):
    (found,) = project.blueprint("- {id: a, source: ./echo}", vars=f"value: {value}").check().diagnostics
    assert (found.code, "quote the whole value" in found.hint) == ("expression-syntax", True)


@pytest.mark.parametrize("header", ["|", "&script |", "!!str |"])
def test_a_blocks_blank_first_line_is_dropped_however_it_is_headed(project, header):
    project.blueprint(ECHO, vars=f"value: {header}\n\n  echo")
    assert project.expand().variable("value") == "echo\n"


def test_all_independent_faults_come_in_one_run_and_their_consequences_do_not(project):
    found = project.blueprint(
        """
        - id: a
          source: ./echo
          settings:
            value: $(vars.regoin) # <- unknown-variable
        - id: b
          source: ./echo
          settings:
            valeu: 1 # <- unknown-setting
        - id: c
          source: ./pool
          settings:
            machine_type: ct6e-standard-4t
            tpu_topology: $(a.value)
        - id: d
          source: ./echo
          settings:
            value: |
              echo one
              echo $(date) # <- expression-syntax
        - {id: e, source: ./pool} # <- missing-setting
        """,
        vars="region: r",
    ).assert_marked()
    assert [one.hint for one in found[:2]] == ["Did you mean `region`?", "Did you mean `value`?"]


def test_overrides_from_weakest_to_strongest(project):
    project.blueprint(
        "- {id: a, source: ./echo, settings: {value: [$(vars.a), $(vars.b), $(vars.c)]}}",
        vars="a: blueprint\nb: blueprint\nc: blueprint",
        top="terraform_backend_defaults: {type: gcs, configuration: {bucket: blueprint, prefix: old}}",
    )
    project.write("d.yaml", "vars: {b: file, c: file}\nterraform_backend_defaults: {type: local}")
    from_file = project.expand(deployment_file="d.yaml", vars={"c": "flag"})
    assert from_file.setting("a", "value") == ["blueprint", "file", "flag"]
    assert 'backend "local"' in from_file.render()["g1/main.tf"]
    from_flag = project.expand(deployment_file="d.yaml", backend_config={"bucket": "007"}).render()["g1/main.tf"]
    assert 'backend "gcs" {\n    bucket = "007"\n    prefix = "test/demo/g1"\n' in from_flag


def test_vars_flags_are_comma_separated_yaml(project):
    project.blueprint("- {id: a, source: ./echo, settings: {value: '$([vars.a, vars.b, vars.c, vars.d])'}}")
    done = cli("explain", BLUEPRINT, "a.value", "--vars", 'a=1,"b=[x, y]"', "--vars", "c=k=v,d='2'")
    assert done.stdout.startswith('a.value = [1, ["x", "y"], "k=v", "2"]\n')
