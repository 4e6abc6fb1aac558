"""The packages that are shipped, and the order of their layers."""

import ast
import tomllib
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]

# From the ground up. The project's settings name the Scrapy components.
LAYERS = [
    {
        "errors",
        "atomic",
        "version",
        "arrays",
        "progress",
        "progress_bars",
        "signals",
        "subprocesses",
    },
    {"text", "urls"},
    {"index", "store", "inputs"},
    {"search"},
    {"querying", "aspects", "identity", "backends"},
    {"answers"},
    {"domain", "profiles"},
    {"filling"},
    {"harvest"},
    {"spiders", "pipelines", "crawl", "engine", "settings"},
    {"runner"},
    {"fleet", "evaluation", "reports", "learning", "testing"},
    {"cli", "web", "__main__", "__init__"},
]
HEIGHTS = {part: height for height, layer in enumerate(LAYERS) for part in layer}


def source_files():
    """Each file, with the name of its package once installed."""
    for package, folder in SETUPTOOLS["package-dir"].items():
        for path in sorted((ROOT / folder).rglob("*.py")):
            yield path, ".".join([package, *path.parent.relative_to(ROOT / folder).parts])


def imported_parts(path, package):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            if name.startswith("l2q_crawl."):
                part = name.split(".")[1]
                yield part if part in HEIGHTS else "__init__"


def test_every_package_is_shipped():
    assert {package for _, package in source_files()} == set(SETUPTOOLS["packages"])


def test_no_layer_imports_from_above():
    upward = []
    for path, package in source_files():
        part = f"{package}.{path.stem}".split(".")[1]
        assert part in HEIGHTS, f"{part} needs a place in LAYERS"
        upward += [
            f"{path.relative_to(ROOT)} imports {other}"
            for other in imported_parts(path, package)
            if HEIGHTS[other] > HEIGHTS[part]
        ]
    assert not upward
