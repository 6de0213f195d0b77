"""Real input from Debian and conda-forge, fetched and built once into .tools/inputs."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

TOOLS = Path(__file__).parents[1] / ".tools"
_INPUTS = TOOLS / "inputs"
_COMMON = """INPUT = .\nRECURSIVE = YES\nEXTRACT_ALL = YES\nEXCLUDE_SYMBOLS = *\nINCLUDE_PATH = .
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
        doxyfile = f"{_COMMON}{settings}OUTPUT_DIRECTORY = {folder}\n"
        doxygen = TOOLS / "doxygen-1.13.2" / "bin" / "doxygen"
        subprocess.run(
            [doxygen, "-"], input=doxyfile.encode(), cwd=headers(), check=True, capture_output=True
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


def conda_headers(name: str, version: str) -> Path:
    """Returns the include folder of a package from conda-forge."""

    def install(folder: Path) -> None:
        conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), "micromamba")
        options = ["-q", "-y", "--no-deps", "--override-channels", "-c", "conda-forge"]
        command = [conda, "create", *options, "-p", folder, f"{name}={version}"]
        subprocess.run(command, check=True, capture_output=True)

    return _once(f"{name}-{version}-dev", install) / "include"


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
