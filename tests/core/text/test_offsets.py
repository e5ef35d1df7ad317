from bpe_viz.core.text.normalizing import PrefixSpace
from bpe_viz.core.text.offsets import Edit, Offsets


def test_spans_lead_back_through_replaced_added_and_deleted_text():
    ligature = Offsets.of([Edit(0, 2, 0, 1), Edit(3, 3, 2, 3)])  # ﬁx␀y → fixy
    assert [ligature.source((at, at + 1)) for at in range(4)] == [(0, 1), (0, 1), (1, 2), (3, 4)]
    both = ligature.then(PrefixSpace().apply("fixy")[1])
    assert [both.source(span) for span in ((0, 1), (0, 2), (3, 5))] == [(0, 0), (0, 1), (1, 4)]
