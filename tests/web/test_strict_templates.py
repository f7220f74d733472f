from types import SimpleNamespace

import pytest
from django.template import Context, Origin, Template

from tests.strict_templates import TEMPLATE_DIRECTORY, MissingTemplateVariableError

CONTEXT = {"seat": SimpleNamespace(name="ada"), "nobody": None, "scores": {}, "turns": []}


def render_template(source, path=TEMPLATE_DIRECTORY / "example.html"):
    return Template(source, Origin(str(path), "example.html")).render(Context(CONTEXT))


@pytest.mark.parametrize(
    "source",
    [
        "{{ missing }}",
        "{{ missing|upper }}",
        "{{ scores.missing }}",
        "{{ nobody.missing }}",
        "{{ seat.missing }}",
        "{{ seat.missing|default:'x' }}",
        "{{ seat.name|default:seat.missing }}",
        "{% if seat.missing %}{% endif %}",
        "{% if nobody %}{% elif not seat.missing == 1 %}{% endif %}",
        "{% if seat and seat.name|add:seat.missing %}{% endif %}",
        "{% for turn in missing %}{% endfor %}",
        "{% for turn in seat.missing %}{% endfor %}",
        "{% with name=seat.missing %}{% endwith %}",
        "{% widthratio seat.missing 1 1 %}",
        "{% if seat %}{{ missing }}{% endif %}",
        "{% partialdef row inline %}{{ missing }}{% endpartialdef %}",
    ],
)
def test_a_failed_lookup_raises_and_names_the_template_and_variable(source):
    with pytest.raises(MissingTemplateVariableError, match=r"example.html, .* has no 'missing'"):
        render_template(source)


@pytest.mark.parametrize("variable", ["missing", "missing.name", "nobody.name", "scores.ada", "turns.0"])
def test_a_condition_or_default_may_test_an_optional_value(variable):
    assert render_template(f"{{% if {variable} %}}set{{% endif %}}{{{{ {variable}|default:'unset' }}}}") == "unset"


def test_third_party_templates_are_not_strict(tmp_path):
    assert render_template("{{ missing }}{{ seat.missing }}", tmp_path / "admin.html") == ""


def test_site_processes_are_strict(site):
    code = "from django.template.loader import render_to_string; render_to_string('site/message.html')"
    assert "MissingTemplateVariableError" in site.run_management_command("shell", "--command", code).stderr
