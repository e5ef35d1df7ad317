"""A small tokenizer with any chat template."""

from dataclasses import replace
from functools import cache

from bpe_viz import Settings, Tokenizer, save, train
from bpe_viz.api.tokenizer import snapshot_of
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Template

HELLO = [{"role": "user", "content": "Hello"}]
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


@cache
def _trained():
    settings = Settings(specials=["<s>", "<|im_start|>", "<|im_end|>"])
    return snapshot_of(train("user\nuser\nHello\nHello", settings).tokenizer())


def chat_model(source, **others):
    """Like Llama's, its tokenizer also puts `<s>` before any text."""
    trained = _trained()
    bos = trained.specials[0]
    template = Template((bos.id,), roles={"bos": bos.text}, chat=source, other_chats=others)
    return Snapshot.final(replace(trained.vocabulary, template=template))


def chat_model_file(path, source=CHATML, **others):
    save(Tokenizer(chat_model(source, **others)), path)
    return path
