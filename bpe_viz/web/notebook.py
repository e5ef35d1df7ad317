"""What a notebook's cell shows: a run's player, or one text as coloured tokens."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.history import History
from bpe_viz.story.shades import shade_of
from bpe_viz.story.timeline import timeline_of
from bpe_viz.web.markup import theme_colours
from bpe_viz.web.pages import timeline_page

_HEIGHT = 775
_ROUNDS = 200  # the notebook's file holds every output


def player_frame(history: History) -> str:
    """Put the player in an iframe, which keeps its keys and styles apart from the notebook's."""
    timeline = timeline_of(history, has_order=len(history.words.order) > 0)
    title = f"{algorithm_of(history.settings).title} training"
    rounds = range(1, _ROUNDS + 1) if history.steps else None
    page = timeline_page(title, timeline, rounds, None, Progress())
    # In a <div>, since IPython warns of an output that begins with a frame.
    return (
        f'<div><iframe title="{html.escape(title)}" sandbox="allow-scripts" '
        f'style="width:100%;height:{_HEIGHT}px;border:0;border-radius:10px" '
        f'srcdoc="{html.escape(page.html())}"></iframe></div>'
    )


_MOST_SHOWN = 5000
_STRIP = (
    "display:flex;flex-wrap:wrap;gap:4px 5px;direction:ltr;"
    "font:15px/1.4 'JetBrains Mono',ui-monospace,Menlo,Consolas,monospace;"
    "font-variant-ligatures:none"
)
_CHIP = "display:block;padding:2px 5px;border-radius:5px;white-space:pre;unicode-bidi:plaintext"
_NOTE = "font-size:11px;opacity:.75"


@dataclass(frozen=True, repr=False)
class ShownTokens:
    tokenizer: BaseTokenizer
    ids: Sequence[int]

    def __repr__(self) -> str:
        return "|".join(visible(self.tokenizer.token(id)) for id in self.ids)

    def _repr_html_(self) -> str:
        colours, note = theme_colours("light"), plural(len(self.ids), "token")
        if len(self.ids) > _MOST_SHOWN:
            note += f", of which the first {_MOST_SHOWN:,} are shown"
        chips = "".join(self._chip(id, colours) for id in self.ids[:_MOST_SHOWN])
        # The classes keep MathJax from reading the text between two $ tokens as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="{_STRIP}">{chips}'
            f'<span style="{_NOTE};flex-basis:100%">{note}</span></div>'
        )

    def _chip(self, id: int, colours: dict[str, str]) -> str:
        data, shade = self.tokenizer.token(id), shade_of(self.tokenizer, id)
        plain = "wash" if self.tokenizer.kind_of(id) is TokenKind.SPECIAL else "base"
        colour = colours[plain if shade is None else f"tokens-{shade}"]
        line_break = '<span style="flex-basis:100%"></span>' if data.endswith(b"\n") else ""
        return (
            f'<span data-id="{id}" style="text-align:center">'
            f'<span style="{_CHIP};background:{colour};color:{colours["ink"]}">'
            f'{html.escape(visible(data))}</span><span style="{_NOTE}">{id}</span></span>'
            f"{line_break}"
        )
