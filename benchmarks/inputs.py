"""Real input from Debian and conda-forge, fetched and built once into .tools/inputs."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

TOOLS = Path(__file__).parents[1] / ".tools"
_INPUTS = TOOLS / "inputs"
DOXYGEN = TOOLS / "doxygen-1.13.2" / "bin" / "doxygen"
COMMON = """INPUT = .\nRECURSIVE = YES\nEXTRACT_ALL = YES\nEXCLUDE_SYMBOLS = *\nINCLUDE_PATH = .
HAVE_DOT = NO\nGENERATE_XML = YES\nGENERATE_HTML = NO\nGENERATE_LATEX = NO
QUIET = YES\nWARNINGS = NO
"""
_LIBSTDCXX = """FILE_PATTERNS = *\nEXTENSION_MAPPING = no_extension=C++ tcc=C++
EXCLUDE = ext/pb_ds parallel tr1 tr2 experimental
PREDEFINED = __cplusplus=201703L _GLIBCXX_HOSTED=1 __STDC_HOSTED__=1 __cpp_exceptions=1 __cpp_rtti=1
PREDEFINED += _GLIBCXX_HAS_GTHREADS=1
"""
_LLVM_SUPPORT_FOLDERS = ("ADT", "Support", "Config", "Demangle")
_LLVM_SUPPORT = """FILE_PATTERNS = *.h\nMACRO_EXPANSION = YES
PREDEFINED = __cplusplus=201703L __GNUC__=12 __linux__=1 "__attribute__(x)="
"""


def _once(name: str, make) -> Path:
    """Returns the folder of that name, which `make(folder)` fills the first time."""
    folder = _INPUTS / name
    draft = _INPUTS / f"{name}.draft"
    _INPUTS.mkdir(parents=True, exist_ok=True)
    with FileLock(_INPUTS / f"{name}.lock"):
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            make(draft)
            draft.rename(folder)
    return folder


def _download(name: str, folder: str) -> None:
    # With package lists of its own, apt-get needs no root, and the system's lists may be empty.
    state = TOOLS / "apt"
    (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    apt_get = ["apt-get", "-qq", f"-oDir::State::Lists={state}/lists", f"-oDir::Cache={state}"]
    with FileLock(state / "apt.lock"):
        subprocess.run([*apt_get, "update"], check=True)
        subprocess.run([*apt_get, "download", name], cwd=folder, check=True)


def package(name: str) -> Path:
    """Returns the folder with the files of a Debian 12 package."""

    def unpack(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            _download(name, scratch)
            subprocess.run(["dpkg-deb", "-x", next(Path(scratch).iterdir()), folder], check=True)

    return _once(name, unpack)


def _built(name: str, headers, settings: str) -> Path:
    def run(folder: Path) -> None:
        doxyfile = f"{COMMON}{settings}OUTPUT_DIRECTORY = {folder}\n"
        subprocess.run(
            [DOXYGEN, "-"], input=doxyfile.encode(), cwd=headers(), check=True, capture_output=True
        )

    return _once(name, run)


def llvm_xml(version: int) -> Path:
    """Returns Doxygen's output for the headers of that LLVM."""
    return _built(f"llvm-{version}", lambda: llvm_headers(version), "")


def libstdcxx_xml(version: int) -> Path:
    """Returns Doxygen's output for the headers of that libstdc++."""
    return _built(
        f"libstdc++-{version}",
        lambda: package(f"libstdc++-{version}-dev") / f"usr/include/c++/{version}",
        _LIBSTDCXX,
    )


def _conda(folder: Path, *arguments: str) -> None:
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), "micromamba")
    options = ["-q", "-y", "--override-channels", "-c", "conda-forge", "-p", folder]
    subprocess.run([conda, "create", *options, *arguments], check=True, capture_output=True)


