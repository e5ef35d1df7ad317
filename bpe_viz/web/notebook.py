"""A run's player inside a notebook's cell."""

import html

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.history import History
from bpe_viz.story.timeline import timeline_of
from bpe_viz.web.pages import timeline_page

_HEIGHT = 775
_ROUNDS = 200  # the notebook's file holds every output


def player_frame(history: History) -> str:
    """A frame of its own keeps its keys, styles and ids apart from the notebook and other cells."""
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
