"""Runs outside programs, times them, and caches what they make."""

import hashlib
import shlex
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

Command = Sequence[str | Path]


class Failure(Exception):
    """A figure could not be measured."""


def run(command: Command, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        said = (done.stderr or done.stdout).strip()[-2000:]
        raise Failure(f"{shlex.join(map(str, command))} ended with status {done.returncode}:\n{said}")
    return done


def script(name: str) -> Command:
    """The command that runs one of this folder's files."""
    return [sys.executable, Path(__file__).with_name(name)]


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def timed(command: Command, folder: Path | None = None) -> Usage:
    """The CPU time and the peak memory of a whole process. Its output is thrown away."""
    seconds, peak = run([*script("usage.py"), *command], folder).stdout.split()
    return Usage(float(seconds), int(peak) / 2**20)


def least_seconds(runs: int, command: Command, folder: Path | None = None) -> float:
    return min(timed(command, folder).seconds for _ in range(runs))


class Cache:
    """Files that programs have made, by the hash of the inputs, the arguments and the programs' versions."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.versions: dict[str, str] = {}
        self.lock = threading.Lock()

    def version(self, program: str) -> str:
        # One thread at a time, since a YoWASP program compiles itself for a minute on its first run.
        with self.lock:
            if program not in self.versions:
                done = run([program, "--version"])
                # nextpnr answers on standard error, after YoWASP's notice of that first run.
                lines = done.stdout.splitlines() or done.stderr.splitlines()[-1:]
                self.versions[program] = lines[0]
            return self.versions[program]

    def make(self, product: str, inputs: Mapping[str, str | bytes], *commands: Sequence[str]) -> Path:
        """The file `product` that the commands leave in a folder which holds the inputs."""
        recipe = [inputs, [(self.version(program), arguments) for program, *arguments in commands]]
        kept = self.folder / f"{hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]}-{product}"
        if not kept.exists():
            with TemporaryDirectory(dir=self.folder) as scratch:
                folder = Path(scratch)
                for name, contents in inputs.items():
                    (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
                for command in commands:
                    run(command, folder)
                (folder / product).replace(kept)
        return kept
