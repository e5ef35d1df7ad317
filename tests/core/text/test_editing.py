import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpe_viz import Settings, train
from bpe_viz.api.tokenizer import snapshot_of
from tests.support.data import MULTILINGUAL

TEXTS = st.lists(
    st.sampled_from([" ", " ", "  ", "\n", "the", "'s", "1", ".", "é", "Ω", "<s>", "<", "s>"])
).map("".join)


@pytest.mark.parametrize(
    "settings",
    [
        *(
            Settings(split=split, merges=60, specials=["<s>"])
            for split in ("gpt2", "gpt4", "gpt4o", "none")
        ),
        Settings(merges=60, specials=["the the"]),
        *(Settings.preset(name, merges=60) for name in ("characters", "sennrich")),
    ],
)
def test_encoding_an_edit_equals_encoding_the_whole_text(settings):
    snapshot = snapshot_of(train(MULTILINGUAL[:1500], settings).tokenizer())

    @given(TEXTS, TEXTS, TEXTS, TEXTS, st.booleans())
    def check(head, removed, typed, tail, special):
        old, new = head + removed + tail, head + typed + tail
        edited = snapshot.encode_edit(old, snapshot.encode(old, special), new, special)
        assert edited == snapshot.encode(new, special)

    check()
