"""Writes tiny.gguf, a Llama with random weights and a vocabulary of SentencePiece's kind, with the package gguf.

The tests' answers come from llama.cpp:

    llama-tokenize -m tiny.gguf --ids -p TEXT
    llama-completion -m tiny.gguf -ctk f32 -ctv f32 -fa off --temp 0 -no-cnv -n 24 -p TEXT
"""

import string
from pathlib import Path

import gguf
import numpy as np

LAYERS, WIDTH, HEADS, GROUPS, HIDDEN = 2, 32, 4, 2, 48
MERGED = ["▁t", "he", "▁the", "at", "▁c", "▁cat", "th", "▁s", "▁sat", "on", "▁on", "aa", "aaa", "▁▁"]


def main() -> None:
    random = np.random.default_rng(3)
    out = gguf.GGUFWriter(Path(__file__).with_name("tiny.gguf"), "llama")
    out.add_block_count(LAYERS)
    out.add_context_length(512)
    out.add_embedding_length(WIDTH)
    out.add_feed_forward_length(HIDDEN)
    out.add_head_count(HEADS)
    out.add_head_count_kv(GROUPS)
    out.add_layer_norm_rms_eps(1e-5)
    out.add_rope_freq_base(500.0)
    words = [*MERGED, "▁", *string.ascii_lowercase]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{b:02X}>" for b in range(256)), *words]
    out.add_tokenizer_model("llama")
    out.add_token_list(tokens)
    out.add_token_scores([-float(i) for i in range(len(tokens))])
    out.add_token_types([2, 3, 3] + [6] * 256 + [1] * len(words))

    def matrix(name: str, rows: int, columns: int) -> None:
        values = random.normal(0, 1.5 / columns**0.5, (rows, columns)).astype(np.float32)
        if name == "output":
            values[: -len(words)] = 0  # so that it writes words
        out.add_tensor(f"{name}.weight", values)

    def gain(name: str) -> None:
        out.add_tensor(f"{name}.weight", random.uniform(0.5, 1.5, WIDTH).astype(np.float32))

    out.add_tensor("rope_freqs.weight", np.array([1, 1, 3, 8], np.float32))
    matrix("token_embd", len(tokens), WIDTH)
    matrix("output", len(tokens), WIDTH)
    gain("output_norm")
    shared = WIDTH // HEADS * GROUPS
    for i in range(LAYERS):
        gain(f"blk.{i}.attn_norm")
        gain(f"blk.{i}.ffn_norm")
        for name, rows in {"attn_q": WIDTH, "attn_k": shared, "attn_v": shared, "attn_output": WIDTH}.items():
            matrix(f"blk.{i}.{name}", rows, WIDTH)
        matrix(f"blk.{i}.ffn_gate", HIDDEN, WIDTH)
        matrix(f"blk.{i}.ffn_up", HIDDEN, WIDTH)
        matrix(f"blk.{i}.ffn_down", WIDTH, HIDDEN)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main()
