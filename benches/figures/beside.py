"""The tables of our circuits beside others with the same ports: direct RTL, and CIRCT's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import fpga
from context import BEHIND_RAM, DESIGNS, Context
from markdown import Row, summary, table, times
from programs import run, script
from shakedown import Circuit, Design

# Of four settings, this one gave CIRCT's circuits the fewest cycles.
CIRCT_BUFFERS = ("--buffers", "cycles", "--slots", "1")


@dataclass(frozen=True)
class Figures:
    cycles: int
    mhz: float
    luts: int
    flip_flops: int

    @property
    def run_time(self) -> float:
        return self.cycles / self.mhz


def measure(context: Context, design: Design, circuit: Circuit) -> Figures:
    cycles = context.shakedown.cycles_in_verilator(design, circuit.rtl)
    area = fpga.area(context.cache, circuit)
    return Figures(cycles, fpga.megahertz(context.cache, circuit, context.seeds), area.luts, area.flip_flops)


def ratios(pairs: list[tuple[Figures, Figures]]) -> dict[str, list[float]]:
    """The first of each pair over the second."""
    return {
        "Run time": [a.run_time / b.run_time for a, b in pairs],
        "Cycles": [a.cycles / b.cycles for a, b in pairs],
        "LUTs": [a.luts / b.luts for a, b in pairs],
        "Flip-flops": [a.flip_flops / b.flip_flops for a, b in pairs],
    }


def paired_heads(other: str) -> list[str]:
    return ["Cycles", other, "MHz", other, "LUTs", other, "Flip-flops", other]


def paired_cells(a: Figures, b: Figures) -> Row:
    return [a.cycles, b.cycles, a.mhz, b.mhz, a.luts, b.luts, a.flip_flops, b.flip_flops]


def direct_rtl(context: Context) -> Iterator[str]:
    files = {path.stem: path for path in (DESIGNS / "direct").glob("*.sv")}

    def one(design: Design) -> tuple[Figures, Figures]:
        ours = context.shakedown.build(design)
        direct = replace(ours, rtl=files[design.name].read_text())
        return measure(context, design, ours), measure(context, design, direct)

    designs = [each for each in context.own_designs("kernels", "workloads", flags=BEHIND_RAM) if each.name in files]
    pairs = context.in_parallel(one, designs)
    if not pairs:
        return
    over_direct = ratios(pairs)
    yield summary("Our figure over that of direct RTL", over_direct, worst=max)
    rows = (
        [design.name, *paired_cells(*pair), times(run_time), times(luts)]
        for design, pair, run_time, luts in zip(
            designs, pairs, over_direct["Run time"], over_direct["LUTs"], strict=True
        )
    )
    yield table(["Design", *paired_heads("Direct"), "Ratio of run times", "Ratio of LUTs"], rows)


def circt(context: Context) -> Iterator[str]:
    def one(design: Design) -> tuple[Figures, Figures, Figures]:
        """CIRCT's circuit, ours from the kernel, and ours from CIRCT's Handshake."""
        with TemporaryDirectory() as scratch:
            # pycde lacks the passes that lower structured loops.
            blocks = Path(scratch, "blocks.mlir")
            run(["mlir-opt-22", "--lower-affine", "--convert-scf-to-cf", design.source, "-o", blocks])
            flow = [*script("circt_flow.py"), blocks]
            graph = replace(design, source=Path(scratch, design.source.name))
            graph.source.write_text(run([*flow, "--handshake"]).stdout)
            ours = context.shakedown.build(design)
            return (
                measure(context, design, replace(ours, rtl=run([*flow, *CIRCT_BUFFERS]).stdout)),
                measure(context, design, ours),
                measure(context, graph, context.shakedown.build(graph)),
            )

    def tables(source: str, pairs: list[tuple[Figures, Figures]]) -> Iterator[str]:
        yield summary(f"CIRCT's figure over ours, from {source}", ratios(pairs), worst=min)
        rows = (
            [design.name, *paired_cells(ours, theirs), times(theirs.run_time / ours.run_time)]
            for design, (theirs, ours) in zip(designs, pairs, strict=True)
        )
        yield table([f"From {source}", *paired_heads("CIRCT"), "Gain in run time"], rows)

    designs = context.own_designs("kernels")
    if measured := context.in_parallel(one, designs):
        yield from tables("the kernel", [(theirs, ours) for theirs, ours, _ in measured])
        yield from tables("CIRCT's Handshake", [(theirs, ours) for theirs, _, ours in measured])
