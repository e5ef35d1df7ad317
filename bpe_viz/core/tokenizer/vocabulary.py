"""The four stages of a tokenizer, for all of its steps at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bpe_viz.core.text.decoders import Decoder
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.specials import Special
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.models.model import Model
from bpe_viz.core.tokenizer.pairs import Merge
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.template import Template


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary:
    # One of these may be a token of the model too, which can then make it from ordinary text.
    specials: tuple[Special, ...] = ()
    normalizer: Normalizers = field(default_factory=Normalizers)
    splitter: Splitter
    model: Model
    template: Template = field(default_factory=Template)
    decoder: Decoder | None = None  # without one, decoding undoes what the stages did
    # Ours number their specials right after the last merge, at every step.
    specials_follow: bool = False
    settings: Settings | None = None  # that trained it
    # Pruning changes every score and id, so each step before the last has a model of its own.
    earlier_models: tuple[Model, ...] = ()
    first_new: int | None = None  # if it continues another tokenizer: the lowest id that it added

    @property
    def steps(self) -> int:
        return len(self.earlier_models) or len(self.model.merges)

    @property
    def tokens(self) -> Mapping[int, bytes]:
        return self.model.tokens

    @property
    def merges(self) -> Sequence[Merge]:
        return self.model.merges
