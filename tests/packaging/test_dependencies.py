"""A package that is imported must be declared, or it lasts only while another brings it along."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
OWN = {"pagelens", "pagelens_app", "pagelens_resources"}
# Pinned by the package beside each, with which a version of our own could only conflict.
COME_WITH = {"cv2": "paddleocr", "paddlex": "paddleocr", "shiboken6": "pyside6-essentials"}


def imported_packages():
    for path in (*ROOT.glob("app/**/*.py"), *ROOT.glob("core/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


def test_every_imported_package_is_a_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    providers = packages_distributions() | {name: [by] for name, by in COME_WITH.items()}
    packages = set(imported_packages()) - OWN - sys.stdlib_module_names
    assert "torch" in packages
    undeclared = {
        package
        for package in packages
        if declared.isdisjoint(
            name.lower().replace("_", "-") for name in providers.get(package, ())
        )
    }
    assert undeclared == set()
