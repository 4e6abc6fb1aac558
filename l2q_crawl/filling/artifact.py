"""What one sheet has taught, as a file for the next: questions, cue words, weights and counts."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.atomic import replacing
from l2q_crawl.domain.artifact import FORMAT, MANIFEST, SHEET_CONTENT, reading_artifact
from l2q_crawl.errors import ArtifactError
from l2q_crawl.filling.yields import MoveYields


def save_artifact(path: Path, extractor: dict[str, Any], moves: dict[str, Any]) -> None:
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT}))
        archive.writestr(SHEET_CONTENT, json.dumps({"extractor": extractor, "moves": moves}))


def load_artifact(path: Path) -> dict[str, Any]:
    """What `save_artifact` wrote. Raises `ArtifactError` unless all of it can be used."""
    with reading_artifact(path) as archive:
        if SHEET_CONTENT not in archive.namelist():
            raise ArtifactError(
                f"{path} was learned for harvesting pages; a sheet needs one of `l2q fill --save`"
            )
        learned: dict[str, Any] = json.loads(archive.read(SHEET_CONTENT))
        Extractor.from_json(learned["extractor"])
        MoveYields.model_validate(learned["moves"])
        for column in learned["extractor"]["columns"]:
            column["examples"] = int(column["examples"])
        return learned
