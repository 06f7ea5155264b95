"""Makes up the inputs of a Hugging Face model from its configuration."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .options import ExportError, Sizes


@dataclass(frozen=True)
class Input:
    name: str
    value: NDArray[Any]
    sequence: bool = False
    """Whether dimension 1 is a length that may be dynamic."""


def sample_inputs(config: Any, main: str, accepted: Collection[str], sizes: Sizes) -> list[Input]:
    """Returns seeded inputs for a model whose main input is called main, and whose forward takes those accepted."""
    rng = np.random.default_rng(0)

    def noise(*shape: int) -> NDArray[Any]:
        return rng.standard_normal((sizes.batch, *shape), dtype=np.float32)

    def tokens(name: str, owner: Any) -> Input:
        limit = longest_text(owner)
        if limit is not None and sizes.sequence > limit:
            raise ExportError(f"the model takes at most {limit} tokens, not {sizes.sequence}")
        ids = rng.integers(0, owner.vocab_size, (sizes.batch, sizes.sequence), dtype=np.int64)
        # Some heads look for the one token that ends a text.
        end = getattr(owner, "eos_token_id", None)
        if isinstance(end, int) and end < owner.vocab_size:
            ids[ids == end] = (end + 1) % owner.vocab_size
            ids[:, unpadded(sizes) - 1] = end
        return Input(name, ids, sequence=True)

    if main == "input_ids":
        inputs = [tokens(main, config), *text_masks(config, accepted, sizes)]
    elif main == "pixel_values":
        vision = getattr(config, "encoder", None) or config
        side = sizes.image or getattr(vision, "image_size", None) or 224
        height, width = (side, side) if isinstance(side, int) else side
        inputs = [Input(main, noise(getattr(vision, "num_channels", 3), height, width))]
    elif main == "input_values":
        inputs = [Input(main, noise(sizes.samples), sequence=True)]
    elif main == "input_features" and hasattr(config, "num_mel_bins"):
        # The encoder's convolutions halve the number of frames.
        inputs = [Input(main, noise(config.num_mel_bins, 2 * config.max_source_positions))]
    else:
        raise ExportError(f"cannot make up the input {main}; pass the module and its inputs instead of a name")
    if "decoder_input_ids" in accepted:
        inputs.append(tokens("decoder_input_ids", getattr(config, "decoder", None) or config))
    if sizes.dynamic and not any(each.sequence for each in inputs):
        raise ExportError("the model has no sequence whose length could be dynamic")
    return inputs


def text_masks(config: Any, accepted: Collection[str], sizes: Sizes) -> list[Input]:
    """The last eighth is padding and the second half another segment, so that a check covers both."""
    position = np.tile(np.arange(sizes.sequence), (sizes.batch, 1))
    masks = {}
    if "attention_mask" in accepted:
        masks["attention_mask"] = position < unpadded(sizes)
    if "token_type_ids" in accepted and getattr(config, "type_vocab_size", 0) > 1:
        masks["token_type_ids"] = position > sizes.sequence // 2
    return [Input(name, mask.astype(np.int64), sequence=True) for name, mask in masks.items()]


def unpadded(sizes: Sizes) -> int:
    return sizes.sequence - sizes.sequence // 8


def longest_text(config: Any) -> int | None:
    """Returns how many positions the model has embeddings for."""
    return getattr(config, "max_target_positions", None) or getattr(config, "max_position_embeddings", None)
