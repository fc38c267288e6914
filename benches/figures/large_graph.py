"""A large Handshake function without loops: lanes of 32 bits, joined at random."""

import random

LANES = 16


def step(rng: random.Random, result: str, x: str, y: str) -> list[str]:
    """Arithmetic, a branch, a tuple or a buffer."""
    match rng.randrange(5):
        case 0 | 1:
            return [f"{result} = arith.{rng.choice(['addi', 'xori', 'subi'])} {x}, {y} : i32"]
        case 2:
            return [
                f"{result}c = arith.cmpi ult, {x}, {y} : i32",
                f"{result}t, {result}f = cond_br {result}c, {x} : i32",
                f"{result}d = arith.addi {result}t, {result}t : i32",
                f"{result} = mux {result}c [{result}f, {result}d] : i1, i32",
            ]
        case 3:
            return [
                f"{result}p = pack {x}, {y} : tuple<i32, i32>",
                f"{result}b = buffer [1] seq {result}p : tuple<i32, i32>",
                f"{result}u:2 = unpack {result}b : tuple<i32, i32>",
                f"{result} = arith.subi {result}u#1, {result}u#0 : i32",
            ]
        case _:
            return [f"{result} = buffer [1] seq {x} : i32"]


def large_graph(ops: int) -> str:
    """The size is also the seed."""
    rng = random.Random(ops)
    lanes = [f"%a{lane}" for lane in range(LANES)]
    arguments, types = ", ".join(f"{lane}: i32" for lane in lanes), ", ".join(["i32"] * LANES)
    lines: list[str] = []
    while len(lines) < ops:
        lane, other = rng.sample(range(LANES), 2)
        result = f"%v{len(lines)}"
        lines += step(rng, result, lanes[lane], lanes[other])
        lanes[lane] = result
    body = "\n  ".join([*lines, f"return {', '.join(lanes)} : {types}"])
    return f"handshake.func @top({arguments}, ...) -> ({types}) {{\n  {body}\n}}\n"
