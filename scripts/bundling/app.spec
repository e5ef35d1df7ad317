# What PyInstaller puts into the app. scripts/bundle.py runs this.
# ruff: noqa: F821
import re
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from PIL import Image
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, copy_metadata
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ROOT = Path(SPECPATH).parents[1]
sys.path.insert(0, str(ROOT / "scripts"))
from bundle import VERSION, font_files  # noqa: E402
from environments import DEPENDENCIES, package_name  # noqa: E402

UNUSED_MODULES = [
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Test", "UiTools", "DBus")),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "_s3fs", "_gcsfs", "_azurefs", "tests")),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "PIL.AvifImagePlugin", "PIL._avif", "tkinter"),
]
# Files that PyInstaller's hooks collect because they are there, and that nothing of ours loads.
UNUSED_FILES = re.compile(
    r"arrow\w*_(flight|s3|gcs|azure)|pyarrow/(include|includes|src|tests)/|\.(pyx|pxd|pxi|pyi|lib)$"
    r"|Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglF[Ss])|opengl32sw|/translations/"
    r"|plugins/(egldeviceintegrations|generic|tls|networkinformation)/|qgtk3|virtualkeyboard"
    r"|plugins/imageformats/(?!(lib)?q(svg|gif))|q(eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc)"
    r"|libarrow_python\.so(\.\d+\.\d+\.\d+)?$"
)


def required(requirements):
    """Name these packages, and all that they require on this system."""
    found, waiting = set(), list(requirements)
    while waiting:
        requirement = Requirement(waiting.pop())
        name = package_name(requirement.name)
        if name not in found and (not requirement.marker or requirement.marker.evaluate()):
            found.add(name)
            waiting += metadata.requires(name) or []
    return found


def draw_icon():
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources/icons/bpe-viz.svg")).render(painter)
    drawn = ROOT / "dist/work/icon.png"
    image.save(str(drawn))
    icon = drawn.with_suffix(".icns" if sys.platform == "darwin" else ".ico")
    Image.open(drawn).save(icon)
    return str(icon)


def is_used(entry):
    return not any(UNUSED_FILES.search(path.replace("\\", "/")) for path in entry[:2])


def without_orphans(files):
    """Leave out the Linux libraries that only a file that was left out needs, such as GTK."""
    system = {name: path for name, path, kind in files if kind == "BINARY" and "/" not in name}
    waiting = [
        path for name, path, kind in files if kind in ("BINARY", "EXTENSION") and "/" in name
    ]
    needed = {name for name in system if name.startswith("libpython")}
    while waiting:
        for name, _ in get_imports(waiting.pop()):
            if name in system and name not in needed:
                needed.add(name)
                waiting.append(system[name])
    return [entry for entry in files if entry[0] in needed or entry[0] not in system]


packages = required(DEPENDENCIES)
# Libraries import whatever else they find installed, such as the tools of the tests.
strangers = [
    module
    for module, owners in metadata.packages_distributions().items()
    if module != "bpe_viz" and packages.isdisjoint(map(package_name, owners))
]
own_modules = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for file in (ROOT / "bpe_viz").rglob("*.py")
]
zstd = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
found = Analysis(
    ["launch.py"],
    pathex=[str(ROOT)],
    hiddenimports=[*own_modules, "bpe_viz.core.kernels.compiled", "bz2", "lzma", zstd],
    excludes=[*strangers, *UNUSED_MODULES],
    datas=[
        (ROOT / "resources", "bpe_viz/resources"),
        (ROOT / "docs", "bpe_viz/docs"),
        *collect_data_files("sentencepiece"),  # the tables of its normalizers
        (ROOT / "bpe_viz/algorithms/*.py", "bpe_viz/algorithms"),  # the Code view shows them
        *((file, "bpe_viz/resources/fonts") for file in font_files()),
        *(entry for name in packages for entry in copy_metadata(name)),  # with their licences
    ],
)
icon, archive = draw_icon(), PYZ(found.pure)
programs = [
    EXE(
        archive,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=name == "bpe-viz",
        icon=None if sys.platform == "linux" else icon,
    )
    for name in ("bpe-viz", "bpe-viz-gui")
]
files = list(filter(is_used, found.binaries + found.datas))
folder = COLLECT(
    *programs, without_orphans(files) if sys.platform == "linux" else files, name="bpe-viz"
)

if sys.platform == "darwin":
    project = "org.bpe-viz.project"
    BUNDLE(
        folder,
        name="bpe-viz.app",
        icon=icon,
        version=VERSION,
        bundle_identifier="org.bpe-viz.app",
        info_plist={
            "CFBundleExecutable": "bpe-viz-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "bpe-viz project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [project],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeConformsTo": ["public.json"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["bpeviz"]},
                }
            ],
        },
    )
