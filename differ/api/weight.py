"""Weighing a project's includes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from differ.analysis.chains import Search
from differ.analysis.savings import Saving
from differ.analysis.scales import Measure, Scales
from differ.config.places import COMPILER
from differ.config.settings import Config
from differ.doxygen.loader import ProgressCallback
from differ.errors import QueryError
from differ.model.globs import Globs
from differ.model.graph import Graph
from differ.model.layout import is_vendored
from differ.model.original import Original, obstacle_in
from differ.model.prefix import without_prefix
from differ.paths import is_fragment, is_header, is_unit
from differ.sources.load import Source, load_one
from differ.weight.result import Cleanup, Weights
from differ.weight.weighing import cuts_of, roots_of, savings_of
from differ.wording import some

if TYPE_CHECKING:
    from differ.weight.unused import Usages


def weigh(
    source: Graph | Source | None = None,
    config: Config | None = None,
    *,
    headers: Sequence[str] = (),
    configuration: str | None = None,
    names: bool = True,
    compiler: str | None = None,
    edit_public: bool = False,
    progress: ProgressCallback | None = None,
) -> Weights:
    """Returns what the roots weigh, what each cut saves, and which includes are unused.

    The roots are the files that `headers` match; else the units, or else the public headers.
    """
    config = config or Config()
    declared = None if configuration is None else config.read_configuration(configuration)
    measure = None if compiler is None else _measure_of(compiler)
    loaded = load_one(source, config, progress, texts=names)
    read = graph = without_prefix(loaded.graph, config.source.strip)
    if declared:
        from differ.analysis.presence import in_configuration

        graph = in_configuration(read, declared)
    scales = Scales(graph, declared, measure)
    paths = _roots(graph, headers, config)
    savings = savings_of(scales, paths, progress)
    weights = Weights(graph, scales, roots_of(graph, scales, paths), [], None)
    written = {file.prefix + path: path for path, file in graph.files.items()}
    texts = {written[path]: text for path, text in loaded.texts.items() if path in written}
    if not texts:
        return weights._replace(cuts=cuts_of(scales, savings, {}))
    from differ.weight.contents import contents_of
    from differ.weight.unused import Usages

    nothing = Saving(0, 0)
    contents = contents_of(read, texts, scales.is_cpp, progress)
    usages = Usages(read, contents, progress)
    ignored, foreign = Globs(config.source.ignore), _foreign(graph, usages)
    unused = {
        edge: savings.get(edge, nothing)
        for edge, usage in usages.by_edge.items()
        if usage.unused and edge.source not in ignored and edge.source not in foreign
    }
    weights = weights._replace(
        cuts=cuts_of(scales, savings, usages.by_edge),
        unused=cuts_of(scales, unused, usages.by_edge),
    )
    return weights._replace(
        cleanup=_cleanup(weights, usages, loaded.originals, config, edit_public)
    )


def _measure_of(compiler: str) -> Measure:
    from differ.plain.driver import Driver

    return Driver(compiler.removeprefix(COMPILER)).sizes_of


def _roots(graph: Graph, patterns: Sequence[str], config: Config) -> list[str]:
    if patterns:
        for pattern in patterns:
            if pattern[:1] != "!" and not any(map(Globs([pattern]).__contains__, graph.files)):
                hint = f"Paths here are like {some(sorted(graph.files), 2)}."
                raise QueryError(f'No file of {graph.name} matches "{pattern}".', hint)
        return sorted(filter(Globs(patterns).__contains__, graph.files))
    ignored, public = Globs(config.source.ignore), Globs(config.source.public or ["**"])
    known = [
        path
        for path, file in graph.files.items()
        if path not in ignored and (file.includes or not file.may_include_anything)
    ]
    headers = (path for path in known if is_header(path) and not is_fragment(path))
    roots = list(filter(is_unit, known)) or list(filter(public.__contains__, headers))
    if not roots:
        raise QueryError(f"{graph.name} has no unit and no public header.", "Give --header GLOB.")
    return sorted(roots)


def _cleanup(
    weights: Weights,
    usages: "Usages",
    originals: Mapping[str, Original],
    config: Config,
    edit_public: bool,
) -> Cleanup:
    from differ.api.compare import diff, notes
    from differ.api.guessing import guess_interface
    from differ.weight.cleanup import edited, edits_for

    graph = weights.graph
    patterns = config.source.public or guess_interface(graph).public
    public = [path for path in filter(Globs(patterns).__contains__, graph.files) if is_header(path)]
    links = {path: [link.target for link in own] for path, own in usages.closures.links.items()}
    untouchable = [*_foreign(graph, usages), *_unpatchable(originals)]
    shipped, foreign = (set(Search(links, own)) for own in (public, untouchable))
    frozen = foreign if edit_public else foreign | shipped
    edits = edits_for(usages, frozen, Globs(config.source.ignore))
    after = edited(graph, edits)
    roots = roots_of(after, weights.scales, [root.file for root in weights.roots])
    changes = None if shipped.isdisjoint(edits) else diff(graph, after, config)
    return Cleanup(
        edits,
        sum(cut.source in frozen and cut.source not in foreign for cut in weights.unused or ()),
        sum(cut.source in foreign for cut in weights.unused or ()),
        weights.total - sum(root.weight for root in roots),
        {path: originals[path] for path in edits if path in originals},
        None if changes is None else notes(changes, config, patterns),
    )


def _foreign(graph: Graph, usages: "Usages") -> set[str]:
    """Returns the files that are not the project's to edit."""
    generated = {path for path, content in usages.contents.items() if content.is_generated}
    return generated | {p for p, file in graph.files.items() if file.untracked or is_vendored(p)}


def _unpatchable(originals: Mapping[str, Original]) -> list[str]:
    paths = Counter(each.real_path for each in originals.values() if each.real_path)
    return [
        p for p, own in originals.items() if obstacle_in(own.text) or paths[own.real_path or ""] > 1
    ]
