"""What release 0.1.0 promised. Things may be added; nothing here may go or change."""

import dataclasses
import hashlib
import inspect
import json
from argparse import ArgumentParser
from functools import cached_property
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pytest

import bpe_viz
from bpe_viz import BpeVizError, Settings

NAMES = [
    "BpeVizError",
    "Encoding",
    "PruneRound",
    "Round",
    "Run",
    "Settings",
    "Tokenizer",
    "__version__",
    "load",
    "save",
    "train",
]


def released_train(
    corpus, settings=None, *, counts=False, encoding=None, keep_line_ends=False, field=None
): ...


# These functions are there for their parameters alone.
SIGNATURES = {
    "train": released_train,
    "load": lambda source, *, split=None, pattern=None, specials=(): ...,
    "save": lambda tokenizer, path, format=None: ...,
    "Run.top_pairs": lambda self, step, n=10: ...,
    "Run.pair_count": lambda self, pair, step: ...,
    "Run.corpus_length": lambda self, step: ...,
    "Run.tokenizer": lambda self, step=None: ...,
    "Tokenizer.at_step": lambda self, step: ...,
    "Tokenizer.token": lambda self, id: ...,
    "Tokenizer.encode": lambda self, text, *, special=True, longest_match=False: ...,
    "Tokenizer.encode_with_spans": lambda self, text, *, special=True, longest_match=False: ...,
    "Tokenizer.decode": lambda self, ids: ...,
    "Tokenizer.decode_bytes": lambda self, ids: ...,
    "Settings.preset": lambda name, **changes: ...,
    "Encoding": lambda ids, spans: ...,
    "Round": lambda *, number, pair, left, right, id, count, replaced, tied, tokens, forced: ...,
}
PROPERTIES = [
    "Run.settings",
    "Run.rounds",
    "Run.stop_reason",
    "Tokenizer.step",
    "Tokenizer.vocab_size",
    "Tokenizer.merges",
    "Tokenizer.specials",
]
DEFAULTS = {
    "alphabet": "bytes",
    "split": "gpt2",
    "pattern": None,
    "end_of_word": None,
    "attach_marker": False,
    "tie": "first",
    "byte_order": "value",
    "merges": None,
    "vocab_size": None,
    "min_count": 2,
    "specials": (),
}
WORDS = {"alphabet": "chars", "split": "whitespace", "min_count": 1}
PRESETS = {
    "default": {},
    "minbpe-basic": {"split": "none", "min_count": 1},
    "minbpe-regex": {"split": "gpt4", "min_count": 1},
    "cs336": {"tie": "largest", "min_count": 1},
    "huggingface": {"byte_order": "gpt2", "tie": "lowest-id", "min_count": 1},
    "rustbpe": {"split": "gpt4", "tie": "lowest-id", "min_count": 1},
    "characters": WORDS,
    "textbook": WORDS | {"end_of_word": "_"},
    "sennrich": WORDS | {"end_of_word": "</w>"},
    "subword-nmt": WORDS
    | {"split": "spaces"}  # released with whitespace, which is not how that tool splits
    | {"end_of_word": "</w>", "attach_marker": True, "tie": "largest", "min_count": 2},
}
FORMATS = ("json", "huggingface", "gpt2", "tiktoken", "minbpe", "subword-nmt", "csv")


def breaks(released, current):
    """The parameters that make a call of the released function fail, or mean something else."""
    old, new = (inspect.signature(function).parameters for function in (released, current))
    broken = []
    for index, (name, was) in enumerate(old.items()):
        now = new.get(name)
        kinds = {was.kind}
        if was.kind is was.KEYWORD_ONLY:
            kinds.add(was.POSITIONAL_OR_KEYWORD)
        if (
            now is None
            or now.kind not in kinds
            or (was.default is not was.empty and repr(now.default) != repr(was.default))
            or (was.kind is was.POSITIONAL_OR_KEYWORD and list(new).index(name) != index)
        ):
            broken.append(name)
    for name, now in new.items():
        is_variadic = now.kind in (now.VAR_POSITIONAL, now.VAR_KEYWORD)
        if name not in old and now.default is now.empty and not is_variadic:
            broken.append(name)
    return broken


