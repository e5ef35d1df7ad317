"""Set up what is missing, then run the tests: python3 scripts/test.py [--quick] [PYTEST ARGS]"""

import os
import sys

import bootstrap

bootstrap.prepare(development=True)
bootstrap.ensure_browser()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child process compiles numpy anew
os.chdir(bootstrap.ROOT)
arguments = [each for each in sys.argv[1:] if each != "--quick"]
arguments = arguments or ["--numprocesses=2", "--dist=worksteal"]
if "--quick" in sys.argv:
    os.environ.setdefault("BPE_VIZ_EXAMPLES", "25")
    arguments += ["-m", "not slow and not network"]
bootstrap.hand_over("-m", "pytest", *arguments)
