"""Sends packets through tests/data/buses/packets.mlir, with TLAST, TKEEP and TUSER.

    packets.py FOLDER
"""

import random
import sys
from pathlib import Path
from typing import Any

import bench
import cocotb
from cocotbext.axi import AxiStreamFrame, AxiStreamSink, AxiStreamSource


@cocotb.test(timeout_time=100, timeout_unit="us")
async def packets_keep_their_lengths_and_their_marks(dut: Any) -> None:
    bench.power_up(dut)
    source = bench.stream(dut, AxiStreamSource, "s_axis_packet")
    sink = bench.stream(dut, AxiStreamSink, "m_axis_inverted")
    await bench.reset(dut)
    rng = random.Random(0)
    packets = [(rng.randbytes(length), rng.randrange(8)) for length in range(1, 20)]
    for data, user in packets:
        await source.send(AxiStreamFrame(data, tuser=user))
    for data, user in packets:
        frame = await sink.recv()
        assert (bytes(frame), frame.tuser) == (bytes(byte ^ 0xFF for byte in data), user)


if __name__ == "__main__":
    bench.run(__file__, Path(sys.argv[1]))
