"""The table of compile time and memory on a large graph, beside CIRCT's."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from beside import CIRCT_BUFFERS
from context import Context
from large_graph import large_graph
from markdown import Row, table, times
from programs import Usage, script, timed

OPS = 30_000
GROWTH = 10
ROUNDS = 5
CIRCT_RUNS = 3


def typical(runs: list[Usage], start_up: float = 0) -> Usage:
    return Usage(median(run.seconds for run in runs) - start_up, median(run.megabytes for run in runs))


def compile_time(context: Context) -> Iterator[str]:
    # The graph is not among the designs that can be named.
    if context.names:
        return
    with TemporaryDirectory() as scratch:
        empty, small, large = (Path(scratch, f"{name}.mlir") for name in ("empty", "small", "large"))
        for path, ops in (empty, 0), (small, OPS), (large, GROWTH * OPS):
            path.write_text(large_graph(ops))

        # The sizes take turns, so that a drift in the machine's speed stays out of their ratio.
        runs: dict[Path, list[Usage]] = {small: [], large: []}
        for path in [small, small, small, large] * ROUNDS:
            runs[path].append(timed([context.shakedown.binary, "build", path]))
        ours, grown = typical(runs[small]), typical(runs[large])

        def circt(path: Path, *flags: str) -> list[Usage]:
            return [timed([*script("circt_flow.py"), path, *flags]) for _ in range(CIRCT_RUNS)]

        start_up = typical(circt(empty)).seconds
        builds = [
            ("Shakedown", OPS, ours),
            ("CIRCT, with its default buffers", OPS, typical(circt(small), start_up)),
            ("CIRCT, with buffers on cycles only", OPS, typical(circt(small, *CIRCT_BUFFERS), start_up)),
            ("Shakedown", GROWTH * OPS, grown),
        ]

    def over_ours(used: Usage) -> list[str]:
        return [times(used.seconds / ours.seconds), times(used.megabytes / ours.megabytes)]

    rows: list[Row] = [
        [name, ops, f"{used.seconds:.2f}", used.megabytes, *over_ours(used)] for name, ops, used in builds
    ]
    yield table(["Build", "Ops", "CPU seconds", "Peak MB", "Time over the first row's", "Memory over it"], rows)
    yield f"CIRCT's times leave out the {start_up:.2f} s that Python takes to load it. Its memory includes Python's."
