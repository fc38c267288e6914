"""The module around a design in place and route.

Every channel gets a register and every RAM port a RAM, so that the paths through the ports are timed.
"""

from manifest import Manifest, RamPort

HARNESS = "timed"
HOST_ADDRESS_WIDTH = 24


def ram(ports: list[RamPort], width: int) -> list[str]:
    """One bank. A host shares its first port, so that synthesis can drop neither reads nor writes."""
    first = ports[0]
    words = f"{first.prefix}_words"
    lines = [f"(* no_rw_check *) logic [{width - 1}:0] {words} [{1 << first.address_width}];"]
    for port in ports:
        en, we, addr, wdata, rdata = (f"{port.prefix}_{suffix}" for suffix in ("en", "we", "addr", "wdata", "rdata"))
        lines.append(f"logic {en}, {we}; logic [{width - 1}:0] {wdata}, {rdata};")
        lines.append(f"logic [{port.address_width - 1}:0] {addr};")
        if port is first:
            lines.append(f"always_ff @(posedge clock) p_{rdata} <= {rdata};")
            en, we = f"host_en || {en}", f"host_en ? host_we : {we}"
            addr = f"host_en ? {port.address_width}'(host_addr) : {addr}"
            wdata = f"host_en ? {width}'(host_data) : {wdata}"
        access = f"if ({we}) {words}[{addr}] <= {wdata}; else {rdata} <= {words}[{addr}];"
        lines.append(f"always @(posedge clock) if ({en}) begin {access} end")
    return lines


def harness(manifest: Manifest) -> str:
    """The pin of the signal `x` is `p_x`."""
    banks = [
        ([port for port in memory.ram_ports if port.bank == bank], memory.width)
        for memory in manifest.memories
        if memory.ram_ports
        for bank in range(memory.banks)
    ]
    inputs = {"reset": 1}
    outputs: dict[str, int] = {}
    if banks:
        widest = max(width for _, width in banks)
        inputs |= {"host_en": 1, "host_we": 1, "host_addr": HOST_ADDRESS_WIDTH, "host_data": widest}
    for channel in manifest.channels.values():
        forward, backward = (inputs, outputs) if channel.is_input else (outputs, inputs)
        forward[channel.valid] = backward[channel.ready] = 1
        if channel.data:
            forward[channel.data] = channel.width

    pins = ["input logic clock"]
    body = []
    for name, width in inputs.items():
        pins.append(f"input logic [{width - 1}:0] p_{name}")
        body.append(f"logic [{width - 1}:0] {name}; always_ff @(posedge clock) {name} <= p_{name};")
    for name, width in outputs.items():
        pins.append(f"output logic [{width - 1}:0] p_{name}")
        body.append(f"logic [{width - 1}:0] {name}; always_ff @(posedge clock) p_{name} <= {name};")
    for ports, width in banks:
        pins.append(f"output logic [{width - 1}:0] p_{ports[0].prefix}_rdata")
        body += ram(ports, width)
    return "\n".join([f"module {HARNESS}({', '.join(pins)});", *body, f"{manifest.module} dut(.*);", "endmodule\n"])
