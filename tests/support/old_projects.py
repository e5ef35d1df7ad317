"""Projects that released versions wrote, with their corpus files."""

import json

from tests.support.data import ROOT

_LINES = (ROOT / "tests/stored/old-projects.jsonl").read_text("utf-8").splitlines()
OLD_PROJECTS = {case["name"]: case for case in map(json.loads, _LINES)}


def unpack(name, folder):
    """Write a project and its corpus into the folder, and return the project's path."""
    case = OLD_PROJECTS[name]
    (folder / "corpus").mkdir()
    for file, content in case["files"].items():
        (folder / "corpus" / file).write_bytes(content.encode("latin-1"))
    (folder / "p.bpeviz").write_text(json.dumps(case["project"]), "utf-8")
    return folder / "p.bpeviz"
