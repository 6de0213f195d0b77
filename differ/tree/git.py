"""`git:REV:PATH`: a folder or file of a commit, read without a checkout."""

import os
import re
import subprocess
from collections.abc import Hashable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from differ.config.places import GIT
from differ.errors import SourceError
from differ.tree import limits
from differ.tree.disk import relative_to
from differ.tree.members import Member, MemberTree

STAGED = "@staged"  # a revision: what the next commit would have
_LINK_MODE = b"120000"
_HINTS = {
    "dubious ownership": "Another user owns the repository. If you trust it: "
    "git config --global --add safe.directory FOLDER",
    "not a git repository": "Run differ inside the repository.",
    "promisor": "A partial clone fetches files as they are needed, so it must reach its remote.",
}
_USUAL_HINT = "Check the revision and the path. A shallow clone may lack it: git fetch --tags."
_ERROR = re.compile(r"^(?:fatal|error): ")
_ASIDE = re.compile(r"(?:remote: )?(?:warning|hint):|[\d:.]{15} ", re.I)  # the last is a trace


class Commit(NamedTuple):
    """One commit of a range."""

    source: str  # `git:REV:PATH` for this commit alone
    names: list[str]  # its tags, and then its short hash
    time: int
    lacks_parents: bool  # the clone is shallow, and ends here


class _GitObject(NamedTuple):
    id: str
    is_folder: bool


def _split(source: str) -> tuple[str, str]:
    revision, _, path = source.removeprefix(GIT).partition(":")
    if not revision or revision.startswith("-"):
        raise SourceError(f"{source} names no revision.", "Write it as in git:v1.2:docs/html.")
    if revision == STAGED:
        revision = _git(source, "write-tree").decode().strip()
    path = path.replace(os.sep, "/")
    return revision, "" if path == "." else path.rstrip("/")


def _git(source: str, *arguments: str, given: bytes = b"", usual_hint: str = _USUAL_HINT) -> bytes:
    environment = {**os.environ, "LANGUAGE": "en"}  # the hints go by its words
    try:
        done = subprocess.run(
            ["git", *arguments], input=given, capture_output=True, env=environment
        )
    except FileNotFoundError:
        raise SourceError(
            f"{source} needs git, which is not installed.",
            "Install git, or give a folder or an archive.",
        ) from None
    if done.returncode:
        raise _failure(source, done, usual_hint)
    return done.stdout


def _failure(source: str, done: subprocess.CompletedProcess[bytes], usual_hint: str) -> SourceError:
    """Returns git's first error, with what ssh or the remote said just before it."""
    lines = done.stderr.decode(errors="replace").splitlines()
    said = [line.strip() for line in lines if line.strip() and not _ASIDE.match(line)]
    first = next((n for n, line in enumerate(said) if _ERROR.match(line)), len(said) - 1)
    reason = _ERROR.sub("", said[first]) if said else f"git ended with status {done.returncode}."
    hints = (hint for sign, hint in _HINTS.items() if any(sign in line for line in said))
    return SourceError(
        f"Cannot read {source}: {reason}", next(hints, usual_hint), details=said[:first][-2:]
    )


def is_range(source: str) -> bool:
    """Tells whether a SOURCE has the form `git:A..B:PATH`."""
    return source.startswith(GIT) and ".." in _split(source)[0]


def commits(source: str, with_base: bool = False) -> list[Commit]:
    """Returns the commits of `git:A..B:PATH` that may change the path, oldest first, without A.

    `with_base` puts the first one's parent before them.
    """
    revisions, path = _split(source)
    only = []
    if path and not _has_link(source, revisions.rpartition("..")[2].lstrip(".") or "HEAD", path):
        only = [path if path.startswith(".") else f":(top,literal){path}"]
    options = ["--first-parent", "--reverse", "--no-show-signature", "--format=%H %h %ct %D"]
    options += ["--decorate=short", "--decorate-refs=refs/tags/"]
    lines = _git(source, "log", *options, revisions, "--", *only).splitlines()
    if with_base and lines:
        lines[:1] = _git(source, "log", *options, "-2", lines[0].split()[0].decode()).splitlines()
    found = []
    for line in lines:
        whole, short, time, *marks = os.fsdecode(line).split(" ", 3)
        labels = marks[0].split(", ") if marks else []
        tags = [label.removeprefix("tag: ") for label in labels if label.startswith("tag: ")]
        found.append(Commit(f"{GIT}{whole}:{path}", [*tags, short], int(time), "grafted" in labels))
    return found


def _modes_along(source: str, revision: str, path: str) -> dict[str, bytes]:
    """Returns the mode of the path, and of each folder on the way to it, as far as they exist."""
    parts = path.split("/")
    ways = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    start = [] if path.startswith(("./", "../")) else ["--full-tree"]
    modes = {}
    for way in (way for way in ways if way.rpartition("/")[2] not in (".", "..")):
        row = _git(source, "--literal-pathspecs", "ls-tree", *start, revision, "--", way)
        modes[way] = row.partition(b" ")[0]
    return modes


def _has_link(source: str, revision: str, path: str) -> bool:
    return _LINK_MODE in _modes_along(source, revision, path).values()


