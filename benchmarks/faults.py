"""A long fault run on each pair of back ends. It exits with 1 if a job is lost or a result doubled.

python -m benchmarks.faults [--faults N] [--seed S] [--backend embedded|servers] [--unfenced] [--logs FOLDER]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.cluster import servers
from tests.fault_run import FaultRun, Report

BACKENDS = ("embedded", "servers")


def fault_run(backend: str, folder: Path, faults: int, seed: int, fenced: bool = True) -> Report:
    folder.mkdir(parents=True)
    if backend == "embedded":
        return FaultRun(folder, seed, fenced=fenced).run(faults)
    with servers(durable=True) as (postgres, redis, urls):
        return FaultRun(folder, seed, postgres, redis, fenced=fenced, **urls).run(faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=180, help="on each pair")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backend", choices=BACKENDS)
    parser.add_argument("--unfenced", action="store_true", help="take the fencing out, to see the run fail")
    parser.add_argument("--logs", type=Path, help="a new folder in which to keep the processes' logs")
    options, failed = parser.parse_args(), False
    for backend in [options.backend] if options.backend else BACKENDS:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.logs or Path(scratch)).absolute() / backend
            report = fault_run(backend, folder, options.faults, options.seed, not options.unfenced)
        print(
            f"{backend}: {report.faults.total()} faults, {report.jobs} jobs, {report.repeated_chunks} chunks "
            f"run again, {len(report.problems)} problems, {time.monotonic() - started:.0f} s"
        )
        for line in (
            *(f"{times:4} {kind}" for kind, times in sorted(report.faults.items())),
            *report.problems,
        ):
            print(line, flush=True)
        failed |= bool(report.problems)
    sys.exit(failed)


if __name__ == "__main__":
    main()
