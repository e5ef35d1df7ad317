"""Train as a preset's library does, on all cores: algorithms_peer.py PRESET CORPUS TOKENS OUT"""

import os
import sys

preset, corpus, size, output = sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4]
SENTENCEPIECE = {
    "llama2": {
        "model_type": "bpe",
        "normalization_rule_name": "identity",
        "byte_fallback": True,
        "split_digits": True,
        "allow_whitespace_only_pieces": True,
        "remove_extra_whitespaces": False,
        "character_coverage": 0.99995,
    },
    "unigram": {"model_type": "unigram"},
}

if preset in SENTENCEPIECE:
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        input=corpus,
        model_prefix=output,
        vocab_size=size,
        num_threads=len(os.sched_getaffinity(0)),
        minloglevel=2,
        **SENTENCEPIECE[preset],
    )
else:
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    if preset == "bert":
        tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size, special_tokens=specials, show_progress=False
    )
    with open(corpus, encoding="utf-8") as stream:  # in blocks, which it takes faster than lines
        tokenizer.train_from_iterator(iter(lambda: "".join(stream.readlines(1 << 16)), ""), trainer)
    tokenizer.save(output)
