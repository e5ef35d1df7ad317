"""Lint the web page's JavaScript: python3 scripts/lint_web.py [FILES]"""

import subprocess
import sys

import bootstrap

files = sys.argv[1:] or sorted((bootstrap.ROOT / "resources/web").glob("*.js"))
options = ["--error-on-warnings", f"--config-path={bootstrap.ROOT}"]
sys.exit(subprocess.call([bootstrap.install_biome(), "lint", *options, *files]))
