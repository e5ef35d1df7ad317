"""The timeline of parity-aware BPE. Each round plays on the text of the language that won it."""

from dataclasses import dataclass, replace

from bpe_viz.core.training.merging.history import Round
from bpe_viz.core.training.merging.parity import ParityHistory
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.race import Race
from bpe_viz.story.merging.timeline import MergeTimeline
from bpe_viz.story.moment import Beat


@dataclass(frozen=True, eq=False)
class LanguageTimeline(MergeTimeline):
    """One language's text. In a round that another language won, it only has its counts."""

    whole: ParityHistory
    language: int

    def facts_of(self, round: int) -> Round | None:
        return super().facts_of(round) if self.whole.turn_at(round - 1) == self.language else None

    def frame(self, round: int) -> MergeFrame:
        frame = super().frame(round)
        if frame.facts is None:
            return frame
        race = Race.of(self.whole, round)
        return replace(frame, race=race, sentences=race.sentences(frame.sentences[Beat.PICK]))


@dataclass(frozen=True, eq=False)
class ParityTimeline(MergeTimeline):
    history: ParityHistory
    languages: tuple[LanguageTimeline, ...]

    title = "Parity-aware BPE"

    @staticmethod
    def of_languages(
        history: ParityHistory, has_order: bool, earlier: "ParityTimeline | None"
    ) -> "ParityTimeline":
        whole, languages = MergeTimeline.of(history, has_order=False), []
        for language, own in enumerate(history.languages):
            plain = MergeTimeline.of(
                own, has_order, earlier.languages[language] if earlier else None
            )
            languages.append(
                LanguageTimeline(
                    own, whole.final, plain.distinct, plain.in_order, history, language
                )
            )
        return ParityTimeline(history, whole.final, whole.distinct, None, tuple(languages))

    def _on_stage(self, round: int) -> LanguageTimeline:
        return self.languages[self.history.turn_at(round - 1)]

    def passage(self, distinct: bool = False, round: int = 1) -> Passage:
        return self._on_stage(round).passage(distinct)

    def showing(self, distinct: bool) -> "ParityTimeline":
        shown = (replace(each, in_order=None) if distinct else each for each in self.languages)
        return replace(self, languages=tuple(shown))

    def frame(self, round: int) -> MergeFrame:
        return self._on_stage(round).frame(round)
