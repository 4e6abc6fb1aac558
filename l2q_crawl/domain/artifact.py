"""A learned domain and its file: a zip of JSON and arrays. Loading one never runs code."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from pydantic import ConfigDict, TypeAdapter, with_config

from l2q_crawl.aspects.classifier import Classifier
from l2q_crawl.atomic import replacing
from l2q_crawl.errors import ArtifactError
from l2q_crawl.querying.knowledge import Knowledge
from l2q_crawl.text.language import Language

FORMAT = 2  # 1 also held the lengths of the peers' pages, which loading ignores
MANIFEST, _CONTENT, _ARRAY = "manifest.json", "domain.json", "$array"
SHEET_CONTENT = "sheet.json"  # of an artifact that `l2q fill` saved
_DAMAGE = (BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, RuntimeError)


@with_config(ConfigDict(arbitrary_types_allowed=True))
@dataclass(frozen=True)
class Domain:
    """What was learned from the peers: a classifier, and the knowledge that strategies use.

    Its fields, and those of the dataclasses in them, are the schema of an artifact.
    """

    peers: int
    pages: int
    classifier: Classifier
    knowledge: Knowledge

    @property
    def aspects(self) -> tuple[str, ...]:
        return tuple(self.knowledge.aspects)

    @property
    def language(self) -> Language:
        return self.knowledge.lexicon.language

    def load_extras(self) -> None:
        """Load the embedding and spaCy models that it was learned with, or say what to install."""
        for extra in (self.classifier.embeddings, self.knowledge.lexicon.recogniser):
            if extra:
                extra.load()

    def save(self, path: Path) -> None:
        """Write the file whole, or leave what was there."""
        with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            _write(archive, TypeAdapter(Domain).dump_python(self, by_alias=True))

    @classmethod
    def load(cls, path: Path) -> Domain:
        with reading_artifact(path) as archive:
            if "run.json" in archive.namelist():
                raise ArtifactError(
                    f"{path} was saved by a harvest, and has no trained classifier; use it as a "
                    "harvest's domain, or run `l2q learn` on that harvest's store"
                )
            if SHEET_CONTENT in archive.namelist():
                raise ArtifactError(
                    f"{path} was saved from a sheet; pass it to `l2q fill --domain`"
                )
            return TypeAdapter(cls).validate_python(_read(archive))


@contextmanager
def reading_artifact(path: Path) -> Iterator[ZipFile]:
    """Raises `ArtifactError`, also for what goes wrong while its members are read."""
    try:
        with ZipFile(path) as archive:
            if (version := json.loads(archive.read(MANIFEST))["format"]) > FORMAT:
                raise ArtifactError(
                    f"{path} has format {version}, and this release reads up to {FORMAT}: "
                    "upgrade l2q-crawl"
                )
            yield archive
    except OSError as error:
        raise ArtifactError(f"cannot read the artifact {path}: {error.strerror}") from None
    except _DAMAGE as error:
        raise ArtifactError(
            f"{path} is damaged or is not an artifact ({str(error).splitlines()[0]}); "
            "write it again with `l2q learn`"
        ) from None


def _write(archive: ZipFile, content: object) -> None:
    def store(array: np.ndarray[Any, Any]) -> dict[str, str]:
        name = f"arrays/{len(archive.filelist)}.npy"
        with archive.open(name, "w", force_zip64=True) as file:
            np.save(file, array, allow_pickle=False)
        return {_ARRAY: name}

    archive.writestr(MANIFEST, json.dumps({"format": FORMAT}))
    archive.writestr(_CONTENT, json.dumps(content, default=store))


def _read(archive: ZipFile) -> Any:
    def restore(record: dict[str, Any]) -> Any:
        if _ARRAY not in record:
            return record
        with archive.open(record[_ARRAY]) as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    return json.loads(archive.read(_CONTENT), object_hook=restore)
