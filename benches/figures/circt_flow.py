"""Runs CIRCT's dynamic HLS passes in hlstool's order, through the pycde package, and prints the result."""

import argparse
import io
import sys
from pathlib import Path

from pycde import circt
from pycde.circt import ir, passmanager

CANONICALIZE = "canonicalize{top-down=true region-simplify=disabled}"


def lowering(buffers: str, slots: int) -> list[str]:
    """The passes from Handshake to the dialects that CIRCT prints as SystemVerilog."""
    insert_buffers = f"handshake-insert-buffers{{strategy={buffers} buffer-size={slots}}}"
    on_graph = [CANONICALIZE, "handshake-materialize-forks-sinks", CANONICALIZE, insert_buffers, CANONICALIZE]
    return [
        "handshake-lower-extmem-to-hw",
        f"handshake.func({','.join(on_graph)})",
        "lower-handshake-to-hw",
        CANONICALIZE,
        "lower-esi-ports",
        "lower-esi-to-physical",
        "lower-esi-to-hw",
        CANONICALIZE,
        "hw.module(lower-seq-hlmem)",
        "hw-memory-sim",
        "lower-seq-to-sv",
        "hw.module(hw-cleanup,hw-legalize-modules)",
        CANONICALIZE,
        "hw.module(prettify-verilog)",
    ]


def apply(module: ir.Module, passes: list[str]) -> None:
    passmanager.PassManager.parse(f"builtin.module({','.join(passes)})").run(module.operation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, help="Handshake, or a func.func whose control flow is in the cf dialect")
    parser.add_argument("--handshake", action="store_true", help="stop at Handshake, before any buffer")
    parser.add_argument("--buffers", default="all", choices=["all", "cycles"])
    parser.add_argument("--slots", type=int, default=2)
    arguments = parser.parse_args()
    text = arguments.input.read_text()
    with ir.Context() as context, ir.Location.unknown():
        circt.register_dialects(context)
        # Only a pass can load the memref dialect, which the parser needs.
        apply(ir.Module.create(), ["flatten-memref"])
        module = ir.Module.parse(text)
        if "func.func" in text:
            apply(module, ["flatten-memref", "lower-cf-to-handshake"])
        if arguments.handshake:
            print(module)
            return
        apply(module, lowering(arguments.buffers, arguments.slots))
        module.operation.attributes["circt.loweringOptions"] = ir.StringAttr.get("locationInfoStyle=none")
        rtl = io.StringIO()
        circt.export_verilog(module, rtl)
        sys.stdout.write(rtl.getvalue())


if __name__ == "__main__":
    main()
