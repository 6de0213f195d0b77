"""Configurations with mistakes, and paths that are relative to the file."""

import re
from itertools import combinations

import pytest

import differ
from differ.errors import ConfigError
from tests.support.graphs import write_graph

TEMPLATE = """
[source]
layout = {layout}
url = {url}
[store]
path = {store}
[watch]
settle = {settle}
marker = {marker}
[[rule]]
name = "a"
kind = {kind}
severity = {severity}
from = [{glob}]
[[rule]]
name = {name}
kind = "budget"
why = {why}
{cap}
[[waiver]]
rule = {rule}
reason = "Soon."
expires = {expires}
[[sink]]
kind = "notify"
url_env = {variable}
on = {on}
[[sink]]
kind = "files"
name = {label}
"""
# For each blank: its key, a right value, and a wrong one.
BLANKS = {
    "layout": ("source.layout", '"single"', '"many"'),
    "url": ("source.url", '"https://example.org"', '"javascript:x"'),
    "store": ("store.path", '"s"', '"~no-such-user/s"'),
    "settle": ("watch.settle", "1", "nan"),
    "marker": ("watch.marker", '"done"', '"../done"'),
    "kind": ("rule[1].kind", '"acyclic"', '"acylic"'),
    "severity": ("rule[1].severity", '"error"', '"fatal"'),
    "glob": ("rule[1].from[1]", '"src/**"', '"[z-a]"'),
    "name": ("rule[2].name", '"b"', '"a"'),
    "why": ("rule[2].why", '"So."', '"\\u0000"'),
    "cap": ("rule[2].max_reach", "max_growth = 1", ""),
    "rule": ("waiver[1].rule", '"a"', '"c"'),
    "expires": ("waiver[1].expires", "2030-01-01", '"soon"'),
    "variable": ("sink[1].url_env", '"URL"', '"https://example.org"'),
    "on": ("sink[1].on", '"all"', "true"),
    "label": ("sink[2].name", '"files"', '"notify"'),
}


def mistaken_keys(file, text):
    file.write_text(text)
    try:
        differ.load_config(file)
    except ConfigError as error:
        return sorted(re.findall(r"^  (\S+): ", error.message, re.M))
    return []


def test_no_mistake_hides_another_or_brings_one_about(tmp_path):
    for wrong in [(), *combinations(BLANKS, 1), *combinations(BLANKS, 2), BLANKS]:
        values = {blank: BLANKS[blank][2 if blank in wrong else 1] for blank in BLANKS}
        keys = mistaken_keys(tmp_path / "differ.toml", TEMPLATE.format(**values))
        assert keys == sorted(BLANKS[blank][0] for blank in wrong)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ('[[rule]]\nfrm = ["a"]', ["rule[1].frm", "rule[1].kind", "rule[1].name"]),
        ('[[rule]]\nname = "a"\nkind = "budget"\nmax_growth = -1', ["rule[1].max_growth"]),
        (
            '[[rule]]\nname = "a"\nkind = "layers"\nlayers = [1]',
            ["rule[1].layers", "rule[1].layers[1]"],
        ),
        (
            '[[rule]]\nname = 1\nkind = "acyclic"\n[[waiver]]\nrule = "1"\nreason = "x"',
            ["rule[1].name"],
        ),
        ('[rule]\nname = "a"\n[[waiver]]\nrule = "a"\nreason = "x"', ["rule"]),
        ("rule = [1]\nsink = [[]]\nwaiver = 2", ["rule[1]", "sink[1]", "waiver"]),
    ],
)
def test_each_mistake_is_named_once(tmp_path, text, keys):
    assert mistaken_keys(tmp_path / "differ.toml", text) == keys


def test_the_baseline_is_a_path_from_the_configuration_or_else_a_snapshot(tmp_path):
    write_graph(tmp_path / "old.json", "a.h: <x>")
    write_graph(tmp_path / "snapshots" / "v1.json", "a.h: <y>")
    new = write_graph(tmp_path / "new.json", "a.h: <z>")
    for baseline, removed in [("old.json", "<x>"), ("v1", "<y>"), ("@v1", "<y>")]:
        (tmp_path / "differ.toml").write_text(f'[check]\nbaseline = "{baseline}"')
        result = differ.check(new, config=differ.load_config(tmp_path / "differ.toml"))
        assert result.diff.edges.removed == [("a.h", removed)]
