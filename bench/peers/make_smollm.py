"""Makes SmolLM2-135M as GGUF for llama.cpp, and as MLIR with the same weights for spvgen.

usage: make_smollm.py FOLDER LLAMA_QUANTIZE

Each format gets FORMAT.gguf and FORMAT.mlir. FORMAT.ENTRY.npz has the arguments of a function, and FORMAT.ENTRY.npy
the logits that transformers computes from the dequantized weights.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers

from ..harness import tools
from ..harness.workloads import Array
from . import decoder
from .decoder import BLOCK, ENTRIES, FORMATS, Matrix

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "The river rises in the hills north of the town, and runs for sixty miles through farms and woods "
    "before it reaches the sea. In spring it floods the low fields, and the farmers move their sheep."
)


def parameters(model: Any) -> dict[str, Any]:
    """Returns the model's parameters under their names in GGUF."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    return {names.get_name(key.removesuffix(".weight")): value for key, value in model.named_parameters()}


def write_gguf(path: Path, config: Any, weights: dict[str, Array]) -> None:
    tokenizer = json.loads(Path(transformers.utils.cached_file(NAME, "tokenizer.json")).read_text())
    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    size = config.hidden_size // config.num_attention_heads
    out = gguf.GGUFWriter(path, "llama")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    out.add_block_count(config.num_hidden_layers)
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    out.add_rope_dimension_count(size)
    out.add_rope_freq_base(config.rope_parameters["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    out.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config.bos_token_id)
    out.add_eos_token_id(config.eos_token_id)
    out.add_add_bos_token(False)
    for name, array in weights.items():
        if name.endswith(("attn_q", "attn_k")):
            # llama.cpp rotates neighbours, where transformers rotates the halves of a head.
            array = array.reshape(-1, 2, size // 2, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        out.add_tensor(f"{name}.weight", array.astype(np.float16) if array.ndim == 2 else array)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def encode(array: Array, format: str) -> tuple[Matrix, Array]:
    """Returns the matrix in a format, and the f32 values that it then stands for."""
    if format == "f16":
        values = array.astype(np.float16)
        return Matrix(format, values), values.astype(np.float32)
    kind = gguf.GGMLQuantizationType[format.upper()]
    packed = gguf.quants.quantize(array, kind)
    blocks = packed.reshape(len(array), array.shape[1] // BLOCK, -1)
    scales = blocks[..., :2].copy().view(np.float16)[..., 0]
    return Matrix(format, blocks[..., 2:].copy().view(np.int8), scales), gguf.quants.dequantize(packed, kind)


def write_case(stem: Path, model: Any, ids: Any, past: int, new: int) -> None:
    ids = ids[:, : past + new]
    output = model(ids, use_cache=True, logits_to_keep=1)
    x = model.model.embed_tokens(ids[:, past:])
    positions = torch.arange(past + new)
    cos, sin = (each[0].chunk(2, 1)[0] for each in model.model.rotary_emb(x, positions[None, past:]))
    arguments = [x[0], cos, torch.stack([-sin, sin], 1), (positions > positions[past:, None]) * -1e30]
    if past:
        halves = [half for layer in output.past_key_values.layers for half in (layer.keys, layer.values)]
        arguments.append(torch.cat([half[0, :, :past].transpose(0, 1) for half in halves]))
    np.savez(f"{stem}.npz", *(each.contiguous().numpy() for each in arguments))
    np.save(f"{stem}.npy", output.logits[0].numpy())


def write_all(folder: Path, quantize: str) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32).eval()
    ids = transformers.AutoTokenizer.from_pretrained(NAME)(TEXT, return_tensors="pt").input_ids
    config, live = model.config, parameters(model)
    original = {name: each.detach().numpy().copy() for name, each in live.items()}
    gains = {name: array for name, array in original.items() if array.ndim == 1}
    sizes = config.num_hidden_layers, config.num_attention_heads, config.num_key_value_heads
    write_gguf(folder / "f16.gguf", config, original)
    for format in FORMATS:
        if format != "f16":
            # Without --pure, Q4_0 would keep the output layer in 8 bits.
            tools.call([quantize, "--pure", folder / "f16.gguf", folder / f"{format}.gguf", format])
        matrices = {}
        for name in original.keys() - gains.keys():
            matrices[name], values = encode(original[name], format)
            live[name].copy_(torch.from_numpy(values))
        for entry, (past, new) in ENTRIES.items():
            write_case(folder / f"{format}.{entry}", model, ids, past, new)
        decoder.write(folder / f"{format}.mlir", decoder.Model(*sizes, config.rms_norm_eps, gains, matrices))


def main(folder: str, quantize: str) -> None:
    torch.set_grad_enabled(False)
    partial = Path(f"{folder}.partial")
    partial.mkdir(parents=True, exist_ok=True)
    write_all(partial, quantize)
    partial.rename(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
