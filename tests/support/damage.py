"""Strategies that damage a good file."""

import copy
import json

from hypothesis import strategies as st

_JUNK = [
    b"",
    b"\0",
    b"\xff",
    b"\n",
    b" ",
    b'"',
    b"-",
    b"9" * 30,
    b"{",
    b"[",
    b",",
    b"\\ud800",
    b"</w>",
]
_VALUES = [
    None,
    True,
    -1,
    0,
    300,
    10**30,
    1.5,
    float("nan"),
    "",
    "a",
    "\ud800",
    "(",
    [],
    [[]],
    {},
    {"a": 1},
]


@st.composite
def damaged_bytes(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)) | st.integers(0, min(len(data), 40)))
        cut = draw(st.sampled_from([0, 1, 5, len(data)]))
        data = data[:at] + draw(st.sampled_from(_JUNK) | st.binary(max_size=3)) + data[at + cut :]
    return data


@st.composite
def damaged_json(draw, data):
    """Valid JSON with one value swapped or removed."""
    node = document = json.loads(data)
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and draw(st.integers(0, 4))):
            break
        node = node[key]
    if draw(st.integers(0, 5)):
        node[key] = copy.deepcopy(draw(st.sampled_from(_VALUES)))
    else:
        del node[key]
    return json.dumps(document).encode()


def damaged(data):
    is_json = data.startswith((b"{\n", b'{"version'))
    return damaged_bytes(data) | damaged_json(data) if is_json else damaged_bytes(data)
