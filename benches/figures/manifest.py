"""A top module's ports, as `build --manifest` describes them."""

from dataclasses import dataclass
from typing import Any

from programs import Failure

Json = Any


@dataclass(frozen=True)
class Channel:
    name: str
    is_input: bool
    width: int
    data: str | None
    valid: str
    ready: str
    # The members of a struct, each with `low`, `width` and `fields` of its own.
    fields: list[Json]


@dataclass(frozen=True)
class RamPort:
    prefix: str
    bank: int
    address_width: int


@dataclass(frozen=True)
class Memory:
    name: str
    size: int
    width: int
    banks: int
    # The names of the request channel and the reply channel of each access.
    loads: list[tuple[str, str]]
    stores: list[tuple[str, str]]
    ram_ports: list[RamPort]


@dataclass(frozen=True)
class Manifest:
    module: str
    channels: dict[str, Channel]
    memories: list[Memory]


def read_channel(port: Json) -> Channel:
    is_input = port["direction"] == "in"
    return Channel(port["name"], is_input, port["width"], port["data"], port["valid"], port["ready"], port["fields"])


def read_memory(memory: Json) -> Memory:
    loads, stores = ([(access["request"], access["reply"]) for access in memory[key]] for key in ("loads", "stores"))
    ram_ports = [RamPort(port["prefix"], port["bank"], port["address_width"]) for port in memory["ram_ports"]]
    return Memory(memory["name"], memory["size"], memory["width"], memory["banks"], loads, stores, ram_ports)


def read_manifest(manifest: Json) -> Manifest:
    has_bus = "control" in manifest or any("stream" in port for port in manifest["ports"])
    if has_bus or any("axi" in each or each["ram_ports"] and each["latency"] > 1 for each in manifest["memories"]):
        raise Failure("only channels and RAMs with a latency of 1 can be measured; this design has other ports")
    channels = {port["name"]: read_channel(port) for port in manifest["ports"]}
    return Manifest(manifest["module"], channels, [read_memory(memory) for memory in manifest["memories"]])
