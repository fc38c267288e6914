"""Runs examples/soc with cocotbext-axi as the processor's bus and the memory, all pausing at random.

    soc.py FOLDER

FOLDER holds design.sv, its manifest design.json, and host.c as the library host.so.
"""

import ctypes
import mmap
import sys
from pathlib import Path
from typing import Any

import bench
import cocotb
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (
    AddressSpace,
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiSlave,
    MemoryRegion,
)

MEMORY_BYTES = 2048
START, DONE, IDLE = 1, 2, 4
Read = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_uint32)
Write = ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_uint32)
Wait = ctypes.CFUNCTYPE(None)


class Board(ctypes.Structure):
    _fields_ = (
        ("read", Read),
        ("write", Write),
        ("wait_for_interrupt", Wait),
        ("memory", ctypes.c_void_p),
        ("bus_address", ctypes.c_uint32),
    )


class System:
    """The circuit, with memory at `address` alone. Any other access is answered with an error."""

    def __init__(self, dut: Any, address: int) -> None:
        self.dut, self.address, manifest = dut, address, bench.manifest()
        self.offsets = {own["name"]: own["offset"] for own in manifest["control"]["registers"]}
        self.memory = mmap.mmap(-1, MEMORY_BYTES)
        space = AddressSpace(2**32)
        space.register_region(MemoryRegion(MEMORY_BYTES, self.memory), address)
        bench.power_up(dut)
        timing = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        for prefix in [memory["axi"]["prefix"] for memory in manifest["memories"]]:
            memory = AxiSlave(AxiBus.from_prefix(dut, prefix), target=space, **timing)
            bench.pause_every_channel(memory, prefix)
        bus = AxiLiteBus.from_prefix(dut, manifest["control"]["prefix"])
        self.registers = AxiLiteMaster(bus, **timing)
        bench.pause_every_channel(self.registers, "control")

    async def interrupt(self) -> None:
        while not self.dut.irq.value:
            await RisingEdge(self.dut.aclk)

    async def run_host(self, gain: int, misplaced_by: int = 0) -> int:
        board = Board(
            Read(resume(self.registers.read_dword)),
            Write(resume(self.registers.write_dword)),
            Wait(resume(self.interrupt)),
            ctypes.addressof(ctypes.c_char.from_buffer(self.memory)),
            self.address + misplaced_by,
        )
        host = ctypes.CDLL(str(bench.folder() / "host.so"))
        return await bridge(lambda: int(host.run(ctypes.byref(board), ctypes.c_int16(gain))))()


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(address=[0x8000_0F04, 0x7FFF_FC0C])
async def the_host_finds_its_results_across_a_page_boundary(dut: Any, address: int) -> None:
    system = System(dut, address)
    await bench.reset(dut)
    assert [await system.run_host(gain) for gain in (3, -1234)] == [0, 0]
    await ClockCycles(dut.aclk, 2)
    assert not dut.irq.value, "clearing done leaves the interrupt high"


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(misplaced_by=[-64, 512])
async def a_failed_read_or_write_shows_until_the_next_start(dut: Any, misplaced_by: int) -> None:
    system = System(dut, 0x1000)
    await bench.reset(dut)
    assert [await system.run_host(5, misplaced_by), await system.run_host(5)] == [2, 0]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def registers_follow_strobes_hold_during_a_call_and_clear_at_reset(dut: Any) -> None:
    system = System(dut, 0)
    registers, control, gain = system.registers, system.offsets["control"], system.offsets["gain"]
    await bench.reset(dut)
    assert await registers.read_dword(control) == IDLE
    await registers.write_dword(gain, 0x1234_5678)
    await registers.write_byte(gain + 1, 0xAB)
    assert await registers.read_dword(gain) == 0xAB78

    await registers.write_dword(system.offsets["scaled_base"], 600)
    await registers.write_dword(control, START)
    assert await registers.read_dword(control) == START
    for offset in (gain, control):
        assert (await registers.write(offset, bytes([START]))).resp == AxiResp.SLVERR
    assert await registers.read_dword(gain) == 0xAB78
    while await registers.read_dword(control) != DONE | IDLE:
        assert not dut.irq.value, "an interrupt that is not enabled"

    await registers.write_dword(control, START)
    await ClockCycles(dut.aclk, 150)
    await bench.reset(dut)
    assert [await registers.read_dword(offset) for offset in (control, gain)] == [IDLE, 0]
    assert await system.run_host(7) == 0


if __name__ == "__main__":
    bench.run(__file__, Path(sys.argv[1]))