@pytest.mark.parametrize(
    ("current", "broken"),
    [
        (lambda a, b=1, *, c=2: ..., []),
        (lambda a, b=1, more=0, *, also=0, c=2: ..., []),
        (lambda a, *, c=2: ..., ["b"]),
        (lambda renamed, b=1, *, c=2: ..., ["a", "renamed"]),
        (lambda a, more=0, b=1, *, c=2: ..., ["b"]),
        (lambda a, *, b=1, c=2: ..., ["b"]),
        (lambda a, b=1, *, c=3: ..., ["c"]),
        (lambda a, b=1, *, c=2, needed: ..., ["needed"]),
    ],
)
def test_additions_pass_and_other_changes_count_as_breaks(current, broken):
    assert breaks(lambda a, b=1, *, c=2: ..., current) == broken


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_exported(name):
    assert name in bpe_viz.__all__
    assert hasattr(bpe_viz, name)


@pytest.mark.parametrize("name", SIGNATURES)
def test_released_calls_keep_working(name):
    assert breaks(SIGNATURES[name], attrgetter(name)(bpe_viz)) == []


@pytest.mark.parametrize("name", PROPERTIES)
def test_properties_stay_properties(name):
    assert isinstance(attrgetter(name)(bpe_viz), property | cached_property)


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("Settings", DEFAULTS),
        ("Round", inspect.signature(SIGNATURES["Round"]).parameters),
        ("Encoding", ["ids", "spans"]),
    ],
)
def test_records_keep_their_fields_and_stay_frozen(name, released):
    record = getattr(bpe_viz, name)
    assert {field.name for field in dataclasses.fields(record)} >= set(released)
    assert record.__dataclass_params__.frozen


def test_settings_keep_their_defaults():
    assert dataclasses.asdict(Settings()).items() >= DEFAULTS.items()
    assert Settings(**DEFAULTS) == Settings()


@pytest.mark.parametrize("name", PRESETS)
def test_presets_keep_their_values(name):
    assert dataclasses.asdict(Settings.preset(name)).items() >= (DEFAULTS | PRESETS[name]).items()


def test_errors_are_value_errors():
    assert issubclass(BpeVizError, ValueError)


class Argument(NamedTuple):
    nargs: int | str | None = None
    choices: tuple[str, ...] | None = None
    default: object = None
    required: bool = False


VALUE = Argument()
SWITCH = Argument(nargs=0, default=False)
REQUIRED = Argument(required=True)
ONE_OR_MORE = Argument(nargs="+", required=True)
ANY_NUMBER = Argument(nargs="*")
SPLITTING = {
    "--split": Argument(choices=("gpt2", "gpt4", "gpt4o", "whitespace", "none")),
    "--pattern": VALUE,
    "--special": VALUE,
}
TRAINING = SPLITTING | {
    "--preset": Argument(choices=tuple(PRESETS)),
    "--alphabet": Argument(choices=("bytes", "chars")),
    "--end-of-word": VALUE,
    "--attach-marker": Argument(nargs=0),
    "--tie": Argument(choices=("first", "smallest", "largest", "lowest-id")),
    "--byte-order": Argument(choices=("value", "gpt2")),
    "--merges": VALUE,
    "--vocab-size": VALUE,
    "--min-count": VALUE,
    "--counts": SWITCH,
    "--encoding": VALUE,
    "--keep-line-ends": SWITCH,
    "--field": VALUE,
    "--algorithm": Argument(choices=("bpe", "wordpiece", "unigram")),
    "--score": Argument(choices=("ratio", "count")),
    "--normalize": Argument(
        choices=("nfc", "nfkc", "lowercase", "nmt-nfkc", "bert", "bert-uncased")
    ),
    "--split-digits": Argument(nargs=0),
    "--max-token-length": VALUE,
    "--byte-fallback": Argument(nargs=0),
    "--coverage": VALUE,
}
LOADING = SPLITTING | {"--step": VALUE}
FORMAT = Argument(choices=FORMATS)
# Each command's positional arguments in order, then its flags.
COMMANDS = {
    "train": (
        [ONE_OR_MORE],
        TRAINING | {"--steps": SWITCH, "-o": VALUE, "--output": VALUE, "--format": FORMAT},
    ),
    "encode": (
        [REQUIRED, Argument(nargs="?")],
        LOADING
        | {
            "--file": VALUE,
            "--encoding": VALUE,
            "--longest-match": SWITCH,
            "--no-special": SWITCH,
            "--json": SWITCH,
        },
    ),
    "decode": ([REQUIRED, ANY_NUMBER], LOADING),
    "convert": ([REQUIRED], LOADING | {"-o": REQUIRED, "--output": REQUIRED, "--format": FORMAT}),
    "compare": (
        [ONE_OR_MORE],
        SPLITTING | {"--file": ONE_OR_MORE, "--encoding": VALUE, "--json": SWITCH},
    ),
    "check": ([ONE_OR_MORE], TRAINING | {"--against": REQUIRED, "--json": SWITCH}),
    "render": (
        [ANY_NUMBER],
        TRAINING
        | {
            "--lesson": VALUE,
            "--rounds": VALUE,
            "--theme": Argument(choices=("light", "dark"), default="light"),
            "-o": REQUIRED,
            "--output": REQUIRED,
        },
    ),
    "window": ([Argument(nargs="?")], {"--lesson": VALUE}),
}


