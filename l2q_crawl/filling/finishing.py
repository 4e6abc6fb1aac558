"""What follows a sheet's harvest."""

import logging
from pathlib import Path

from l2q_crawl.filling.artifact import save_artifact
from l2q_crawl.filling.fitting import as_saved
from l2q_crawl.filling.judging import judge_sheet
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.store.store import Store

logger = logging.getLogger("l2q")


def finish(run: SheetRun, store: Store, artifact: Path | None) -> bool:
    """Give all cells their final answers, and save what was learned if there is a path for it.

    Returns whether an artifact was written.
    """
    run.use(judge_sheet(store, run.sheet.id, run.model, run.extractor.cache))
    if not artifact:
        return False
    extractor = as_saved(run.extractor, run.sheet)
    if not any(column["scorer"] for column in extractor["columns"]):
        logger.warning("%s was not written, as no row has a page to learn from", artifact)
        return False
    save_artifact(artifact, extractor, run.learned_moves().model_dump(mode="json"))
    return True
