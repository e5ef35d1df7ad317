"""A tokenizer with only some of another's tokens, numbered from 0 in their old order.

For example, keeping the ids 0 1 4 7 gives the ids 0 1 2 3, and `old_ids` is (0, 1, 4, 7). So row
`new` of the smaller embedding is row `old_ids[new]` of the old one.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Template


def _renumbered(value: Any, new: Callable[[int], int], key: str = "") -> Any:
    """Copy a post-processor or a config, which are plain JSON, with each id in it replaced."""
    match value:
        case dict():
            return {name: _renumbered(inner, new, name) for name, inner in value.items()}
        case [str(text), int(id)] if key in ("cls", "sep"):
            return [text, new(id)]
        case list():
            return [_renumbered(inner, new, key) for inner in value]
        case int() if key == "ids" or key.endswith("_token_id"):
            return new(value)
    return value


def _with_ids(template: Template, new: Callable[[int], int]) -> Template:
    return replace(
        template,
        before=tuple(map(new, template.before)),
        after=tuple(map(new, template.after)),
        post_processor=_renumbered(template.post_processor, new),
        config=_renumbered(template.config, new),
    )


def ids_in(template: Template) -> set[int]:
    """Find every id that a template names, also those that it uses only for a pair of texts."""
    found: set[int] = set()

    def noted(id: int) -> int:
        found.add(id)
        return id

    _with_ids(template, noted)
    return found


def subset(finished: Snapshot, kept: Collection[int]) -> Snapshot:
    """Keep these ids, which must include the special tokens and whatever the template names."""
    vocabulary, model = finished.vocabulary, finished.model
    new = {old: id for id, old in enumerate(sorted(kept))}
    # WordPiece's merges only tell how it was trained, and that story no longer holds.
    merges = enumerate(model.merges if model.merges_apply else ())
    ranks = [rank for rank, (a, b, made) in merges if made in new and a in new and b in new]
    smaller = replace(
        model,
        tokens={id: model.tokens[old] for old, id in new.items() if old in model.tokens},
        merges=[(new[a], new[b], new[made]) for a, b, made in map(model.merges.__getitem__, ranks)],
        counts=[model.counts[rank] for rank in ranks] if model.counts and ranks else None,
        word_ends=frozenset(new[old] for old in model.word_ends if old in new),
        fallback=tuple(new[old] for old in model.fallback),
        shared_scores={new[old]: s for old, s in model.shared_scores.items() if old in new},
        scores={id: model.scores[old] for old, id in new.items() if old in model.scores},
    )
    return Snapshot.final(
        replace(
            vocabulary,
            model=smaller,
            specials=tuple(replace(special, id=new[special.id]) for special in finished.specials),
            template=_with_ids(finished.template, lambda old: new.get(old, old)),
            specials_follow=False,
            settings=None,
            earlier_models=(),
            first_new=None,
            old_ids=tuple(new),
        )
    )
