"""The sample corpora, and one paragraph in many languages, from resources/."""

import tomllib
from functools import cache

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.corpus.document import Document, LanguageTexts
from bpe_viz.corpus.parallel import parallel_document
from bpe_viz.files.paths import resource
from bpe_viz.project.project_file import Project
from bpe_viz.story.sample_line import SAMPLE_SENTENCE

SAMPLES = {
    "harbour": "Harbour (short)",
    "prose": "Prose",
    "python-code": "Python code",
    "languages": "Several languages (model-translated)",
    "three-languages": "Three languages (model-written)",
    "parity": "The same, with parallel texts",
    "dna": "DNA (made up)",
}


@cache
def languages() -> dict[str, str]:
    return tomllib.loads(resource("languages.toml").read_text("utf-8"))


def translation(language: str) -> HeldOut:
    return HeldOut.of(language, languages()[language])


@cache
def translations() -> tuple[HeldOut, ...]:
    """Return the same paragraph in every language."""
    return tuple(map(translation, languages()))


def sample(name: str) -> Document:
    if name == "languages":
        return Document("languages.txt", "\n\n".join(languages().values()) + "\n")
    if name in ("three-languages", "parity"):
        more = tomllib.loads(resource("samples", "two-more-languages.toml").read_text("utf-8"))
        texts = {"English": sample("prose").raw.strip(), **more}
        parts = [LanguageTexts(each, text, languages()[each]) for each, text in texts.items()]
        document = parallel_document(f"{name}.txt", parts)
        return document if name == "parity" else Document(document.name, document.held)
    return Document(f"{name}.txt", resource("samples", f"{name}.txt").read_text("utf-8"))


def opening_project() -> Project:
    return Project(document=sample("harbour"), try_it=SAMPLE_SENTENCE)
