"""Small circuits whose delay and area give a target's figures."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    """The body of a module with the input `x`, the output `y`, `clock` and `other_clock`."""

    name: str
    inputs: int
    outputs: int
    body: str
    timed: bool = True

    @property
    def module(self) -> str:
        return self.name.replace(" ", "_")

    def verilog(self) -> str:
        data = f"input [{self.inputs - 1}:0] x, output [{self.outputs - 1}:0] y"
        return f"module {self.module}(input clock, other_clock, {data});\n{self.body}\nendmodule\n"


def probe(name: str, inputs: dict[str, int], outputs: int, body: str, timed: bool = True) -> Probe:
    """Cuts `x` into the named inputs."""
    wires = "".join(f"wire [{width - 1}:0] {wire};\n" for wire, width in inputs.items())
    body = f"{wires}assign {{{', '.join(inputs)}}} = x;\n{body}"
    return Probe(name, sum(inputs.values()), outputs, body, timed)


def address_bits(words: int) -> int:
    return max((words - 1).bit_length(), 1)


def levels(depth: int) -> Probe:
    """Layers of LUTs, each of which reads four scattered bits of the layer before."""
    width, draw, body = 32, random.Random(depth), ""
    for layer in range(1, depth + 1):
        body += f"(* keep *) wire [{width - 1}:0] layer{layer};\n"
        for bit in range(width):
            a, b, c, d = (f"layer{layer - 1}[{i}]" for i in draw.sample(range(width), 4))
            body += f"assign layer{layer}[{bit}] = {a} ^ ({b} ? {c} : {d});\n"
    return probe(f"levels {depth}", {"layer0": width}, width, f"{body}assign y = layer{depth};")


def binary(name: str, symbol: str, width: int) -> Probe:
    outputs = 1 if symbol in ("<", "==") else width
    return probe(f"{name} {width}", {"a": width, "b": width}, outputs, f"assign y = a {symbol} b;")


def chain(name: str, expression: str, width: int) -> Probe:
    return probe(f"{name} {width}", dict.fromkeys("abcd", width), width, f"assign y = {expression};")


def select(choices: int, width: int) -> Probe:
    inputs = {"which": address_bits(choices), "words": choices * width}
    arms = [f"words[{i * width} +: {width}]" for i in range(choices)]
    for bit in range(address_bits(choices)):
        arms = [f"(which[{bit}] ? {odd} : {even})" for even, odd in zip(arms[::2], arms[1::2])]
    return probe(f"select {choices} {width}", inputs, width, f"assign y = {arms[0]};")


def product(a: int, b: int, width: int) -> Probe:
    return probe(f"muli {a} {b} {width}", {"a": a, "b": b}, width, "assign y = a * b;")


def memory(words: int, width: int, ports: str, timed: bool = False) -> Probe:
    """`ports` has a letter for each: `r` reads, `w` writes and `b` does both."""
    inputs: dict[str, int] = {}
    read = []
    body = f"(* no_rw_check *) reg [{width - 1}:0] words [0:{words - 1}];\n"
    if set(ports) == {"r"}:
        draw = random.Random(words)
        body += "".join(f"initial words[{i}] = {width}'d{draw.getrandbits(width)};\n" for i in range(words))
    for i, kind in enumerate(ports):
        inputs |= {f"enable{i}": 1, f"address{i}": address_bits(words)}
        load, store = f"loaded{i} <= words[address{i}];", f"words[address{i}] <= data{i};"
        if kind != "r":
            inputs[f"data{i}"] = width
        if kind == "b":
            inputs[f"writes{i}"] = 1
        if kind != "w":
            read.append(f"loaded{i}")
            body += f"reg [{width - 1}:0] loaded{i};\n"
        action = {"r": load, "w": store, "b": f"begin if (writes{i}) {store} else {load} end"}[kind]
        body += f"always @(posedge clock) if (enable{i}) {action}\n"
    body += f"assign y = {{{', '.join(read)}}};"
    return probe(f"memory {words} {width} {ports}", inputs, width * len(read), body, timed)


def ram_setup(words: int, width: int) -> Probe:
    """The RAM is read on the other clock, so only the way into it is timed."""
    bits = address_bits(words)
    body = f"""reg [{width - 1}:0] words [0:{words - 1}], loaded;
always @(posedge clock) if (enable) words[address] <= data;
always @(posedge other_clock) loaded <= words[source];
assign y = loaded;"""
    inputs = {"enable": 1, "address": bits, "data": width, "source": bits}
    return probe(f"ram_setup {words} {width}", inputs, width, body)


def all_probes(has_true_dual_port: bool) -> list[Probe]:
    probes = [levels(depth) for depth in (1, 2, 3, 4, 6)]
    probes += [binary("addi", "+", width) for width in (4, 8, 16, 32, 64, 128)]
    probes += [binary("subi", "-", width) for width in (16, 32, 64)]
    probes += [binary("ult", "<", width) for width in (8, 32, 64)]
    probes += [binary("eq", "==", width) for width in (8, 32, 64)]
    probes += [binary("xori", "^", 32), binary("shrui", ">>", 16), binary("shrui", ">>", 32)]
    for width in (16, 32):
        probes.append(chain("add_xor_add", "((a + b) ^ c) + d", width))
        probes.append(chain("ult_select", "a < b ? c : d", width))
        probes.append(chain("eq_select", "a == b ? c : d", width))
    probes += [select(2, width) for width in (8, 32, 128)]
    probes += [select(choices, 16) for choices in (4, 8, 16)]
    factors = [(4, 4, 8), (8, 8, 16), (16, 2, 18), (16, 4, 20), (16, 16, 32), (32, 16, 32), (32, 32, 32)]
    probes += [product(*widths) for widths in factors]
    probes += [ram_setup(256, 16), ram_setup(1024, 16)]
    timed = [(16, 16), (64, 8), (512, 16), (1024, 16)]
    probes += [memory(words, width, "wr", timed=True) for words, width in timed]
    sizes = [(4, 8), (16, 32), (32, 32), (64, 32), (128, 8), (256, 32), (1024, 32), (3000, 12), (8192, 8)]
    for ports in ("r", "rr", "b", "wr", "wrrr", "bb"):
        # Without such a block, two writing ports make flip-flops of any memory.
        most_words = 8192 if has_true_dual_port or ports != "bb" else 32
        probes += [memory(words, width, ports) for words, width in sizes if words <= most_words]
    return probes
