"""GGUF, the model files of llama.cpp. Only the tokenizer in their header is read."""
