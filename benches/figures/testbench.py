"""A SystemVerilog test bench that never stalls, for timing Verilator.

It reads the tokens of an input or the words of a memory from NAME.in, and writes those of an output
or a memory to NAME.out, in hexadecimal. Then it prints the cycle in which the last token moved.
"""

from manifest import Channel, Manifest, Memory

MAIN = """#include "Vbench.h"
#include "verilated.h"
double sc_time_stamp() { return 0; }
int main() {
  Vbench bench;
  while (!Verilated::gotFinish()) { bench.clock = 0; bench.eval(); bench.clock = 1; bench.eval(); }
}
"""


class Parts:
    """The declarations, the statements of every cycle, and what to wait for and to do in the end."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.clocked: list[str] = []
        self.awaited: list[str] = []
        self.final: list[str] = []

    def signal(self, name: str, width: int) -> None:
        self.declarations.append(f"logic [{width - 1}:0] {name};")

    def array(self, name: str, width: int, size: int, *, is_read: bool, is_written: bool) -> str:
        array = f"{name}_words"
        self.declarations.append(f"logic [{width - 1}:0] {array} [{size}];")
        if is_read:
            self.declarations.append(f'initial $readmemh("{name}.in", {array});')
        if is_written:
            self.final.append(f'$writememh("{name}.out", {array});')
        return array

    def stream(self, channel: Channel, tokens: int) -> None:
        """The source of an input, or the sink of an output."""
        moved = f"{channel.name}_moved"
        self.declarations.append(f"int {moved} = 0;")
        moves = f"{channel.valid} && {channel.ready}"
        if channel.is_input:
            self.clocked += [f"if ({moves}) {moved}++;", f"{channel.valid} <= {moved} < {tokens};"]
            if channel.data:
                array = self.array(channel.name, channel.width, tokens, is_read=True, is_written=False)
                self.clocked.append(f"{channel.data} <= {array}[{moved}];")
        else:
            if channel.data:
                array = self.array(channel.name, channel.width, tokens, is_read=False, is_written=True)
                self.clocked.append(f"if ({moves}) {array}[{moved}] = {channel.data};")
            self.clocked += [f"if ({moves}) {moved}++;", f"{channel.ready} <= 1;"]
            self.awaited.append(f"{moved} >= {tokens}")

    def responder(self, request: Channel, reply: Channel, access: str) -> None:
        """Takes two requests ahead and answers after a cycle. `access` finds the request's bits in `{0}`."""
        queue, taken, answered = (f"{request.name}_{part}" for part in ("queue", "taken", "answered"))
        self.declarations.append(f"logic [{request.width - 1}:0] {queue} [2]; int {taken} = 0, {answered} = 0;")
        self.clocked += [
            f"if ({reply.valid} && {reply.ready}) {answered}++;",
            f"if ({request.valid} && {request.ready}) begin {queue}[{taken}[0]] = {request.data}; {taken}++; end",
            f"if (!{reply.valid} || {reply.ready}) begin",
            f"  {reply.valid} <= {taken} != {answered};",
            f"  if ({taken} != {answered}) {access.format(f'{queue}[{answered}[0]]')}",
            "end",
            f"{request.ready} <= {taken} - {answered} < 2;",
        ]

    def memory(self, memory: Memory, channels: dict[str, Channel]) -> None:
        words = self.array(memory.name, memory.width, memory.size, is_read=True, is_written=True)
        for request, reply in memory.loads:
            self.responder(channels[request], channels[reply], f"{channels[reply].data} <= {words}[{{0}}];")
        for request, reply in memory.stores:
            store = f"{words}[{{0}} >> {memory.width}] <= {{0}}[{memory.width - 1}:0];"
            self.responder(channels[request], channels[reply], store)
        for port in memory.ram_ports:
            widths = {"en": 1, "we": 1, "addr": port.address_width, "wdata": memory.width, "rdata": memory.width}
            for suffix, width in widths.items():
                self.signal(f"{port.prefix}_{suffix}", width)
            word = f"{words}[{port.prefix}_addr * {memory.banks} + {port.bank}]"
            access = f"if ({port.prefix}_we) {word} <= {port.prefix}_wdata; else {port.prefix}_rdata <= {word};"
            self.clocked.append(f"if ({port.prefix}_en) begin {access} end")


def testbench(manifest: Manifest, tokens: dict[str, int], most_cycles: int) -> str:
    """`tokens` has the count of every channel that is not a memory's."""
    parts = Parts()
    for channel in manifest.channels.values():
        parts.declarations.append(f"logic {channel.valid}, {channel.ready};")
        if channel.data:
            parts.signal(channel.data, channel.width)
    for memory in manifest.memories:
        parts.memory(memory, manifest.channels)
    for name, count in tokens.items():
        parts.stream(manifest.channels[name], count)
    lines = "\n".join
    return f"""module bench(input logic clock);
int cycle = -3;
logic reset = 1, finished = 0;
{lines(parts.declarations)}
{manifest.module} dut(.*);
always @(posedge clock) begin
cycle++;
if (cycle == -1) reset <= 0;
if (cycle > {most_cycles}) $fatal(1, "an output is short of tokens");
if (finished) begin
{lines(parts.final)}
$display("%0d", cycle - 1);
$finish;
end else if (cycle >= 0) begin
{lines(parts.clocked)}
finished <= {" && ".join(parts.awaited)};
end
end
endmodule
"""
