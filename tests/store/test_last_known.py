"""A change is reported even if the build before it did not know the file."""

import pytest

import differ
from differ.api.baseline import compare_with_last_known
from differ.config.settings import SourceSettings
from tests.support.graphs import graph


@pytest.mark.parametrize("before", ["<y>", ""], ids=["nothing between", "a change between"])
@pytest.mark.parametrize("strip", [(), ("/b/*/",)])
@pytest.mark.parametrize("folders", [["", "", ""], ["/b/1/", "/b/2/", "/b/3/"]])
def test_the_last_known_includes_count_wherever_they_were_built(tmp_path, folders, strip, before):
    texts = [
        f"@inc/a.h: @src/p.h <old>; @inc/b.h: {before}",
        "@inc/a.h unknown:; @inc/b.h: <y>",
        "@inc/a.h: @src/p.h <new>; @inc/b.h: <y>",
    ]
    known, unknown, new = (
        graph(f"{text}; @src/p.h: <x>".replace("@", folder))
        for text, folder in zip(texts, folders, strict=True)
    )
    store = differ.Store(tmp_path)
    config = differ.Config(source=SourceSettings(strip=strip))
    edges = compare_with_last_known(
        [store.add(known), store.add(unknown)], new, store, config
    ).edges
    assert (edges.added, edges.removed) == ([("inc/a.h", "<new>")], [("inc/a.h", "<old>")])
    assert edges.undecided == []
