"""Time `l2q learn` on a corpus, beside the same command of another installation."""

import os
import resource
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the labelled corpus to learn from")
    parser.add_argument("other", type=Path, help="the `l2q` command of another installation")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each, taken in turns")
    options = parser.parse_args()
    commands = {"other": options.other.absolute(), "this": Path(sys.executable).with_name("l2q")}

    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(options.repeats):
        for name, command in commands.items():
            costs[name].append(learning_cost(command, options.corpus.absolute()))

    medians = {name: Cost(*map(median, zip(*own, strict=True))) for name, own in costs.items()}
    print(f"{'':<8}{'time, s':>10}{'CPU, s':>10}{'peak, MB':>10}")
    for name, cost in medians.items():
        print(f"{name:<8}{cost.seconds:>10.1f}{cost.cpu_seconds:>10.1f}{cost.megabytes:>10.0f}")
    ratios = (this / other for this, other in zip(medians["this"], medians["other"], strict=True))
    print(f"{'ratio':<8}" + "".join(f"{ratio:>10.2f}" for ratio in ratios))


def learning_cost(command: Path, corpus: Path) -> Cost:
    """From start to exit, in an empty folder. The memory is that of its largest process."""
    with TemporaryDirectory() as folder:
        started = perf_counter()
        arguments = [str(command), "learn", str(corpus), "-o", "domain.l2q"]
        with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - started
    if status:
        sys.exit(f"{command} failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, _megabytes(usage))


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    main()
