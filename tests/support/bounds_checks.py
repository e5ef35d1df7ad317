"""A pytest plugin that puts another build of the kernels, BPE_VIZ_CHECKED, in place of the usual.

It must be loaded before `bpe_viz`, with `-p tests.support.bounds_checks`.
"""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location

_NAME = "bpe_viz.core.kernels.compiled"

assert _NAME not in sys.modules, "the usual kernels are loaded already"
_spec = spec_from_file_location(_NAME, os.environ["BPE_VIZ_CHECKED"])
sys.modules[_NAME] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[_NAME])
