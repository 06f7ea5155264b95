"""Lets spvgen and a peer take turns on each model, and prints and saves the rows."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..harness import tools
from ..harness.tools import Device, Failure
from ..models import measure
from ..models.measure import Row
from . import sides
from .decoder import ENTRIES, FORMATS
from .install import Work
from .sides import Side

Rivals = tuple[Side, Side | None]


@dataclass(frozen=True)
class Races:
    spvgen: Path
    beside: Path | None  # another build of spvgen
    device: Device
    work: Work

    def model(self, name: str) -> Rivals:
        folder = self.work.exported(name)
        ours = sides.Spvgen(self.spvgen, self.device, sides.exported(folder))
        if self.device.kind == tools.EXECUTOR:
            return ours, sides.Library(self.work, folder, "ONNX Runtime")
        return ours, sides.Ncnn(self.work, self.device, folder)

    def matmul(self) -> Rivals:
        folder = self.work.matmul()
        ours = sides.Spvgen(self.spvgen, self.device, sides.exported(folder))
        return ours, sides.Library(self.work, folder, "OpenBLAS")

    def against_lavapipe(self) -> Rivals:
        program = sides.decoder_step(self.work.smollm(), "q8_0", "token")
        return sides.Spvgen(self.spvgen, self.device, program), sides.Spvgen(self.spvgen, self.driver(), program)

    def driver(self) -> Device:
        """Returns the Vulkan device that spvgen is compared with itself on."""
        return tools.find_device("lavapipe") if self.device.kind == tools.EXECUTOR else self.device

    def decoder(self, entry: str, format: str) -> Rivals:
        folder = self.work.smollm()
        ours = sides.Spvgen(self.spvgen, self.device, sides.decoder_step(folder, format, entry))
        return ours, sides.Llama(self.work, self.device, folder / f"{format}.gguf", entry)

    def builds(self, side: type[sides.Spvgen]) -> Rivals:
        program = sides.exported(self.work.exported("resnet18"))
        ours = side(self.spvgen, self.device, program)
        return ours, side(self.beside, self.driver(), program) if self.beside else None

    def select(self, text: str) -> dict[str, Callable[[], Rivals]]:
        """Returns the race named text, or else those whose name contains it. Nothing is installed yet."""
        races: dict[str, Callable[[], Rivals]] = {name: partial(self.model, name) for name in ("resnet18", "minilm")}
        races |= {f"{entry}-{format}": partial(self.decoder, entry, format) for entry in ENTRIES for format in FORMATS}
        if self.device.kind == tools.EXECUTOR:
            races |= {"matmul": self.matmul, "token-q8_0-lavapipe": self.against_lavapipe}
        races["resnet18-first-result"] = partial(self.builds, sides.FirstResult)
        if self.beside:
            races["resnet18-later-calls"] = partial(self.builds, sides.Spvgen)
        chosen = [text] if text in races else [name for name in races if text in name]
        if not chosen:
            raise Failure(f"no race matches {text!r}; there are: {', '.join(races)}")
        return {name: races[name] for name in chosen}

    def run(self, text: str, rounds: int, results: Path, label: str) -> None:
        """Saves each row at once, in place of that of the same driver and race."""
        chosen = {name: prepare() for name, prepare in self.select(text).items()}
        saved = measure.read_row(results) if results.exists() else {}
        columns = "race", "spvgen ms", "peer", "peer ms", "peer/spvgen", "its range"
        tools.print_header(f"Beside peers on {self.device.name}", *columns)
        for name, (ours, theirs) in chosen.items():
            try:
                row = take_turns(ours, theirs, rounds)
            except Failure as problem:
                raise Failure(f"{name}: {problem}") from problem
            tools.print_row(name, *cells(row))
            saved.setdefault(label, {})[name] = row
            measure.write_row(results, saved)


def take_turns(ours: Side, theirs: Side | None, rounds: int) -> Row:
    """The order reverses each round. A peer that fails drops out and gets no ratio; if spvgen fails, so does this."""
    own: list[float] = []
    other: list[float] = []
    row: Row = {"rounds": rounds} | ({"peer": theirs.name} if theirs else {})

    def peer(step: Callable[[Side], object]) -> None:
        if theirs and "failure" not in row:
            try:
                step(theirs)
            except Failure as problem:
                row["failure"] = measure.summary(str(problem))

    ours.check()
    peer(lambda side: side.check())
    turns: list[Callable[[], None]] = [
        lambda: own.append(ours.time()),
        lambda: peer(lambda side: other.append(side.time())),
    ]
    for _ in range(rounds):
        for turn in turns:
            turn()
        turns.reverse()
    row["spvgen_ms"] = statistics.median(own)
    if len(other) == rounds:
        ratios = [b / a for a, b in zip(own, other, strict=True)]
        row |= {"peer_ms": statistics.median(other), "ratio": statistics.median(ratios), "ratios": ratios}
    return row


def cells(row: Row) -> list[str]:
    start = [f"{row['spvgen_ms']:.1f}", row.get("peer", "-")]
    if "ratio" not in row:
        return [*start, row.get("failure", "-"), "-", "-"]
    spread = f"{min(row['ratios']):.2f} to {max(row['ratios']):.2f}"
    return [*start, f"{row['peer_ms']:.1f}", f"{row['ratio']:.2f}", spread]
