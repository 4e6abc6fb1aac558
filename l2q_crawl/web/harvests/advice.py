"""What a visitor can do about a failed call or a lost page."""

from l2q_crawl.backends.backend import Fault
from l2q_crawl.harvest.losses import cause_of

RESTART = "Keys and settings are read at the start, so restart `l2q serve` after changing one"
_FOR_FAULTS = {
    Fault.OUTAGE: "Check that the backend is up and that this machine reaches it, then carry on",
    Fault.SLOW_DOWN: "Carry on later, or restart `l2q serve` with a lower L2Q_RATE",
    Fault.OUT_OF_QUOTA: f"Carry on once the account has credit. {RESTART}",
    Fault.BAD_KEY: RESTART,
}


def advice_on_fault(fault: Fault) -> str:
    return _FOR_FAULTS.get(fault, "")


def advice_on_loss(loss: str) -> str:
    """The command's advice, unless that is to run it again."""
    cause = cause_of(loss)
    if cause.passing:
        return "carry on later"
    return cause.advice and f"{cause.advice} (a new setting needs a restart of `l2q serve`)"
