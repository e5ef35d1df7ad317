"""The public names are imported when they are first used."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import bpe_viz


def modules_after(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    return done.stdout.decode().split()


def test_a_type_checker_sees_the_names_that_a_program_gets():
    tree = ast.parse(Path(bpe_viz.__file__).read_text("utf-8"))
    declared = {
        alias.name: getattr(import_module(node.module), alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bpe_viz")
        for alias in node.names
    }
    assert declared == {name: getattr(bpe_viz, name) for name in bpe_viz.__all__}
    assert set(declared) <= set(dir(bpe_viz))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="'trian'"):
        _ = bpe_viz.trian


def test_importing_the_package_loads_no_library():
    assert "numpy" not in modules_after("import bpe_viz")


@pytest.mark.slow
def test_the_train_command_does_not_load_the_api():
    assert "bpe_viz.api" not in modules_after("import bpe_viz.cli.train")
