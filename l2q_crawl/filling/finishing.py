"""What follows a sheet's harvest."""

from pathlib import Path

from l2q_crawl.filling.artifact import save_artifact
from l2q_crawl.filling.fitting import as_saved
from l2q_crawl.filling.judging import judge_sheet
from l2q_crawl.filling.run import SheetRun
from l2q_crawl.store.store import Store


def finish(run: SheetRun, store: Store, artifact: Path | None) -> None:
    """Give all cells their final answers, and save what was learned if there is a path for it."""
    run.use(judge_sheet(store, run.sheet.id, run.model))
    if artifact:
        moves = run.learned_moves().model_dump(mode="json")
        save_artifact(artifact, as_saved(run.extractor, run.sheet), moves)
