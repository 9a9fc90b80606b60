"""Files as people and their tools really save them."""

import pytest

import expander
from expander.api.batch import find_blueprints
from tests.support.project import BLUEPRINT, codes

BOM = "\N{BYTE ORDER MARK}"
CLEAN = """\
blueprint_name: test
vars:
  deployment_name: demo
deployment_groups:
- group: g1
  modules:
  - id: a
    source: ./echo
    settings:
      value: |
        café 日本語
        $(vars.deployment_name)
  - id: pool
    source: ./pool
    settings: {machine_type: ct6e-standard-4t, tpu_topology: 4x4}
"""
FORMS = {
    "bom": BOM + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom and crlf": BOM + CLEAN.replace("\n", "\r\n"),
    "document start": "# licence\n---\n" + CLEAN,
    "empty last document": CLEAN + "---\n",
    "document end": CLEAN + "...\n",
    "no last newline": CLEAN.rstrip(),
    "merge key": CLEAN.replace("machine_type: ct6e-standard-4t", "<<: &base {machine_type: ct6e-standard-4t}"),
    "xpk": "!Blueprint\nvalidators: null\n"
    + CLEAN.replace("- group", "- !DeploymentGroup\n  group").replace(
        "- id", "- !DeploymentModule\n    use: null\n    id"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_result_as_a_clean_file(project, form):
    project.write(BLUEPRINT, CLEAN.encode())
    clean = project.expand()
    project.write(BLUEPRINT, FORMS[form].encode())
    assert project.expand().render() == expander.expand(expander.Text(FORMS[form])).render() == clean.render()
    assert clean.setting("a", "value") == "café 日本語\ndemo\n"
    assert find_blueprints(["."])[0][0].name == BLUEPRINT


@pytest.mark.parametrize("form", ["bom", "crlf", "bom and crlf", "document start"])
def test_positions_do_not_shift(project, form):
    project.write(BLUEPRINT, FORMS[form].replace("$(vars.deployment_name)", "日本 $(vars.nothing)").encode())
    (found,) = project.check().diagnostics
    assert (found.column, found.excerpt.strip()) == (14, "日本 $(vars.nothing)")


@pytest.mark.parametrize("start", ["", BOM])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_module_may_be_saved_so_too(project, start, newline):
    text = '# café\nvariable "größe" { default = 2 }\noutput "o" {\n  value = "日本 ${var.größe}"\n}\n'
    project.write("my modules/é/main.tf", (start + text.replace("\n", newline)).encode())
    assert project.blueprint("- {id: a, source: ./my modules/é}").expand().output("a", "o") == "日本 2"


@pytest.mark.parametrize(
    ("content", "code", "line", "cause"),
    [
        (CLEAN.replace("  deployment_name", "\tdeployment_name").encode(), "yaml-syntax", 3, "tab"),
        (CLEAN.replace(" test", "\xa0test\n").encode(), "yaml-syntax", 1, "no-break"),
        (f"```yaml\n{CLEAN}```\n".encode(), "yaml-syntax", 1, "Markdown"),
        (CLEAN.encode("utf-16"), "unreadable-file", 1, "encoding"),
        (CLEAN.encode("utf-16-le"), "unreadable-file", 11, "encoding"),
        (CLEAN.encode("cp1252", "replace"), "unreadable-file", 11, "encoding"),
        ((CLEAN + "---\n" + CLEAN).encode(), "yaml-syntax", 17, "second YAML document"),
        (b"", "missing-key", 1, "empty"),
        (b"# only a comment\n", "missing-key", 1, "empty"),
        (b"- blueprint_name: test\n", "wrong-shape", 1, "must be a mapping, not a list"),
        (CLEAN.replace("  deployment_name", "- deployment_name").encode(), "wrong-shape", 3, "not a list"),
        (CLEAN.replace("test", "te\x07st").encode(), "yaml-syntax", 1, "U+0007"),
        (CLEAN.replace("demo", "*demo").encode(), "yaml-syntax", 3, "alias"),
    ],
)
def test_what_cannot_be_read_names_the_cause_and_the_place(project, content, code, line, cause):
    project.write(BLUEPRINT, content)
    (found,) = project.check().diagnostics
    assert (found.code, found.file, found.line) == (code, BLUEPRINT, line)
    assert cause in found.message


@pytest.mark.parametrize(("path", "cause"), [("echo", "is a folder"), ("absent.yaml", "No such file")])
def test_a_path_that_is_not_a_file(project, path, cause):
    (found,) = expander.check(path).diagnostics
    assert (found.code, found.file) == ("unreadable-file", path)
    assert cause in found.message


@pytest.mark.parametrize("typed", ["4X4X4", "4 x 4 x 4", "4×4×4", "04x04x04"])
@pytest.mark.parametrize("more", ["", ", static_node_count: 16"])
def test_a_topology_as_typed_gets_the_right_spelling(project, typed, more):
    settings = f"machine_type: ct5p-hightpu-4t, tpu_topology: {typed}{more}"
    report = project.blueprint(f"- {{id: pool, source: ./pool, settings: {{{settings}}}}}").check()
    assert codes(report) == ["invalid-topology"]
    assert "4x4x4" in report.diagnostics[0].hint
