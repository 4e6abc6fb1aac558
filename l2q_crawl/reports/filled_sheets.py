"""A sheet with its blank cells filled."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from l2q_crawl.answers.cells import FilledCell
from l2q_crawl.answers.sheets import Sheet
from l2q_crawl.atomic import replacing
from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs import paths
from l2q_crawl.inputs.overwriting import Inputs
from l2q_crawl.reports.rows import json_line

_NO_INPUTS = Inputs()


def check_output(sheet: Sheet, out: Path, inputs: Inputs = _NO_INPUTS) -> None:
    """Raises `ConfigError` if `out` cannot be written. `inputs` are further files to spare."""
    if out.suffix.lower() != ".jsonl":
        raise ConfigError(f"cannot write {out}: its name must end in .jsonl")
    paths.check_output(out, Inputs([sheet.path, sheet.questions_path]) + inputs)


def write_filled(sheet: Sheet, cells: Iterable[Mapping[str, FilledCell]], out: Path) -> None:
    """`cells` has a mapping for each of the sheet's rows, by question."""
    check_output(sheet, out)
    with replacing(out) as file:
        for row, filled in zip(sheet.rows, cells, strict=True):
            line = {"entity": row.entity.name, "context": row.entity.context}
            file.write(json_line(line | {"cells": {n: asdict(c) for n, c in filled.items()}}))
