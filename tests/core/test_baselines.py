"""Graph JSON as a baseline: it gives the verdict of its build, or is refused."""

import json
from itertools import product

import pytest

import differ
from differ.config.settings import SourceSettings
from differ.errors import GateError, SourceError
from differ.model.carriers import Carrier
from differ.model.graph import Coverage, File, Graph, Include
from differ.model.prefix import without_prefix
from differ.store.graph_json import decode_graph, encode_graph
from tests.support.graphs import graph

OLD = "@include/a.h: <x>; @include/b.h: <y>; @src/m.c: @include/a.h; @src/src/n.c: <z>"
NEW = "@include/a.h: <x>; @src/m.c: @include/a.h; @src/src/n.c: <z>"
STRIPS = [(), ("*/",), ("*/*/",), ("/builds/*/",), ("kiln-*/",), ("**/src/",), ("src/", "include/")]


def built(text, folder):
    return graph(text.replace("@", folder))


def exported(build, strip, without=()):
    record = json.loads(encode_graph(without_prefix(build, strip)))
    for part in (record, *record["files"]):
        for key in without:
            part.pop(key, None)
    return decode_graph(json.dumps(record).encode(), "it")


def config(strip):
    return differ.Config(source=SourceSettings(strip=strip, public=("include/**",)))


def verdict(new, old, strip):
    try:
        result = differ.check(new, old, config(strip))
    except GateError:
        return "cannot judge"
    return [finding.source for finding in result.findings], result.diff.edges


@pytest.mark.parametrize(
    "folders",
    [("", ""), ("kiln-1/", "kiln-2/"), ("kiln-1/", "kiln-1/"), ("/builds/41/", "/builds/42/")],
)
def test_a_baseline_gives_its_builds_verdict_whatever_strip_was_and_is(folders):
    old, new = built(OLD, folders[0]), built(NEW, folders[1])
    for then, now in product(STRIPS, STRIPS):
        baseline = exported(old, then)
        assert verdict(new, baseline, now) == verdict(new, old, now), (then, now)
        assert not differ.diff(baseline, old, config(now)).changed
        assert exported(baseline, then) == baseline


def test_a_guess_that_took_off_too_much_is_undone():
    old = graph("/builds/41/include/a.h: <x>; /builds/41/include/b.h: <y>")
    baseline = exported(old, ())
    assert list(baseline.files) == ["a.h", "b.h"]
    new = graph("/builds/42/include/a.h: <x>")
    assert verdict(new, baseline, ("/builds/*/",))[0] == ["include/b.h"]


def test_a_stripped_baseline_outlives_the_setting():
    baseline = exported(built(OLD, "/builds/41/"), ("/builds/*/",))
    assert verdict(built(NEW, ""), baseline, ())[0] == ["include/b.h"]
    later = exported(built(NEW, "/builds/42/"), ("/builds/*/",))
    assert verdict(later, baseline, ())[0] == ["include/b.h"]


@pytest.mark.parametrize("then", [(), ("*/",)])
@pytest.mark.parametrize("folder", ["kiln-1/", "kiln-2/"])
def test_json_that_does_not_say_whether_it_is_stripped_is_stripped_once(then, folder):
    baseline = exported(built(OLD, "kiln-1/"), then, without=("path_form", "prefix"))
    new = built(NEW, folder)
    for side in (new, exported(new, then, without=("path_form", "prefix"))):
        assert verdict(side, baseline, ("*/",))[0] == ["include/b.h"]
    assert "include/b.h" in without_prefix(baseline, ("*/",)).files


@pytest.mark.parametrize("top", ["include", "kiln"])
def test_such_json_with_one_top_folder_is_not_stripped_again(top):
    def unstated(text):
        return exported(graph(text), ("*/",), without=("path_form", "prefix"))

    public = differ.Config(source=SourceSettings(strip=("*/",), public=(f"{top}/**",)))
    baseline = unstated(f"k-1/{top}/a.h: <x>; k-1/{top}/b.h:")
    new = f"k-2/{top}/a.h: <x>"
    for old, side in product([baseline, exported(baseline, ("*/",))], [graph(new), unstated(new)]):
        assert [f.source for f in differ.check(side, old, public).findings] == [f"{top}/b.h"]


def test_headers_that_leave_the_include_folder_are_not_taken_for_unstripped_json():
    baseline = exported(graph("k-1/include/k/a.h: <x>"), ("*/",), without=("path_form", "prefix"))
    assert verdict(graph("k-2/k/a.h: <x>"), baseline, ("*/",))[0] == ["include/k/a.h"]


def test_a_file_named_like_an_external_gets_its_folder_back():
    build = graph("top/<x>: <x>; top/a.h: top/<x>")
    baseline = exported(build, ("top/",))
    assert list(baseline.files) == ["./<x>", "a.h"]
    assert not differ.diff(baseline, build).changed


def test_a_possible_include_keeps_all_that_a_diff_asks_of_it():
    possible = (Include("a.h", "a.h", inferred=True),)
    build = Graph({"a.h": File("a.h", Coverage.PARTIAL, (), possible, Carrier.LISTINGS)})
    assert exported(build, ()) == build


@pytest.mark.parametrize("key", ["schema", "files", "path", "coverage", "includes", "external"])
def test_json_without_a_required_key_is_refused(key):
    text = encode_graph(graph("a.h: <x>")).replace(f'"{key}"', f'"{key.title()}"')
    with pytest.raises(SourceError, match=f"missing required field `{key}`"):
        decode_graph(text.encode(), "it")


def test_names_are_decoded_only_when_asked_for():
    build = graph("a.h: <x>")
    data = json.dumps(json.loads(encode_graph(build)) | {"names": {"a.h": 0}}).encode()
    assert decode_graph(data, "it").files == build.files
    with pytest.raises(SourceError, match=r"at `\$\.names"):
        decode_graph(data, "it", names=True)


def test_json_without_files_is_refused():
    with pytest.raises(SourceError, match=r"length >= 1 - at `\$\.files`"):
        decode_graph(encode_graph(Graph({})).encode(), "it")
