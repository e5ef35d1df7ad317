"""Importing the modules in scripts/, which is no package."""

from importlib import import_module

import pytest

from tests.support.data import ROOT


def script(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "scripts")
        return import_module(name)
