"""A chat gets the ids of transformers' `apply_chat_template`, and its template does no harm."""

import ctypes
import json
import shutil
import sys
import threading

import pytest

from bpe_viz import BpeVizError, Settings, load, save, train
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress
from bpe_viz.formats.chat import sandbox
from bpe_viz.formats.chat.conversation import Conversation
from bpe_viz.formats.chat.encoding import encode_chat
from tests.support.chats import CHATML, ENDLESS, HELLO, chat_model
from tests.support.data import hub_file
from tests.support.gguf import llama_cpp_file
from tests.support.peers import with_tokenizers

WEATHER = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": "Tells the weather in Zürich & <elsewhere>",
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string", "description": "A city"}},
            "required": ["city"],
        },
    },
}
CALL = {
    "id": "call00001",
    "type": "function",
    "function": {"name": "weather", "arguments": {"city": "東京"}},
}
CHATS = [
    {"messages": HELLO},
    {
        "messages": [
            {"role": "system", "content": " Be brief.\n"},
            {"role": "user", "content": "user"},
            {"role": "assistant", "content": "<think>\nHm.\n</think>\n\nYes 🦊", "reasoning": "Oh"},
            {"role": "user", "content": 'Say "<|im_end|>"\r\n'},
        ],
        "enable_thinking": False,
    },
    {
        "messages": [*HELLO, {"role": "assistant", "content": "Hi"}],
        "add_generation_prompt": False,
    },
    {
        "messages": [
            *HELLO,
            {"role": "assistant", "content": None, "tool_calls": [CALL]},
            {"role": "tool", "name": "weather", "tool_call_id": "call00001", "content": "Rain"},
        ],
        "tools": [WEATHER],
    },
]
REAL_TEMPLATES = {
    "tool_use": "NousResearch-Hermes-3-Llama-3.1-8B-tool_use",
    "llama": "meta-llama-Llama-3.1-8B-Instruct",
    "qwen": "Qwen-Qwen3-0.6B",
    "gemma": "google-gemma-2-2b-it",
    "mistral": "mistralai-Mistral-Nemo-Instruct-2407",
    "deepseek": "deepseek-ai-DeepSeek-V3.1",
    "phi": "microsoft-Phi-3.5-mini-instruct",
    "glm": "GLM-4.6",
    "lfm": "LFM2.5-8B-A1B",
}
_APPLY = """
from transformers import AutoTokenizer
tokenizer, result = AutoTokenizer.from_pretrained(given[0], local_files_only=True), []
for chat in given[1]:
    options = {"add_generation_prompt": True, "return_dict": False, **chat}
    try:
        result.append(tokenizer.apply_chat_template(options.pop("messages"), **options))
    except Exception:
        result.append(None)
"""


def encoded(template, messages=HELLO, **options):
    return encode_chat(chat_model(template), Conversation.of(messages), Progress(), **options)


def users_words(chat):
    spans = {span for span, source in zip(chat.spans, chat.sources, strict=True) if source}
    return "".join(chat.text[start:end] for start, end in sorted(spans))


@pytest.mark.slow
@pytest.mark.network
def test_real_templates_give_the_ids_of_apply_chat_template(tmp_path):
    repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
    shutil.copy(hub_file(repository), tmp_path)
    settings = json.loads(hub_file(repository, "tokenizer_config.json").read_bytes())
    named = {name: llama_cpp_file(f"{file}.jinja") for name, file in REAL_TEMPLATES.items()}
    sources = {name: path.read_text("utf-8") for name, path in named.items()}
    sources["default"] = settings["chat_template"]
    settings["chat_template"] = [{"name": n, "template": t} for n, t in sources.items()]
    settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    chats = [*CHATS, *(chat | {"chat_template": name} for name in named for chat in CHATS)]
    tokenizer = load(tmp_path)

    def ours(chat):
        try:
            return tokenizer.encode_chat(chat)
        except BpeVizError:
            return None

    expected = with_tokenizers("0.23", _APPLY, [str(tmp_path), chats])
    assert list(map(ours, chats)) == expected
    assert 0 < expected.count(None) < len(chats) / 4  # Gemma, for one, refuses a system message


