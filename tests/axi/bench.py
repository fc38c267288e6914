"""What the cocotb benches share: the manifest, random pauses, the reset and the runner."""

import json
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus

Json = Any


def folder() -> Path:
    return Path(os.environ["FOLDER"])


def manifest() -> Json:
    return json.loads((folder() / "design.json").read_text())


def pauses(seed: str) -> Iterator[bool]:
    rng = random.Random(seed)
    while True:
        yield from [rng.random() < 0.5] * rng.randint(1, 6)


def pause_every_channel(model: Any, seed: str) -> None:
    for side, names in [(model.write_if, ["aw", "w", "b"]), (model.read_if, ["ar", "r"])]:
        for name in names:
            getattr(side, f"{name}_channel").set_pause_generator(pauses(seed + name))


def stream(dut: Any, kind: Any, prefix: str) -> Any:
    """An AxiStreamSource or an AxiStreamSink that pauses."""
    model = kind(
        AxiStreamBus.from_prefix(dut, prefix), dut.aclk, dut.aresetn, reset_active_level=False
    )
    model.set_pause_generator(pauses(prefix))
    return model


def power_up(dut: Any) -> None:
    """Of a wrapper, which is then in reset."""
    dut.aresetn.value = 0
    Clock(dut.aclk, 10, "ns").start(start_high=False)


async def reset(dut: Any) -> None:
    dut.aresetn.value = 0
    await ClockCycles(dut.aclk, 2)
    dut.aresetn.value = 1
    await ClockCycles(dut.aclk, 1)


def run(module: str, built: Path, **variables: str) -> None:
    """Runs the tests in a file on the wrapper in design.sv, whose manifest is design.json."""
    os.environ.update(variables, FOLDER=str(built))
    top = manifest()["wrapper"]["module"]
    runner = get_runner("icarus")
    runner.build(
        sources=[built / "design.sv"], hdl_toplevel=top, build_dir=built, timescale=("1ns", "1ps")
    )
    runner.test(test_module=Path(module).stem, hdl_toplevel=top)
