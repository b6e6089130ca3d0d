"""Usage: to_gguf.py REPOSITORY OUTPUT

Downloads a SmolLM2 model and writes it for llama.cpp, whose own converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

repository, output = sys.argv[1], Path(sys.argv[2])
folder = Path(snapshot_download(repository, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
config = json.loads((folder / "config.json").read_bytes())
tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
layers, heads, shared_heads = config["num_hidden_layers"], config["num_attention_heads"], config["num_key_value_heads"]

output.parent.mkdir(parents=True, exist_ok=True)
writer = gguf.GGUFWriter(output, "llama")
writer.add_name(repository)
writer.add_block_count(layers)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(shared_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
    assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}"
    weights = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), gguf.GGMLQuantizationType.BF16).reshape(tensor["shape"])
    # Position encoding pairs the two halves of a head in the checkpoint, and adjacent rows in llama.cpp.
    if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
