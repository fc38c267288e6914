"""Streams memories through tests/data/buses/frames.c, built with --reset-state, and resets it.

    frames.py FOLDER
"""

import random
import sys
from pathlib import Path
from typing import Any

import bench
import cocotb
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamSink, AxiStreamSource

WEIGHTS = [int(digit) for digit in "3141592653589793238462643383279502884197"]


@cocotb.test(timeout_time=200, timeout_unit="us")
async def each_call_is_one_packet_and_reset_restores_the_state(dut: Any) -> None:
    bench.power_up(dut)
    start, samples = (
        bench.stream(dut, AxiStreamSource, f"s_axis_{name}") for name in ("start", "samples")
    )
    done, mixed = (bench.stream(dut, AxiStreamSink, f"m_axis_{name}") for name in ("done", "mixed"))
    rng = random.Random(0)
    for _ in range(3):
        await bench.reset(dut)
        sums, last = [0] * 40, [*range(1, 10)] + [0] * 31
        for calls in range(11, 14):
            frame = list(rng.randbytes(40))
            await start.send(b"\0")
            await samples.send(frame)
            sums = [total + sample for total, sample in zip(sums, frame, strict=True)]
            due = [(sum(terms) + calls) % 256 for terms in zip(sums, last, WEIGHTS, strict=True)]
            assert list(await mixed.recv()) == due
            await done.recv()
            last = frame
        # The next reset comes in the middle of a call.
        await start.send(b"\0")
        await samples.send(last)
        await ClockCycles(dut.aclk, 40)


if __name__ == "__main__":
    bench.run(__file__, Path(sys.argv[1]))
