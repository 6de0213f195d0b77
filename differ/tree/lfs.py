"""Git LFS leaves a short text in the place of a file that it has not fetched."""

from differ.errors import UnfinishedBuildError


class LfsPointerError(UnfinishedBuildError):
    """A file is only a pointer to its content."""


def refuse_lfs_pointer(head: bytes, label: str) -> None:
    if head.startswith(b"version https://git-lfs."):
        raise LfsPointerError(
            f"{label} is a Git LFS pointer, and not the file itself.",
            "Run `git lfs pull` in a checkout, and give the file or folder there.",
        )
