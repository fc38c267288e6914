"""Drives an AXI4-Stream wrapper with cocotbext-axi, pausing every source and sink at random.

    streams.py FOLDER VECTORS.json

FOLDER holds design.sv and its manifest, design.json.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import bench
import cocotb
from bench import Json
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamSink, AxiStreamSource


def bits(layout: Json, token: Json) -> int:
    """The token in its place within the port."""
    if isinstance(token, list):
        return sum(bits(field, part) for field, part in zip(layout["fields"], token, strict=True))
    return int(token % (1 << layout["width"]) << layout.get("low", 0))


def beats(port: Json, tokens: Json, width: int) -> list[bytes]:
    values = [0] * tokens if isinstance(tokens, int) else [bits(port, token) for token in tokens]
    return [value.to_bytes(width // 8, "little") for value in values]


@cocotb.test(timeout_time=100, timeout_unit="us")
async def every_token_arrives_once(dut: Any) -> None:
    manifest, vectors = bench.manifest(), json.loads(Path(os.environ["VECTORS"]).read_text())
    bench.power_up(dut)
    sources: list[tuple[Any, list[bytes]]] = []
    sinks: list[tuple[Any, list[bytes]]] = []
    for port, stream in zip(manifest["ports"], manifest["wrapper"]["streams"], strict=True):
        incoming = port["direction"] == "in"
        model = bench.stream(dut, AxiStreamSource if incoming else AxiStreamSink, stream["prefix"])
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


if __name__ == "__main__":
    bench.run(__file__, Path(sys.argv[1]), VECTORS=sys.argv[2])
