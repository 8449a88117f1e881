"""PyInstaller's recipe. `python packaging/build.py` runs it, in an environment made for it."""

import gc
import importlib.metadata
import os
import sys
from pathlib import Path

import torch
from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

sys.path.insert(0, SPECPATH)
import architectures
import icons
import licences
import pruning
import symbols

from pagelens_app import launcher

OWN = ("pagelens", "pagelens_app", "pagelens_resources")
VERSION = importlib.metadata.version("pagelens")
APP = Path(DISTPATH, "Pagelens")


def modules_of(package):
    """From its files: importing them all, as PyInstaller would, is slow and can fail."""
    files = collect_data_files(package, include_py_files=True, includes=["**/*.py"])
    names = (".".join([*Path(folder).parts, Path(file).stem]) for file, folder in files)
    return [name.removesuffix(".__init__") for name in names if not name.endswith("__main__")]


# The analysis keeps ten thousand modules' code, which each collection would walk again.
gc.disable()
used, unused = architectures.modules()
# These import their modules by name, which PyInstaller cannot follow.
by_name = [
    name for package in (*OWN, "huggingface_hub", "paddleocr") for name in modules_of(package)
]
by_name += [name for name in modules_of("transformers") if ".models." not in name]
nvidia = []
if torch.version.cuda and sys.platform == "linux":
    nvidia = collect_dynamic_libs("nvidia", search_patterns=["*.so*"])
    by_name += collect_submodules("cuda.bindings")

analysis = Analysis(
    [os.path.join(SPECPATH, "entry.py")],
    binaries=nvidia,
    datas=[file for package in (*OWN, "paddlex") for file in collect_data_files(package)],
    hiddenimports=[*by_name, *used, "bitsandbytes", "matplotlib.backends.backend_agg"],
    excludes=[*pruning.MODULES, *unused],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # `pagelens eval` tells one version of the code from another by its source.
    module_collection_mode=dict.fromkeys(OWN, "pyz+py"),
)
files = pruning.pruned(analysis.binaries + analysis.datas, torch.version.cuda)
scripts = [script for script in analysis.scripts if script[0] not in pruning.RUNTIME_HOOKS]

packages, others = licences.distributions(entry[1] for entry in files + analysis.pure + scripts)
# PaddleX and transformers learn what is installed from its metadata, so the two must agree.
files = [entry for entry in files if ".dist-info" not in entry[0]]
for package in packages:
    if package.name == "matplotlib":
        continue  # PaddleX would import it, and have it list the fonts, each time that OCR starts.
    ((source, folder),) = copy_metadata(package.name)
    for file in (*Path(source).glob("METADATA"), *Path(source).glob("top_level.txt")):
        files.append((os.path.join(folder, file.name), str(file), "DATA"))

icon = icons.write(Path(workpath))
archive = PYZ(analysis.pure)


def executable(name, console):
    identity = os.environ.get("PAGELENS_SIGNING_IDENTITY") if sys.platform == "darwin" else None
    return EXE(
        archive,
        scripts,
        # Redirected on Windows, text would be written in the system's old code page.
        [("X utf8", None, "OPTION")] if sys.platform == "win32" else [],
        exclude_binaries=True,
        name=name,
        console=console,
        icon=icon,
        upx=False,
        codesign_identity=identity or None,
        entitlements_file=os.path.join(SPECPATH, "..", "macos", "entitlements.plist"),
    )


executables = [executable("pagelens", console=sys.platform == "linux")]
if sys.platform == "win32":
    executables.append(executable("console", console=True))
folder = COLLECT(*executables, files, upx=False, name=APP.name)

notices = APP / "licences"
system = [source for _, source, kind in files if kind == "BINARY" and source in others]
licences.write(notices, packages, [each for each in system if "python3" not in Path(each).name])

if sys.platform == "linux":
    symbols.strip(APP / "_internal")
    launcher.write(APP / "share", ["pagelens"])
elif sys.platform == "win32":
    # A terminal tries .com before .exe, so `pagelens` there is the one that has a console.
    (APP / "console.exe").rename(APP / "pagelens.com")
else:
    pdf = {
        "CFBundleTypeName": "PDF document",
        "CFBundleTypeRole": "Viewer",
        "LSItemContentTypes": ["com.adobe.pdf"],
        # Offered under Open With, and never made the default.
        "LSHandlerRank": "Alternate",
    }
    BUNDLE(
        folder,
        Tree(str(notices), prefix=notices.name),
        name="Pagelens.app",
        icon=icon,
        version=VERSION,
        bundle_identifier="app.pagelens.Pagelens",
        info_plist={
            "CFBundleVersion": VERSION,
            "CFBundleDocumentTypes": [pdf],
            "LSApplicationCategoryType": "public.app-category.productivity",
            "LSMinimumSystemVersion": "14.0",
        },
    )
