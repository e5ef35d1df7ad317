import json

import pytest

from bpe_viz import save, train


@pytest.fixture(autouse=True)
def files(tmp_path):
    save(train("low low").tokenizer(), tmp_path / "low.json")
    save(train("lo жж lo").tokenizer(), tmp_path / "lo.json")
    (tmp_path / "text.txt").write_text("low low")


def test_audit_counts_uses_only_with_a_file(cli):
    alone = json.loads(cli("audit", "low.json", "--json").out)
    assert (alone["unreachable"], alone["missing_bytes"], "unused" in alone) == ([], [], False)
    found = json.loads(cli("audit", "low.json", "--file", "text.txt", "--json").out)
    assert set(range(258)) - set(found["unused"]) == {32, 257}
    assert found["texts"][0]["tokens_per_word"] == 1.5


def test_audit_prints_findings_and_the_table(cli):
    lines = cli("audit", "low.json", "--file", "text.txt").out.splitlines()
    assert "Only steps to longer tokens: 4" in lines
    assert lines[-1].split() == ["text.txt", "3", "2.33", "1.50", "0"]


def test_diff_lists_both_sides(cli):
    found = json.loads(cli("diff", "low.json", "lo.json", "--json").out)
    assert (found["only_first"], found["only_second"]) == (["low"], ["ж"])
    out = cli("diff", "low.json", "lo.json", "--file", "text.txt").out
    assert "Only in lo.json: 1\n  ж\n" in out
    assert out.splitlines()[-1].split()[:3] == ["lo.json", "text.txt", "5"]