def parser_of(command):
    parser = ArgumentParser(add_help=False)
    import_module(f"bpe_viz.cli.{command}").add_arguments(parser)
    return parser


def is_required(action):
    # Python versions disagree on `required` for a positional that may be left out.
    if not action.option_strings:
        return action.nargs not in ("?", "*")
    return action.required


def described(action, released):
    """The action as an `Argument`, less the choices that were added since."""
    choices = action.choices
    if choices is not None and released.choices is not None:
        choices = tuple(choice for choice in released.choices if choice in choices)
    return Argument(action.nargs, choices, action.default, is_required(action))


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_keep_their_arguments(command):
    positionals, flags = COMMANDS[command]
    released = dict(enumerate(positionals)) | flags
    actions = parser_of(command)._actions
    current = dict(enumerate(action for action in actions if not action.option_strings))
    current |= {flag: action for action in actions for flag in action.option_strings}

    kept = {key: described(current[key], released[key]) for key in released if key in current}
    assert kept == released
    added = [action for action in actions if action not in [current[key] for key in released]]
    assert [action.dest for action in added if is_required(action)] == []


def test_repeated_flags_add_up():
    line = "one.json --special x --special y --file a b --file c"
    values = vars(parser_of("compare").parse_args(line.split())).values()
    assert ["x", "y"] in values
    assert ["a", "b", "c"] in values


