"""What every table is made with: the programs, and the designs that were chosen."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from programs import Cache, Failure
from shakedown import Design, Shakedown

# Relative, so that the examples' table names its designs as the docs do.
ROOT = Path(os.path.relpath(Path(__file__).parents[2]))
DESIGNS = ROOT / "benches/designs"
BEHIND_RAM = ("--memory", "dual")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Context:
    shakedown: Shakedown
    cache: Cache
    jobs: int
    seeds: int
    # The names of the designs to measure. An empty list stands for all.
    names: list[str]
    # The folders of the examples' table.
    folders: list[Path]

    def designs(self, folders: Iterable[Path]) -> list[Design]:
        """Those with vectors. A design in a folder named `faulty` is meant to hang."""
        found = []
        for folder in folders:
            for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
                vectors = path.with_suffix(".json")
                is_design = path.suffix in (".mlir", ".c", ".cpp") and vectors.exists()
                if is_design and path.parent.name != "faulty" and (not self.names or path.stem in self.names):
                    found.append(Design(path, vectors))
        return found

    def own_designs(self, *folders: str, flags: tuple[str, ...] = ()) -> list[Design]:
        return [design.with_flags(*flags) for design in self.designs(DESIGNS / folder for folder in folders)]

    def in_parallel(self, measure: Callable[[Design], Result], designs: list[Design]) -> list[Result]:
        """Not for times, which another job would disturb."""

        def named(design: Design) -> Result:
            try:
                return measure(design)
            except Failure as failure:
                raise Failure(f"{design.source}: {failure}") from failure

        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(named, designs))
