"""What a caller chooses, and the error that it may get."""

from dataclasses import dataclass, fields


class ExportError(Exception):
    """A model cannot be exported. The message says why."""


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """The sizes of the inputs that are made up for a model given by name."""

    batch: int = 1
    sequence: int = 128
    """Tokens of text, also for the decoder of an encoder-decoder model."""
    image: int | None = None
    """Pixels on each side. The default is the model's own, or else 224."""
    samples: int = 16000
    """Samples of sound, for a model that takes the waveform."""
    dynamic: bool = False
    """Leave the number of tokens or samples open until the model runs."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name != "dynamic" and value is not None and value < 1:
                raise ExportError(f"{field.name} must be at least 1, not {value}")
        # PyTorch takes a sample of size 1 to mean that the size is always 1.
        if self.dynamic and min(self.sequence, self.samples) < 2:
            raise ExportError("a dynamic length needs a sample of at least 2")
