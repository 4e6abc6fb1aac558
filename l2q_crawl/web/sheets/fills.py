"""Pricing, starting, stopping and removing the fills of sheets. A fill is one of the app's jobs."""

from dataclasses import dataclass, replace

from l2q_crawl.answers.sheets.sheet import Sheet
from l2q_crawl.crawl.environment import read_config
from l2q_crawl.crawl.overrides import project_settings
from l2q_crawl.crawl.sheet_job import content_of_sheet, job_of_sheet
from l2q_crawl.errors import ConfigError
from l2q_crawl.filling.sheets import SheetContent, keep_sheet, load_sheet
from l2q_crawl.harvest.config import Config
from l2q_crawl.harvest.estimate import spared_calls
from l2q_crawl.harvest.language_model import model_reader
from l2q_crawl.harvest.resuming import EarlierRuns
from l2q_crawl.store.sheets import keep_file, remove_sheet
from l2q_crawl.store.store import Store
from l2q_crawl.web.harvests.jobs import JobState, WebJob, sheet_key
from l2q_crawl.web.harvests.manager import JobManager
from l2q_crawl.web.problems import Conflict
from l2q_crawl.web.sheets.uploads import Upload
from l2q_crawl.web.tables import jobs, replaced_cells


@dataclass(frozen=True, slots=True)
class FillCost:
    """The most that a fill can spend if it is started now."""

    backend: str
    rows: int  # to harvest: those with a blank cell, and the examples
    queries: int  # the most calls of a row
    spared: int  # calls that earlier runs have made, or found needless
    needed: int  # at most, to finish the sheet
    most_calls: int  # of those, what the caps allow
    price: float | None  # of a call
    calls_left: int  # today
    language_model: str  # what it may be asked, if one is set


@dataclass(frozen=True, slots=True)
class FillView:
    """A sheet's latest fill in the app."""

    state: JobState
    calls: int
    most_calls: int
    reason: str  # why it ended early
    failure: str  # of a call that is being tried again
    started_at: float


class Fills:
    def __init__(self, store: Store, manager: JobManager) -> None:
        self._store, self._jobs = store, manager

    def content_of(self, sheet: Sheet) -> SheetContent:
        return content_of_sheet(self._config(), sheet)

    def cost(self, sheet: SheetContent) -> FillCost:
        job, left = job_of_sheet(self._config(), sheet), self._jobs.allowance().calls_left
        assert job.store
        with job.store as store:
            spared = spared_calls(job, EarlierRuns(job, store))
        config, rows = job.config, len(job.entities)
        needed = rows * job.most_calls - spared
        most = min(needed, left, config.max_queries or needed)
        blank = sum(len(sheet.questions) - len(row.given) for row in sheet.rows)
        asked = model.estimate(blank) if (model := model_reader(config, None)) else ""
        figures = rows, job.most_calls, spared, needed, most, config.price, left
        return FillCost(config.backend, *figures, asked)

    def keep(self, upload: Upload) -> str:
        """Put an upload into the store, and return the sheet's id."""
        if not upload.sheet:
            raise ConfigError("choose or add at least one column to fill")
        sheet = replace(self.content_of(upload.sheet), name=upload.name)
        self._check_idle(sheet.id)
        keep_sheet(self._store, sheet)
        keep_file(self._store, sheet.id, upload.file_name, upload.content)
        return sheet.id

    def start(self, sheet_id: str, most_calls: int | None = None) -> None:
        """Start or carry on a stored sheet's fill, unless it is running."""
        sheet = load_sheet(self._store, sheet_id)
        cost, cap = self.cost(sheet), self._jobs.harvest_config().max_queries
        calls = min(limit for limit in (cost.needed, cap, most_calls) if limit is not None)
        self._jobs.start_fill(sheet_id, calls, self._arguments(sheet_id))

    def stop(self, sheet_id: str) -> None:
        if job := self._latest(sheet_id):
            self._jobs.stop(job.id)

    def latest(self, sheet_id: str) -> FillView | None:
        if not (job := self._latest(sheet_id)):
            return None
        failure = job.queries[0].failure if job.queries and job.state.live else ""
        return FillView(job.state, job.calls, job.most_calls, job.reason, failure, job.started_at)

    def remove(self, sheet_id: str) -> None:
        self._check_idle(sheet_id)
        remove_sheet(self._store, sheet_id)
        with self._store.database.transaction("write to") as connection:
            connection.execute(jobs.delete().where(jobs.c.entity_id == sheet_key(sheet_id)))
            connection.execute(replaced_cells.delete().filter_by(sheet_id=sheet_id))

    def _latest(self, sheet_id: str) -> WebJob | None:
        return next(iter(self._jobs.recent(1, sheet_key(sheet_id))), None)

    def _check_idle(self, sheet_id: str) -> None:
        if (job := self._latest(sheet_id)) and job.state.live:
            raise Conflict("this sheet is being filled; stop that first, or wait until it ends")

    def _arguments(self, sheet_id: str) -> dict[str, str]:
        """Of the app's arguments, only `queries` has a meaning for a sheet."""
        return {
            "sheet": sheet_id,
            "queries": self._jobs.harvest_config().arguments.get("queries", ""),
        }

    def _config(self) -> Config:
        return read_config(
            self._arguments("sheet"), project_settings(self._jobs.harvest_config().settings)
        )
