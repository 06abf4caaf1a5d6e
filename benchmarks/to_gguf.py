# /// script
# dependencies = ["gguf", "huggingface_hub", "ml_dtypes", "numpy", "safetensors"]
# ///
"""Download a SmolLM2 model and write it in llama.cpp's format: `uv run to_gguf.py REPOSITORY OUT.gguf`.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file


def interleaved(weights, heads):
    """llama.cpp rotates neighbouring pairs of a head, and Hugging Face its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def main(repository, out):
    folder = Path(snapshot_download(repository, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in vocabulary]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(folder / "model.safetensors").items():
        weights = stored.astype(numpy.float32)
        if count := heads.get(name.split(".")[-2]):
            weights = interleaved(weights, count)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
