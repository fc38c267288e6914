"""The tables of our circuits alone: cycles, clock rate and area."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass

import fpga
from context import BEHIND_RAM, Context
from markdown import Row, table
from programs import least_seconds
from shakedown import Design

AREA = ["LUTs", "Flip-flops", "DSPs", "Block RAMs"]
# Each takes many minutes, so it is measured only if it is named.
SLOW_TO_PLACE = {"directions"}
BUDGETS = {"gemm": "luts=10000,dsps=54,rams=32", "viterbi": "luts=10000,dsps=0,rams=32"}


@dataclass(frozen=True)
class Figures:
    cycles: int
    mhz: float
    estimated_mhz: float
    area: fpga.Area


def measure(context: Context, designs: list[Design]) -> list[tuple[Design, Figures]]:
    def one(design: Design) -> tuple[Design, Figures]:
        circuit, report = context.shakedown.build(design), context.shakedown.report(design)
        mhz, area = fpga.megahertz(context.cache, circuit, context.seeds), fpga.area(context.cache, circuit)
        return design, Figures(report.cycles, mhz, report.estimated_mhz, area)

    return context.in_parallel(one, designs)


def behind_ram(context: Context, *folders: str) -> Iterator[str]:
    designs = context.own_designs(*folders, flags=BEHIND_RAM)
    measured = measure(context, [each for each in designs if each.name not in SLOW_TO_PLACE or context.names])
    if not measured:
        return
    rows: list[Row] = [
        [design.name, own.cycles, own.mhz, own.estimated_mhz, *astuple(own.area)] for design, own in measured
    ]
    yield table(["Design", "Cycles", "MHz", "Estimated MHz", *AREA], rows)
    error, name = max((abs(own.mhz / own.estimated_mhz - 1), design.name) for design, own in measured)
    yield f"The estimated period is furthest from that of place and route for `{name}`, by {error:.0%}."


def integers(context: Context) -> Iterator[str]:
    return behind_ram(context, "kernels", "workloads")


def floats(context: Context) -> Iterator[str]:
    return behind_ram(context, "float_units", "floats")


def budgets(context: Context) -> Iterator[str]:
    def one(design: Design) -> Row:
        circuit, cycles = context.shakedown.build(design), context.shakedown.cycles_in_model(design)
        area = fpga.area(context.cache, circuit)
        banks_gained = sum(memory.banks - 1 for memory in circuit.manifest.memories)
        return [design.name, f"`{BUDGETS[design.name]}`", cycles, area.luts, area.dsps, area.block_rams, banks_gained]

    workloads = context.own_designs("workloads", flags=BEHIND_RAM)
    designs = [design.with_flags("--budget", BUDGETS[design.name]) for design in workloads if design.name in BUDGETS]
    rows = [
        [*row, f"{least_seconds(3, context.shakedown.build_command(design)):.1f}"]
        for design, row in zip(designs, context.in_parallel(one, designs), strict=True)
    ]
    if rows:
        heads = ["Design", "`--budget`", "Cycles", "LUTs", "DSPs", "Block RAMs", "Banks gained", "Compile, CPU seconds"]
        yield table(heads, rows, labels=2)


def examples(context: Context) -> Iterator[str]:
    rows: list[Row] = []
    for design, own in measure(context, context.designs(context.folders)):
        milliseconds = 1000 * least_seconds(5, context.shakedown.build_command(design))
        # A test reads the cycles from the docs, as plain digits.
        rows.append([str(design.source), str(own.cycles), own.mhz, *astuple(own.area), f"{milliseconds:.1f}"])
    if rows:
        yield table(["Design", "Cycles", "MHz", *AREA, "Compile, ms"], rows)
