#!/usr/bin/env python3
"""Derives differ/cpp/sizes.json: the lines that each standard and POSIX header brings.

    scripts/derive_platform_sizes.py gcc-12

preprocesses each header alone, as C17 and as C++17, and counts the lines of each file in it.
"""

import argparse
from pathlib import Path

import msgspec

from differ.cpp import platform_sizes
from differ.cpp.library import library
from differ.plain.driver import Driver

TABLE = Path(platform_sizes.__file__).with_name("sizes.json")
OF_THE_COMPILER = """ammintrin cpuid emmintrin immintrin mmintrin nmmintrin omp pmmintrin smmintrin
tmmintrin unwind wmmintrin x86intrin xmmintrin""".split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    driver = Driver(parser.parse_args().compiler)
    headers = [*library().headers.split(), *(f"{name}.h" for name in OF_THE_COMPILER)]
    table = {"c": driver.sizes_of(headers, False), "c++": driver.sizes_of(headers, True)}
    TABLE.write_bytes(msgspec.json.format(msgspec.json.encode(table), indent=1) + b"\n")


if __name__ == "__main__":
    main()
