"""Set up what is missing, then run the tests: python3 scripts/test.py [PYTEST ARGS]"""

import os
import sys

import bootstrap

bootstrap.prepare(development=True)
bootstrap.ensure_browser()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child process compiles numpy anew
os.chdir(bootstrap.ROOT)
bootstrap.hand_over("-m", "pytest", *(sys.argv[1:] or ["--numprocesses=2", "--dist=worksteal"]))
