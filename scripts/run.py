"""Set up what is missing, then run bpe-viz: python3 scripts/run.py [ARGS]"""

import sys

import bootstrap

WITHOUT_QT = {"train", "encode", "decode", "convert", "compare", "check", "audit", "diff"}
WITHOUT_QT |= {"--help", "--version"}

bootstrap.prepare(development=False, qt=WITHOUT_QT.isdisjoint(sys.argv[1:2]))
bootstrap.hand_over("-P", "-m", "bpe_viz", *sys.argv[1:])
