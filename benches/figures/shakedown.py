"""Designs, and what the `shakedown` command says of them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from manifest import Json, Manifest, read_manifest
from programs import Command, run


@dataclass(frozen=True)
class Design:
    source: Path
    vectors: Path
    flags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.source.stem

    def with_flags(self, *flags: str) -> "Design":
        return replace(self, flags=self.flags + flags)


@dataclass(frozen=True)
class Circuit:
    rtl: str
    manifest: Manifest


@dataclass(frozen=True)
class Report:
    cycles: int
    estimated_mhz: float


@dataclass(frozen=True)
class Shakedown:
    binary: Path

    def build_command(self, design: Design) -> Command:
        return [self.binary, "build", design.source, *design.flags]

    def run_command(self, verb: str, design: Design) -> Command:
        """One run of the vectors without stalls, which fails if a result is wrong."""
        one_run: Command = ["--vectors", design.vectors, "--runs", "1", "--stall", "0"]
        return [self.binary, verb, design.source, *design.flags, *one_run]

    def result(self, verb: str, design: Design, *flags: str | Path) -> Json:
        return json.loads(run([*self.run_command(verb, design), "--json", *flags]).stdout)

    def build(self, design: Design) -> Circuit:
        with TemporaryDirectory() as scratch:
            manifest = Path(scratch, "manifest.json")
            rtl = run([*self.build_command(design), "--manifest", manifest]).stdout
            return Circuit(rtl, read_manifest(json.loads(manifest.read_text())))

    def report(self, design: Design) -> Report:
        report = self.result("report", design)
        return Report(report["run"]["cycles"], 1000 / report["period_ns"])

    def cycles_in_model(self, design: Design) -> int:
        return int(self.result("sim", design)["cycles"])

    def cycles_in_verilator(self, design: Design, rtl: str) -> int:
        """Of any RTL that has the design's ports, so that ours and another's run in the same test bench."""
        with TemporaryDirectory() as scratch:
            file = Path(scratch, "design.sv")
            file.write_text(rtl)
            return int(self.result("check", design, "--rtl", file)["designs"][0]["cycles"])
