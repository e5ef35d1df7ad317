"""The preset reads the same words as subword-nmt: only spaces and line ends part them."""

import io

import pytest
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from bpe_viz import Settings, load, save, train
from tests.support.peers import with_tokenizers

PRESET = Settings.preset("subword-nmt")
INSIDE = "\u2028\u2029\t\xa0\x85\x0c\u3000"
TEXT = "".join(f"a{space}b a{space}b low{space} \r\n{space}low " for space in INSIDE) * 2


@pytest.mark.parametrize("space", INSIDE, ids=ascii)
def test_the_merges_are_subword_nmts(space, tmp_path):
    text = f"a{space}b a{space}b\n"
    learn_bpe(io.StringIO(text), codes := io.StringIO(), 10)
    save(train(text, PRESET).tokenizer(), tmp_path / "a.codes")
    assert (tmp_path / "a.codes").read_bytes().decode() == codes.getvalue()


def test_other_presets_still_split_there():
    assert not train("a\u2028b a\u2028b", Settings.preset("characters")).rounds


def test_exports_give_our_ids_and_pieces(tmp_path):
    ours = train(TEXT, PRESET).tokenizer()
    encoding = ours.encode_with_spans(TEXT)
    for name in ("a.json", "tokenizer.json", "a.codes"):
        save(ours, tmp_path / name)
        assert load(tmp_path / name).encode_with_spans(TEXT).spans == encoding.spans
    assert load(tmp_path / "a.json").encode(TEXT) == ours.encode(TEXT)
    code = (
        "import tokenizers\nresult = tokenizers.Tokenizer.from_file(given[0]).encode(given[1]).ids"
    )
    assert with_tokenizers("0.23", code, [str(tmp_path / "tokenizer.json"), TEXT]) == ours.encode(
        TEXT
    )
    peer = BPE(io.StringIO((tmp_path / "a.codes").read_bytes().decode()))
    pieces = [piece for line in TEXT.split("\n") for piece in peer.segment(line).split(" ")]
    assert [piece.removesuffix("@@") for piece in pieces] == [TEXT[a:b] for a, b in encoding.spans]
