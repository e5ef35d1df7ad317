"""Where both of the app's programs start: bpe-viz-gui has no console, and bpe-viz has one."""

import multiprocessing
import sys
from pathlib import Path

from bpe_viz.cli.main import gui_program, program

multiprocessing.freeze_support()
(gui_program if Path(sys.executable).stem.endswith("-gui") else program)()