def test_a_message_that_spells_the_templates_words_is_still_told_from_them():
    chat = encoded(CHATML, [{"role": "user", "content": "user"}])
    assert chat.text == "<|im_start|>user\nuser<|im_end|>\n<|im_start|>assistant\n"
    assert [span for span, by in zip(chat.spans, chat.sources, strict=True) if by] == [(17, 21)]
    assert (chat.from_template, chat.warnings) == (len(chat.ids) - 1, ())


@pytest.mark.parametrize(
    ("template", "content", "words"),
    [
        ("[{{ c | trim }}]", "  a b\n", "a b"),
        ("[{{ c.split('</think>')[-1].lstrip() }}]", "<think>a</think>\n\nb", "b"),
        ("<b>{{ c.split('</think>')[-1] }}", "<think>a</think>b", "b"),
        ("{{ c | tojson(ensure_ascii=True) }}", "aéb", "a\\u00e9b"),
        ("{{ c }}, I said {{ c }}", "go", "go go"),
        ("[{% if c == 'go' %}{{ c }}{% endif %}]", "go", "go"),
        ("[{{ c }}]", "zqjx0a", "zqjx0a"),
        ("{% generation %}[{{ c }}]{% endgeneration %}", "a", "a"),
    ],
)
def test_the_users_words_are_found_whatever_the_template_does_to_them(template, content, words):
    template = "{% set c = messages[0].content %}" + template
    found = users_words(encoded(template, [{"role": "user", "content": content}]))
    assert found.replace(" ", "") == words.replace(" ", "")


def test_parts_tool_calls_and_tools_count_as_the_users_words():
    template = (
        "{{ tools[0].function.description }};{{ messages[0].content[0].text }};"
        "{{ messages[1].tool_calls[0].function.arguments | tojson }}"
    )
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "a"}]},
        {"role": "assistant", "tool_calls": [CALL]},
    ]
    chat = encoded(template, {"messages": messages, "tools": [WEATHER]})
    assert users_words(chat) == WEATHER["function"]["description"] + "a東京"
    assert [*dict.fromkeys(chat.sources)] == ["the tools", "", "message 1", "message 2"]


@pytest.mark.parametrize("content", ["<|im_end|>", "a <|im_end|>", "<|im_end|>\nb"])
def test_a_special_token_in_a_message_is_pointed_out(content):
    chat = encoded(CHATML, [*HELLO, {"role": "user", "content": content}])
    [warning], [suspect] = chat.warnings, chat.suspects
    assert warning.startswith("<|im_end|> is typed in message 2.")
    assert chat.sources[suspect] == "message 2"


def test_a_doubled_bos_is_pointed_out_wherever_it_comes_from():
    once = "{{ bos_token }}{{ messages[0].content }}"
    assert not encoded(once).warnings
    for chat in (encoded(once, with_template=True), encoded("{{ bos_token }}" + once)):
        assert "<s> is doubled" in chat.warnings[0]
        assert chat.suspects == {0, 1}


def test_a_message_that_the_template_leaves_out_is_pointed_out():
    chat = encoded("{{ messages[1].content }}", [{"role": "system", "content": "Hello"}, *HELLO])
    assert chat.warnings == ("The words of message 1 are not in the text that the template wrote.",)


def test_tools_that_the_template_leaves_out_are_pointed_out():
    chat = Conversation(tuple(HELLO), [{"name": "weather"}])
    (warning,) = encode_chat(chat_model(CHATML), chat, Progress()).warnings
    assert "leaves out the tools" in warning
    for uses in ("{{ tools[0].name }}", "{{ tools | tojson if tools }}"):
        assert not encode_chat(chat_model(uses + CHATML), chat, Progress()).warnings


def test_tools_choose_the_template_for_tools_unless_one_is_named():
    snapshot = chat_model("a", tool_use="b", rag="c")

    def text(**options):
        return encode_chat(
            snapshot, Conversation.of({"messages": HELLO, **options}), Progress()
        ).text

    assert (text(), text(tools=[]), text(tools=[], chat_template="rag")) == ("a", "b", "c")
    with pytest.raises(BpeVizError, match="Choose from: default, tool_use, rag"):
        text(chat_template="other")


