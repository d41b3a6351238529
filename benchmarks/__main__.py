"""Measures speed and scale against their targets, and exits with 1 if one is missed."""

import argparse
import os
import sys
import time
import traceback

from benchmarks.author_speed import author_ratios
from benchmarks.figures import Figure, in_fresh_process, peak_memory
from benchmarks.growth import textbook_growth
from benchmarks.imports import start_costs
from benchmarks.responses import response_growth
from benchmarks.scaling import queue_ratios, repeat_costs, store_rates
from benchmarks.speed import generate_ratios

PARTS = {
    "imports": start_costs,
    "author": author_ratios,
    "generate": generate_ratios,
    "queue": queue_ratios,
    "textbook": textbook_growth,
    "repeats": repeat_costs,
    "store": store_rates,
    "responses": response_growth,
}


def print_row(part: str, measure: str, value: str, target: str) -> None:
    print(f"| {part:8} | {measure:68} | {value:>8} | {target:20} |", flush=True)


def run_part(part: str) -> bool:
    """Prints its rows, and says whether it met its targets. A part that breaks does not stop the rest."""
    started = time.monotonic()
    try:
        with peak_memory() as peak:
            figures = in_fresh_process(PARTS[part])
    except Exception:
        traceback.print_exc()
        print_row(part, "could not be run", "", "FAILED")
        return False
    figures += [
        Figure("peak memory of the largest process, GB", peak.gigabytes),
        Figure("minutes that this part took", (time.monotonic() - started) / 60),
    ]
    for figure in figures:
        value = f"{figure.value:,}" if isinstance(figure.value, int) else f"{figure.value:,.2f}"
        print_row(part, figure.name, value, figure.target + ("" if figure.met else " MISSED"))
    return all(figure.met for figure in figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part called {unknown[0]}; choose from {', '.join(PARTS)}")
    os.environ["OMP_NUM_THREADS"] = "1"  # for every process started from here
    print_row("Part", "Measure", "Result", "Target")
    print_row("---", "---", "--:", "---")
    met = [run_part(part) for part in parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