def conda_headers(name: str, version: str) -> Path:
    """Returns the include folder of a package from conda-forge."""
    wanted = f"{name}={version}"
    return _once(f"{name}-{version}-dev", lambda to: _conda(to, "--no-deps", wanted)) / "include"


def conda_docs(name: str, version: str) -> Path:
    """Returns Doxygen's output, in XML and HTML, for the headers of a package from conda-forge."""
    return _built(
        f"{name}-{version}", lambda: conda_headers(name, version), "GENERATE_HTML = YES\n"
    )


def llvm_headers(version: int) -> Path:
    """Returns the include folder of that LLVM."""
    return package(f"llvm-{version}-dev") / f"usr/include/llvm-{version}"


def llvm_support_headers(version: int) -> Path:
    """Returns an include folder with the part of LLVM on which the rest of it is built."""

    def copy(folder: Path) -> None:
        for part in _LLVM_SUPPORT_FOLDERS:
            shutil.copytree(llvm_headers(version) / "llvm" / part, folder / "llvm" / part)
        c_api = llvm_headers(version).with_name(f"llvm-c-{version}") / "llvm-c"
        shutil.copytree(c_api, folder / "llvm-c")

    return _once(f"llvm-support-{version}-dev", copy)


def llvm_support_xml(version: int) -> Path:
    """Returns Doxygen's output for those headers."""
    return _built(f"llvm-support-{version}", lambda: llvm_support_headers(version), _LLVM_SUPPORT)


def libstdcxx_installed_xml(version: int) -> Path:
    """Returns Doxygen's output for libstdc++ with the headers that are made for this machine."""

    def headers() -> Path:
        def copy(folder: Path) -> None:
            include = package(f"libstdc++-{version}-dev") / "usr/include"
            shutil.copytree(include / f"c++/{version}", folder)
            bits = next(include.glob(f"*/c++/{version}/bits"))
            shutil.copytree(bits, folder / "bits", dirs_exist_ok=True)

        return _once(f"libstdc++-installed-{version}-dev", copy)

    settings = f"{_LIBSTDCXX}EXCLUDE += debug decimal\nPREDEFINED += __GNUC__={version}\n"
    return _built(f"libstdc++-installed-{version}", headers, settings)


class Library(NamedTuple):
    """Installed headers, in the folders that are laid over each other, and how to compile them."""

    folders: list[Path]
    options: list[str]


_LIBRARIES = {  # a package, its language, and its include folders
    "Abseil": ("libabsl-dev", "c++", "usr/include"),
    "Eigen": ("libeigen3-dev", "c++", "usr/include/eigen3"),
    "FreeType": ("libfreetype-dev", "c", "usr/include/freetype2"),
    "GLib": ("libglib2.0-dev", "c", "usr/include/glib-2.0", "usr/lib/*/glib-2.0/include"),
    "oneTBB": ("libtbb-dev", "c++", "usr/include"),
    "range-v3": ("librange-v3-dev", "c++", "usr/include"),
}
LIBRARIES = list(_LIBRARIES)


def library(name: str) -> Library:
    own, language, *patterns = _LIBRARIES[name]
    folders = [next(package(own).glob(pattern)) for pattern in patterns]
    return Library(folders, [f"-x{language}", *(f"-I{folder}" for folder in folders)])


def library_xml(name: str) -> Path:
    """Returns Doxygen's output for the first folder of one of those."""
    return _built(name, lambda: library(name).folders[0], "")


def boost_headers() -> Path:
    return package("libboost1.81-dev") / "usr/include"


def gcc(version: int) -> str:
    """Returns the program of that g++: Debian's up to 12, and then conda-forge's."""
    if version <= 12:
        return f"g++-{version}"
    packages = f"gxx_impl_linux-64={version}", "sysroot_linux-64=2.34"
    folder = _once(f"gcc-{version}", lambda folder: _conda(folder, *packages))
    return str(folder / "bin" / "x86_64-conda-linux-gnu-g++")