TEXT = 'low lower lowest, the newer widest; it\'s 1234 naïve cafés 日本語 🙂\n"low" newest\n' * 3
TRAINED = {
    "bytes": Settings(merges=30),
    "gpt2-order": Settings.preset("huggingface", merges=30),
    "chars": Settings.preset("characters", merges=30),
    "separate-marker": Settings.preset("sennrich", merges=30),
    "attached-marker": Settings.preset("subword-nmt", split="whitespace", merges=30),
    "specials": Settings(split="gpt4", merges=30, specials=["<|end|>", "<|pad|>"]),
    "pattern": Settings(pattern=r"\w+|\W", merges=30),
}
# SHA-256 of what was written, by tokenizer, in each format that could hold it.
DIGESTS = {
    "bytes": {
        "json": "90bf85ec6ada86aabd6044943299910828643d59c801d4a7f2efa3fee2dd43b2",
        "huggingface": "d43d5f8f92b657e1ddb8374c258d63924d6d99db7ea7b2f1199b7fc9ba275ecf",
        "gpt2": "5fc57c48e12b7375d2255952eb82461bbc4ae02e1143d0a013a0df1a1cf3149e",
        "tiktoken": "03f5e178c9bc13f22774d334571ce72f23f14476974ae0329976a17330924e9c",
        "minbpe": "26d16d86173ef58a99575e837dce04ef40efa239c1303353cb653e7016776e94",
        "csv": "0d16790624f51674d6d7e978aecabc1cba98f9a312272b5a271eddc683f5f3fe",
    },
    "gpt2-order": {
        "json": "5e8d7e6ad7dcc7aa924662275fd4dbba3e6b19203a7fb41c10cf537e5300a16a",
        "huggingface": "7b36ec3fa886497066a5d1bed96a9aea22eb55426e9fe8ea52f6849cccff81a4",
        "gpt2": "5753be42a84daa48a9b87fa45c5bcaa1f7a38bfb4c286806f461648ddc710c67",
        "tiktoken": "14318185122d182ed6ab5f4e83dd85e3ea0bb8d1d4bd183e20ba62df5f1bd521",
        "csv": "3adf156410fc5a5817e8f0a3811983bde50d89ec7088b249d794b6a161f44c48",
    },
    "chars": {
        "json": "aa045626f1cdc887ab62d5ad368764e42d7a2e20293bfab5a6222fb2d1015c9d",
        "huggingface": "77e431f93b282fcf9c521ce1bb200407c39ab20e89cc67eefb3a9592839842f7",
        "csv": "a7cf05048e661d1cef23f244446897880e9f71bbf1b8339496cd571821a31042",
    },
    "separate-marker": {
        "json": "ee655aea9d1576c5a4672949ec26a1c43ec07ea3c54e43303b28499d9745c561",
        "huggingface": "81e27110415f76347b08620959df96ef0ca0ad37d2e180b66892bd4ebafd6394",
        "subword-nmt": "ee362c85873281fa9b3fc388db9bed6273985aa791841e6ce23ca8e01da1e07f",
        "csv": "07ca31962d68c466be4a857b11980742804e0c6fb52d7148c55d285360695f52",
    },
    "attached-marker": {
        "json": "958eb7e60326959844f5a82bd799d143e3ee7d617cacaac58bb80ddb12d880ae",
        "huggingface": "5b5cddbfef164414363b7d285fb298777641517d9ab84eda95e7e1662c3cdf0a",
        "subword-nmt": "7b9207492c6e180f8493a559c9d917401f37e7c8cfc08954868dccbfc7cc851c",
        "csv": "bb14a329f7d4fc4308c8800f815c27527fbda6687f537641576db7a55ac1d60c",
    },
    "specials": {
        "json": "8eb11d3b8f3ff8496e0f00944110a5da53033f2ceec702b3f3bf39fa3500d015",
        "huggingface": "86a3e39079c8756d83830ab44822f08c8d8be3ac56da516bf0dce1555f3724e8",
        "gpt2": "883e465f33e073fc8438a864ac66284ac77e0abf25727cca76705571cd066ada",
        "tiktoken": "307e10de9ea387eda20a729bf0cb4aeabf0774e604e8f22d7099501925c00e56",
        "minbpe": "e4a7d5172acd1770fe6bd32361579416fadec7adf03198549596ed3f5442f775",
        "csv": "c6332d83d10aaca13e7686f0a958e76e124ee6713f33d1e04a2cf6e48ce00cc3",
    },
    "pattern": {
        "json": "1b96a7eac33e7776a91dfec08e1b959f3eb5b52c565e9aefc24496fe692d7de0",
        "huggingface": "4e89e28972f26c1930fc040c7bdba957614e47c658f544743b79ad4543b79f39",
        "gpt2": "a0626e5eccccaec8add264a8bd5a34b4f91b9daba55db78a0d93ab66c6335be3",
        "tiktoken": "bf5b1c1c41d607943d11fb11529b8e23755cbbd5538ece4bdfcac2fda7e9a6a9",
        "minbpe": "655e2619240bcde906694ba30684fddd823086445a13d4e25e3bc7d99d626a1b",
        "csv": "166d6c506eb0ad7c88b29a2f2eeb8e6414a8d3af0074ce1208f00783374d3742",
    },
    "earlier-step": {
        "json": "5db5a9e6d7f1dd7477ab0d7c7d2e6ca47790ac7dca4358d7f148ce06cd6b8714",
        "huggingface": "f4b978425d2f9b3d58dfff6347451c1f1f17cf30c12efb9679049183bab4d14c",
        "gpt2": "6ada5a1f47c03af6545aa6f9b579e7f80629813b8b971c9764953798fc6c24b3",
        "tiktoken": "011e827717453b2650375de7acc978daacd53e0d087cbe730fb99d2552b6f645",
        "minbpe": "0d78523597e44e85efc6ceffead88b913a1447c5da4abe68200b566ace54b500",
        "csv": "508afcbf23a06de02449503fb253fac2649dbd9804ba79d4649c9d6d8e1d1c8e",
    },
}


def saved_digest(name, format, folder):
    if name == "earlier-step":
        tokenizer = bpe_viz.train(TEXT, TRAINED["specials"]).tokenizer(step=7)
    else:
        tokenizer = bpe_viz.train(TEXT, TRAINED[name]).tokenizer()
    bpe_viz.save(tokenizer, folder / "saved", format)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    files = [path for path in files if not path.name.endswith(".bpe-viz.json")]
    written = b"".join(path.name.encode() + b"\0" + path.read_bytes() for path in files)
    return hashlib.sha256(written).hexdigest()


@pytest.mark.parametrize(
    ("name", "format"), [(name, format) for name in DIGESTS for format in DIGESTS[name]]
)
def test_saving_writes_the_released_bytes(name, format, tmp_path):
    assert saved_digest(name, format, tmp_path) == DIGESTS[name][format]


@pytest.mark.parametrize("name", ["tokenizer-v1-bytes.json", "tokenizer-v1-chars.json"])
def test_stored_tokenizers_are_saved_again_with_all_that_they_held(name, tmp_path):
    stored = Path(__file__).parent / "stored" / name
    bpe_viz.save(bpe_viz.load(stored), tmp_path / name, "json")
    old, new = (json.loads(path.read_bytes()) for path in (stored, tmp_path / name))
    del old["version"], old["prefix_space"]
    assert new["version"] == 3 and new.items() >= old.items()
