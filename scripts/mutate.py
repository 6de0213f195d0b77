#!/usr/bin/env python3
"""Makes small mistakes in the core, one at a time, and counts those that the tests notice.

    .venv/bin/python scripts/mutate.py [--seed N] [--sample N]

It works on copies, and prints each mutant that survives.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PACKAGES = ["model", "compare", "analysis", "rules"]
# The examples come before the slower properties, since a run ends at its first failure.
SLOW = ["tests/core/test_reach.py", "tests/core/test_agreement.py"]
# Conditions and the interface are tested on the output of real Doxygen.
SLOW += [
    f"tests/doxygen/test_{n}.py" for n in ("configurations", "interface", "renames", "listings")
]
LEFT_OUT = ["tests/core/test_large.py"]
PATIENCE = 300  # seconds, after which a mutant is taken to loop for ever
OPERATORS = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
}
FUNCTIONS = {"any": "all", "all": "any", "min": "max", "max": "min"}


class Mutant(NamedTuple):
    file: Path
    node: ast.expr
    text: str  # what takes the node's place

    def source(self):
        lines = (ROOT / self.file).read_bytes().splitlines(keepends=True)
        before = [
            *lines[: self.node.lineno - 1],
            lines[self.node.lineno - 1][: self.node.col_offset],
        ]
        after = [
            lines[self.node.end_lineno - 1][self.node.end_col_offset :],
            *lines[self.node.end_lineno :],
        ]
        return b"".join([*before, f"({self.text})".encode(), *after])

    def __str__(self):
        return f"{self.file}:{self.node.lineno}: {ast.unparse(self.node)}  =>  {self.text}"


def variants(node):
    """Yields the wrong forms of an expression."""
    match node:
        case ast.Compare(left, [operator], others):
            yield ast.Compare(left, [OPERATORS[type(operator)]()], others)
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(OPERATORS[type(operator)](), values)
            yield ast.BoolOp(operator, values[:-1])
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            yield ast.BinOp(left, OPERATORS[type(operator)](), right)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.IfExp(test, body, otherwise):
            yield ast.IfExp(test, otherwise, body)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Call(ast.Name(name), arguments, keywords) if name in FUNCTIONS:
            yield ast.Call(ast.Name(FUNCTIONS[name]), arguments, keywords)


def running_code(node, is_inside=False):
    """Yields the nodes in the bodies of functions, without annotations and formatted text."""
    for field, value in ast.iter_fields(node):
        is_body = is_inside or (isinstance(node, ast.FunctionDef) and field == "body")
        for child in value if isinstance(value, list) else [value]:
            is_code = field not in ("annotation", "returns") and not isinstance(
                child, ast.JoinedStr
            )
            if isinstance(child, ast.AST) and is_code:
                if is_body:
                    yield child
                yield from running_code(child, is_body)


def mutants():
    for package in PACKAGES:
        for file in sorted((ROOT / "differ" / package).rglob("*.py")):
            for node in running_code(ast.parse(file.read_bytes())):
                for variant in variants(node):
                    yield Mutant(file.relative_to(ROOT), node, ast.unparse(variant))


def tests_pass(mutant):
    files = (
        str(f.relative_to(ROOT))
        for d in ("rules", "core")
        for f in (ROOT / "tests" / d).glob("test_*")
    )
    tests = [*sorted(set(files).difference(SLOW, LEFT_OUT), reverse=True), *SLOW]
    with tempfile.TemporaryDirectory() as folder:
        for name in ("differ", "tests", "benchmarks"):
            shutil.copytree(ROOT / name, Path(folder, name))
        shutil.copy(ROOT / "pyproject.toml", folder)
        if mutant:
            Path(folder, mutant.file).write_bytes(mutant.source())
        command = [sys.executable, "-m", "pytest", "-x", "--tb=no", *tests]
        environment = os.environ | {"PYTHONPATH": folder}
        try:
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, timeout=PATIENCE
            )
        except subprocess.TimeoutExpired:
            return False
        return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=200)
    options = parser.parse_args()
    every = list(mutants())
    sample = random.Random(options.seed).sample(every, options.sample)
    if not tests_pass(None):
        raise SystemExit("The tests fail without any mutation.")
    survivors = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for mutant, survives in zip(sample, pool.map(tests_pass, sample), strict=True):
            if survives:
                survivors += 1
                print(mutant, flush=True)
    print(
        f"The tests killed {len(sample) - survivors} of {len(sample)}, drawn from {len(every):,}."
    )


if __name__ == "__main__":
    main()