def _find(source: str, revision: str, path: str) -> _GitObject:
    """Returns what a path leads to, through any links that stay in the repository."""
    asked = os.fsencode(f"{revision}:{path}\n")
    answer = _git(source, "cat-file", "--batch-check", "--follow-symlinks", given=asked)
    if found := re.match(rb"([0-9a-f]+) (tree|blob) \d+$", answer):
        return _GitObject(found[1].decode(), found[2] == b"tree")
    if answer.startswith((b"symlink ", b"dangling ", b"loop ")):
        raise SourceError(
            f"{source} is a link that leads nowhere in the repository.",
            "Name the path that it was meant to lead to.",
        )
    for way, mode in _modes_along(source, revision, path).items():
        if mode == b"160000":
            raise SourceError(
                f"Cannot read {source}: {way} is a submodule, which has its own commits.",
                "Run differ inside it, or give its checked-out folder.",
            )
    raise SourceError(f"Cannot read {source}: {revision} has no {path}.", _USUAL_HINT)


def folders_in(source: str, folders: Iterable[Path]) -> list[str]:
    """Returns the path of each of those folders of the work tree that a commit has too."""
    revision, _ = _split(source)
    top = os.fsdecode(_git(source, "rev-parse", "--show-toplevel")).rstrip("\n")
    paths = [relative_to(os.path.realpath(folder), os.path.realpath(top)) for folder in folders]
    paths = ["" if path == "." else path for path in paths if path.partition("/")[0] != ".."]
    asked = os.fsencode("".join(f"{revision}:{path}\n" for path in paths))
    kinds = _git(source, "cat-file", "--batch-check=%(objecttype)", given=asked).splitlines()
    return [path for path, kind in zip(paths, kinds, strict=False) if kind == b"tree"]


def open_revision(source: str) -> tuple["GitTree", str]:
    """Returns the tree, and the name of the one file in it if the path is a file's."""
    revision, path = _split(source)
    if is_range(source):
        raise SourceError(f"{source} is a range.", "Only `differ snapshot` takes a range.")
    found = _find(source, revision, path)
    if found.is_folder:
        return GitTree(f"{GIT}{revision}:{path}", found.id), ""
    folder, _, name = path.rpartition("/")
    folder = "./" if folder == "." else folder
    tree = GitTree(f"{GIT}{revision}:{folder}", _find(source, revision, folder).id)
    tree.add_file(name, Member(found.id.encode(), 0))  # it may be a link out of its folder
    return tree, name


class GitTree(MemberTree):
    """A folder of a commit. Its stamps are hashes of blobs, so a cache suits every commit.

    It asks for no size and no link until it is needed, since a partial clone would fetch each.
    """

    def __init__(self, label: str, tree_id: str) -> None:
        super().__init__(label)
        self._id = tree_id
        listing = _git(label, "ls-tree", "-rz", "--full-tree", tree_id)
        self._reader = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for row in listing.split(b"\0")[:-1]:
            facts, _, name = row.partition(b"\t")
            mode, kind, blob = facts.split()
            if mode == _LINK_MODE:
                self.add_link(os.fsdecode(name), partial(self._link_target, blob))
            elif kind == b"blob":
                self.add_file(os.fsdecode(name), Member(blob, 0))

    def _link_target(self, blob: bytes) -> str:
        return os.fsdecode(self.load(blob))

    @cached_property
    def _promisors(self) -> list[str]:
        """The remotes from which a partial clone fetches."""
        settings = _git(self.label, "config", "--list").decode(errors="replace")
        return re.findall(
            r"^(?:remote\.(.*)\.promisor=true|extensions.partialclone=.*)$", settings, re.M
        )

    @cached_property
    def _unfetched(self) -> set[bytes]:
        """The blobs that a partial clone has yet to fetch."""
        if not self._promisors:
            return set()
        listing = _git(self.label, "rev-list", "--objects", "--missing=print", self._id)
        return {line[1:] for line in listing.splitlines() if line.startswith(b"?")}

    def expect(self, paths: Iterable[str]) -> None:
        members = map(self.stamp, paths) if self._unfetched else ()
        wanted = self._unfetched & {m.handle for m in members if isinstance(m, Member)}
        if not wanted:
            return
        remotes = list(filter(None, self._promisors))
        options = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin"]
        fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--filter=blob:none", *options]
        ids = b"\n".join(wanted) + b"\n"
        _git(self.label, *fetch, "--", *remotes[:1], given=ids, usual_hint=_HINTS["promisor"])
        self._unfetched.difference_update(wanted)

    def load(self, handle: Hashable) -> bytes:
        requests = self._reader.stdin
        answers = self._reader.stdout
        assert isinstance(handle, bytes) and requests and answers
        requests.write(handle + b"\n")
        requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            hint = f"Run git fetch. {_HINTS['promisor']}"
            raise SourceError(f"{self.label} lacks the object {handle.decode()}.", hint)
        if int(header[2]) > limits.FILE_SIZE:
            path = next((p for p, member in self.files.items() if member.handle == handle), "")
            self._reader.kill()
            raise limits.file_too_large(self.describe(path))
        return answers.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        self._reader.communicate()
