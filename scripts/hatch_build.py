"""Hatchling's hook, which compiles the kernels whenever the package is built or installed.

scripts/wheels.py sets BPE_VIZ_WHEEL_TAG and BPE_VIZ_EXTENSION to pack one for another system.
"""

import os
import sys
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))

import compiling


class KernelsHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        """Zig is a download of 100 MB, so it is asked for only where it is needed."""
        is_made = "BPE_VIZ_EXTENSION" in os.environ
        return [] if is_made or compiling.system_compiler() else [compiling.ZIG]

    def initialize(self, version: str, build_data: dict) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        is_editable = version == "editable"
        folder = compiling.KERNELS if is_editable else Path(self._scratch.name)
        try:
            extension = Path(os.environ.get("BPE_VIZ_EXTENSION") or compiling.build(folder))
        except compiling.BuildError as error:
            sys.exit(str(error))
        if not is_editable:
            tag = os.environ.get("BPE_VIZ_WHEEL_TAG") or _platform_tag()
            build_data |= {"pure_python": False, "tag": f"{compiling.ABI_TAG}-{tag}"}
            build_data["force_include"][str(extension)] = f"bpe_viz/core/kernels/{extension.name}"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self._scratch.cleanup()


def _platform_tag() -> str:
    if sys.platform == "darwin":  # Python may be built for both processors, but we build for one
        return f"macosx_11_0_{os.uname().machine}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")
