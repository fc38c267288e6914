"""Drives an AXI4-Stream wrapper with cocotbext-axi, pausing every source and sink at random.

    streams.py FOLDER VECTORS.json

FOLDER holds design.sv and its manifest, design.json.
"""

import json
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

Json = Any


def load(variable: str) -> Json:
    return json.loads(Path(os.environ[variable]).read_text())


def bits(layout: Json, token: Json) -> int:
    """The token in its place within the port."""
    if isinstance(token, list):
        return sum(bits(field, part) for field, part in zip(layout["fields"], token, strict=True))
    return int(token % (1 << layout["width"]) << layout.get("low", 0))


def beats(port: Json, tokens: Json, width: int) -> list[bytes]:
    values = [0] * tokens if isinstance(tokens, int) else [bits(port, token) for token in tokens]
    return [value.to_bytes(width // 8, "little") for value in values]


def pauses(seed: str) -> Iterator[bool]:
    rng = random.Random(seed)
    while True:
        yield from [rng.random() < 0.5] * rng.randint(1, 6)


@cocotb.test(timeout_time=100, timeout_unit="us")
async def every_token_arrives_once(dut: Any) -> None:
    manifest, vectors = load("MANIFEST"), load("VECTORS")
    dut.aresetn.value = 0
    Clock(dut.aclk, 10, "ns").start(start_high=False)
    sources: list[tuple[Any, list[bytes]]] = []
    sinks: list[tuple[Any, list[bytes]]] = []
    for port, stream in zip(manifest["ports"], manifest["wrapper"]["streams"], strict=True):
        incoming = port["direction"] == "in"
        bus = AxiStreamBus.from_prefix(dut, stream["prefix"])
        kind = AxiStreamSource if incoming else AxiStreamSink
        model = kind(bus, dut.aclk, dut.aresetn, reset_active_level=False)
        model.set_pause_generator(pauses(port["name"]))
        tokens = vectors["inputs" if incoming else "outputs"][port["name"]]
        (sources if incoming else sinks).append((model, beats(port, tokens, stream["width"])))

    await ClockCycles(dut.aclk, 2)
    assert all(sink.bus.tvalid.value == 0 for sink, _ in sinks), "TVALID is high during reset"
    dut.aresetn.value = 1

    for source, data in sources:
        for beat in data:
            await source.send(beat)
    for sink, data in sinks:
        assert [bytes(await sink.recv()) for _ in data] == data
    await ClockCycles(dut.aclk, 50)
    assert all(sink.empty() for sink, _ in sinks), "a surplus token"


def main(folder: Path, vectors: Path) -> None:
    manifest = folder / "design.json"
    top = json.loads(manifest.read_text())["wrapper"]["module"]
    runner = get_runner("icarus")
    runner.build(
        sources=[folder / "design.sv"], hdl_toplevel=top, build_dir=folder, timescale=("1ns", "1ps")
    )
    files = {"MANIFEST": str(manifest), "VECTORS": str(vectors)}
    runner.test(test_module=Path(__file__).stem, hdl_toplevel=top, extra_env=files)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
