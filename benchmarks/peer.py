"""Train with another tool: peer.py TOOL CORPUS TOKENS PATTERN. Each is fed as suits it best."""

import sys

tool, corpus, size, pattern = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]


def blocks():
    """Whole lines, 64 kB at a time, which the Rust trainers spread over all cores."""
    with open(corpus, encoding="utf-8") as stream:
        while lines := stream.readlines(1 << 16):
            yield "".join(lines)


if tool == "rustbpe":
    import rustbpe

    with open(corpus, encoding="utf-8") as whole:
        texts = [whole.read()] if pattern == r"[\s\S]+" else blocks()
    rustbpe.Tokenizer().train_from_iterator(iter(texts), size, buffer_size=64, pattern=pattern)
elif tool == "gigabpe":
    import gigabpe

    gigabpe.train_bpe([corpus], size, pretokenizer="bytelevel")
else:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(blocks(), trainer)
