"""Keeps the comparisons with GLSL, one JSON file for each driver."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

# Other comparisons keep these files in the same folder.
MODELS, PEERS = "models.json", "peers.json"


@dataclass(frozen=True)
class Row:
    name: str
    naive_ms: float
    tuned_ms: float
    spvgen_ms: float
    vs_tuned: float
    vs_naive: float
    rate: float
    unit: str


def read(path: Path) -> tuple[str, dict[str, Row]]:
    saved = json.loads(path.read_text())
    return saved["label"], {row["name"]: Row(**row) for row in saved["workloads"]}


def load(folder: Path) -> dict[str, dict[str, Row]]:
    """Returns the rows by driver and by workload."""
    return dict(read(path) for path in sorted(folder.glob("*.json")) if path.name not in (MODELS, PEERS))


def save(folder: Path, label: str, rows: list[Row]) -> None:
    """Replaces the saved rows of the same driver and workloads, and keeps the others."""
    path = folder / (re.sub(r"\W+", "-", label.lower()) + ".json")
    kept = read(path)[1] if path.exists() else {}
    kept.update((row.name, row) for row in rows)
    folder.mkdir(parents=True, exist_ok=True)
    saved = {"label": label, "workloads": [asdict(row) for row in kept.values()]}
    path.write_text(json.dumps(saved, indent=1) + "\n")
