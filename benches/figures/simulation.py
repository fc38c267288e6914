"""The tables of the speed of `sim` beside Verilator's, on vectors repeated to a long run."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from context import BEHIND_RAM, Context
from manifest import Json, Manifest
from markdown import summary, table, times
from programs import Cache, Failure, least_seconds, run
from shakedown import Design
from testbench import MAIN, testbench

CYCLES = 500_000
RUNS = 3


@dataclass(frozen=True)
class LongRun:
    design: Design
    cycles: int
    # Verilator's program, which runs in the folder of the design's vectors.
    program: Path


def verilator_runtime(cache: Cache) -> bytes:
    """Compiled once, since that takes longer than most models do."""
    include = Path(run(["verilator", "--getenv", "VERILATOR_ROOT"]).stdout.strip(), "include")
    source = f'// {cache.version("verilator")}\n#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'
    command = ["c++", "-std=gnu++17", "-O1", "-w", f"-I{include}", f"-I{include}/vltstd", "-c", "runtime.cpp"]
    return cache.make("runtime.o", {"runtime.cpp": source}, command).read_bytes()


def verilate(cache: Cache, runtime: bytes, rtl: str, bench: str) -> Path:
    inputs: dict[str, str | bytes] = {"design.sv": rtl, "bench.sv": bench, "main.cpp": MAIN, "runtime.o": runtime}
    command = ["verilator", "--cc", "--exe", "--build", "--Mdir", ".", "--top-module", "bench", "--output-split", "0"]
    command += ["-Wno-fatal", "-Wno-lint", "-Wno-style", "-MAKEFLAGS", "OPT_FAST=-O1 VM_GLOBAL_FAST=", *inputs]
    return cache.make("Vbench", inputs, command)


def to_bits(token: Json, fields: list[Json], low: int, width: int) -> int:
    """A token, or the field of one that starts at the bit `low`."""
    if not fields:
        return int(str(token), 0) % (1 << width) << low
    parts = zip(token, fields, strict=True)
    return sum(to_bits(part, field["fields"], field["low"], field["width"]) for part, field in parts)


def to_token(bits: int, fields: list[Json], low: int, width: int) -> Json:
    """The inverse of `to_bits`, in hexadecimal, which serves integers and floats alike."""
    if not fields:
        return hex((bits >> low) % (1 << width))
    return [to_token(bits, field["fields"], field["low"], field["width"]) for field in fields]


def write_stimulus(folder: Path, manifest: Manifest, vectors: Json) -> None:
    def write(name: str, tokens: list[Json], width: int, fields: list[Json]) -> None:
        (folder / f"{name}.in").write_text("".join(f"{to_bits(token, fields, 0, width):x}\n" for token in tokens))

    for name, tokens in vectors["inputs"].items():
        if (channel := manifest.channels[name]).data:
            write(name, tokens, channel.width, channel.fields)
    for memory in manifest.memories:
        write(memory.name, vectors["memories"][memory.name]["init"], memory.width, [])


def read_results(folder: Path, manifest: Manifest, vectors: Json) -> None:
    """Puts what the test bench saw into the vectors, as what is due."""

    def read(name: str, width: int, fields: list[Json]) -> list[Json]:
        return [to_token(int(line, 16), fields, 0, width) for line in (folder / f"{name}.out").read_text().split()]

    for name in vectors["outputs"]:
        if (channel := manifest.channels[name]).data:
            vectors["outputs"][name] = read(name, channel.width, channel.fields)
    for memory in manifest.memories:
        vectors["memories"][memory.name]["final"] = read(memory.name, memory.width, [])


def prepare(context: Context, runtime: bytes, scratch: Path, design: Design) -> LongRun:
    """Verilator's results become the vector file of `sim`, so every timed run of `sim` checks that the two agree."""
    folder = scratch / design.name
    folder.mkdir()
    circuit = context.shakedown.build(design)
    repeats = CYCLES // context.shakedown.cycles_in_model(design)
    vectors = json.loads(design.vectors.read_text())
    counts = {}
    for side in vectors["inputs"], vectors["outputs"]:
        for name, tokens in side.items():
            # A channel without data has a count in the place of a list.
            side[name] = tokens * repeats
            counts[name] = repeats * (tokens if isinstance(tokens, int) else len(tokens))

    program = verilate(context.cache, runtime, circuit.rtl, testbench(circuit.manifest, counts, 10 * CYCLES))
    write_stimulus(folder, circuit.manifest, vectors)
    cycles = int(run([program], folder).stdout.split()[0])
    read_results(folder, circuit.manifest, vectors)

    design = replace(design, vectors=folder / "vectors.json")
    design.vectors.write_text(json.dumps(vectors, separators=(",", ":")))
    if (in_model := context.shakedown.cycles_in_model(design)) != cycles:
        raise Failure(f"the run takes {cycles} cycles in Verilator, and {in_model} in `sim`")
    return LongRun(design, cycles, program)


def speeds(context: Context, kind: str, designs: list[Design]) -> Iterator[str]:
    if not designs:
        return
    rows, shares = [], []
    with TemporaryDirectory() as scratch:
        long_run = partial(prepare, context, verilator_runtime(context.cache), Path(scratch))
        for each in context.in_parallel(long_run, designs):
            verilator = least_seconds(RUNS, [each.program], each.design.vectors.parent) * 1e9 / each.cycles
            whole = least_seconds(RUNS, context.shakedown.run_command("sim", each.design))
            # Verilator's time has no compiler in it either.
            sim = (whole - least_seconds(RUNS, context.shakedown.build_command(each.design))) * 1e9 / each.cycles
            shares.append(verilator / sim)
            rows.append((each.design.name, verilator, sim, times(shares[-1])))
    share = "Speed over Verilator's"
    yield summary(f"`sim` on the {kind.lower()}s", {share: shares}, worst=min)
    yield table([kind, "Verilator, ns a cycle", "`sim`, ns a cycle", share], rows)


def simulation(context: Context) -> Iterator[str]:
    yield from speeds(context, "Integer kernel", context.own_designs("kernels"))
    yield from speeds(context, "Float kernel", context.own_designs("floats", flags=BEHIND_RAM))