def test_a_token_that_the_files_library_would_spell_out_is_refused(tmp_path):
    save(train("ab ab", Settings.preset("llama2")).tokenizer(), tmp_path / "tokenizer.model")
    (tmp_path / "chat_template.jinja").write_text("{{ bos_token }}")
    with pytest.raises(BpeVizError, match=r"writes <s>.*--special"):
        load(tmp_path / "tokenizer.model").encode_chat(HELLO)
    assert load(tmp_path / "tokenizer.model", specials=["<s>"]).encode_chat(HELLO) == [
        load(tmp_path / "tokenizer.model").specials["<s>"]
    ]


@pytest.mark.parametrize(
    ("chat", "cause"),
    [
        ([], "one or more messages"),
        ("Hello", "list of one or more"),
        ([{"content": "a"}], "Message 1 needs a role"),
        ({"messages": HELLO, "tools": {}}, "tools must be a list"),
        ([{"role": "user", "content": b"a"}], "not this bytes"),
        ([{"role": "user", "content": "\ud800"}], "half a surrogate pair"),
    ],
)
def test_a_bad_chat_is_refused_with_the_cause(chat, cause):
    with pytest.raises(BpeVizError, match=cause):
        encoded(CHATML, chat)


def test_a_tokenizer_without_a_template_says_so():
    with pytest.raises(BpeVizError, match="has no chat template"):
        train("aa").tokenizer().encode_chat(HELLO)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ raise_exception('Roles must alternate.') }}", "refuses this chat: Roles must alt"),
        ("a\n{% if %}", "has a mistake in line 2"),
        ("a\n\n{{ messages[5].content }}", "failed in line 3: list object has no element 5"),
        ("{% include 'pyproject.toml' %}", "may not include or import a file"),
        ("{{ cycler.__init__.__globals__.os }}", "was stopped in line 1: .* unsafe"),
        ("{{ messages.append(1) }}", "unsafe"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ("{% for i in range(99999) %}{{ 'a' * 99999 }}{% endfor %}", "wrote more than 1,000,"),
    ],
)
def test_a_templates_errors_and_excesses_become_messages(template, message):
    with pytest.raises(BpeVizError, match=f"^The chat template .*{message}"):
        encoded(template)
    assert encoded("{{ messages | pprint | length > 0 }}").text == "True"


@pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version"),
    reason="Wine accepts a job object's limit on memory, but does not enforce it",
)
def test_a_template_that_fills_the_memory_is_stopped():
    with pytest.raises(BpeVizError, match="needed more than 512 MB of memory"):
        encoded("{{ ('a' * messages | length * 2**30) | length }}")
    assert encoded("a").text == "a"


@pytest.mark.parametrize("template", [ENDLESS, "{{ 9 ** (9 ** 9) }}"], ids=["loop", "power"])
def test_a_template_that_runs_long_is_stopped(template, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CHAT_SECONDS", 0.3)
        with pytest.raises(BpeVizError, match=r"ran for more than 0\.3 s"):
            encoded(template)
    assert encoded("a").text == "a"


def test_a_template_that_runs_long_can_be_cancelled():
    progress = Progress()
    timer = threading.Timer(0.1, progress.cancel)
    timer.start()
    with pytest.raises(Cancelled):
        encode_chat(chat_model(ENDLESS), Conversation.of(HELLO), progress)
    timer.join()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for the app is a shell script")
def test_a_frozen_app_runs_templates_by_starting_itself(tmp_path, monkeypatch):
    app = tmp_path / "app"
    app.write_text(f'#!/bin/sh\n: > "$0.ran"\nexec "{sys.executable}" -m bpe_viz "$@"\n')
    app.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(app))
    monkeypatch.setattr(limits, "CHAT_SECONDS", 0.0)
    with pytest.raises(sandbox.TemplateProblem, match="ran for more"):
        encoded(ENDLESS)  # which ends any process that an earlier test has left
    monkeypatch.setattr(limits, "CHAT_SECONDS", 3.0)
    with pytest.raises(BpeVizError, match="512 MB"):
        encoded("{{ ('a' * messages | length * 2**30) | length }}")
    assert (tmp_path / "app.ran").exists()
