"""Measures designs, and prints the tables of docs/reference/performance.md in Markdown.

`make bench` installs the tools and runs this. The variables YOSYS and NEXTPNR name other programs than the pinned ones.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import alone
import beside
from compile_time import compile_time
from context import ROOT, Context
from programs import Cache, Failure
from shakedown import Shakedown
from simulation import simulation

# Each gives its paragraphs, or none if it has none of the chosen designs.
TABLES: dict[str, tuple[str, Callable[[Context], Iterator[str]]]] = {
    "direct": ("Beside direct RTL", beside.direct_rtl),
    "ram": ("Behind block RAM", alone.integers),
    "floats": ("Floats", alone.floats),
    "budget": ("Within a budget", alone.budgets),
    "examples": ("The examples", alone.examples),
    "circt": ("Beside CIRCT", beside.circt),
    "compile": ("Compile time", compile_time),
    "sim": ("Simulation", simulation),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["all", *TABLES])
    parser.add_argument("--designs", nargs="*", default=[], metavar="NAME", help="measure only designs of these names")
    parser.add_argument("--folders", nargs="*", type=Path, help="measure these in the place of the examples")
    parser.add_argument("--seeds", type=int, default=1, help="a clock rate is the median of so many placements")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/shakedown")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/figures", help="where the tools' results are kept")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many designs to synthesize at once")
    arguments = parser.parse_args()
    for path in [arguments.binary, *(arguments.folders or [])]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    if min(arguments.jobs, arguments.seeds) < 1:
        parser.error("--jobs and --seeds must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    shakedown, cache = Shakedown(arguments.binary.resolve()), Cache(arguments.cache)
    folders = arguments.folders or [ROOT / "examples"]
    context = Context(shakedown, cache, arguments.jobs, arguments.seeds, arguments.designs, folders)
    printed, failed = False, []
    for name in TABLES if "all" in arguments.tables else arguments.tables:
        title, make = TABLES[name]
        try:
            if paragraphs := list(make(context)):
                print(f"## {title}", *paragraphs, sep="\n\n", end="\n\n", flush=True)
                printed = True
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            failed.append(name)
    for version in cache.versions.values():
        print(f"Measured with {version}", file=sys.stderr)
    if failed:
        sys.exit(f"error: these tables are missing: {' '.join(failed)}")
    if not printed:
        sys.exit("error: no design was found. One is NAME.mlir, NAME.c or NAME.cpp, with its vectors in NAME.json")


if __name__ == "__main__":
    main()
