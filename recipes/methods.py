"""Measure what ships about the six methods. Close other programs first.

    python recipes/methods.py map assets/latticescope_assets/winner-map.json --hardware "AMD EPYC (Zen 5), 2 cores"
    python recipes/methods.py prices timings.json

`map` races the methods for the winner map. `prices` times them on generated points and prints the `PRICES` of
`gauss/costs.py`. Each goes on from what its file holds, and `--seconds` stops it early.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

from latticescope import io
from latticescope.gauss import METHODS
from latticescope.gauss.costs import Survey
from latticescope.gauss.points import Points
from latticescope.gauss.race import timed
from latticescope.operators.arrays import as_unit_floats
from latticescope_app.workspaces.methods.winners import WinnerMap, contest

CASES, FIRST_WHOLE_PHOTO = 400, 320
DOUBT = {"kdtree": 2.5}  # its work is the hardest to count, and it seldom wins by much
PATIENCE, LEAST_LIMIT_SECONDS = 5, 0.02  # a method that is far behind tells little about the choice


def case(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Points that are uniform, normal, in clumps, on a sheet, or from a photo."""
    rng = np.random.default_rng(seed)
    if seed >= FIRST_WHOLE_PHOTO:
        return bilateral_case(rng)
    count, channels = int(10 ** rng.uniform(2.2, 5.3)), rng.choice([1, 1, 3, 3, 3, 8, 21])
    dimensions = int(rng.choice([1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10, 12, 16, 20]))
    shape, side = (count, dimensions), 2 ** rng.uniform(0, 2.5 + 12 / dimensions)
    match seed % 5:
        case 0:
            positions = rng.random(shape) * side
        case 1:
            positions = rng.normal(size=shape) * side / 4
        case 2:
            positions = (rng.random((20, dimensions)) * 2 * side)[rng.integers(20, size=count)]
            positions += rng.normal(size=shape) * rng.uniform(0.1, 1.5)
        case 3:
            positions = np.sin(rng.random((count, 2)) @ rng.normal(0, 3, (2, dimensions))) * side
        case _:
            positions = contest(dimensions, 2 ** rng.uniform(0, 6))[0][:count]
    return positions.astype(np.float32), rng.random((len(positions), channels), np.float32)


def bilateral_case(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    image = as_unit_floats(io.PHOTOS[rng.choice(["astronaut", "rocket"])]())
    colours, places = image.reshape(-1, 3), np.indices(image.shape[:2]).reshape(2, -1).T
    features = colours[:, : rng.choice([0, 1, 1, 2, 3])] / rng.uniform(0.05, 0.3)
    return np.column_stack([places / 2 ** rng.uniform(0, 6), features]).astype(np.float32), colours


def time_cases(path: Path) -> Iterator[None]:
    timings = json.loads(path.read_text(encoding="utf-8")) if path.exists() else []
    for name in METHODS:
        timed(np.random.default_rng(0).random((50, 2)), np.ones(50), name, limit=600)  # it may have to compile
    for seed in range(len(timings), CASES):
        positions, values = case(seed)
        survey, seconds, limit = Survey(Points(positions), values.shape[1]), {}, 2.0
        expected = {name: survey.seconds(kind(survey.points)) for name, kind in METHODS.items()}
        for name in sorted(expected, key=expected.__getitem__):
            if expected[name] < 3 * limit and (run := timed(positions, values, name, limit=limit)):
                seconds[name] = run[0]
                limit = min(limit, max(PATIENCE * run[0], LEAST_LIMIT_SECONDS))
        timings.append(seconds)
        path.write_text(json.dumps(timings), encoding="utf-8")
        yield
    print_prices(timings)


def print_prices(timings: list[dict[str, float]]) -> None:
    """None is negative, and they minimise the relative error, above all where the method was in contention."""
    surveys = [Survey(Points(positions), values.shape[1]) for positions, values in map(case, range(len(timings)))]
    for name, kind in METHODS.items():
        ran = [(survey, seconds) for survey, seconds in zip(surveys, timings, strict=True) if name in seconds]
        shares = np.array([np.divide(survey.work(kind(survey.points)), seconds[name] * 1e9) for survey, seconds in ran])
        weights = np.sqrt([min(seconds.values()) / seconds[name] for _, seconds in ran])
        scales = shares.max(0) + 1e-30
        prices = nnls(shares / scales * weights[:, None], weights)[0] / scales
        prices *= DOUBT.get(name, 1) / np.median(shares @ prices)
        print(f'    "{name}": ({", ".join(f"{price:.3g}" for price in prices)}),')


def race_map(path: Path, hardware: str) -> Iterator[None]:
    for grown in (WinnerMap.read(path) if path.exists() else WinnerMap(hardware)).filled():
        grown.write(path)
        yield
    print(f"{path} is whole.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("map", "prices"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--hardware", help="the computer, as the map will name it")
    parser.add_argument("--seconds", type=float, default=np.inf)
    arguments, started = parser.parse_args(), time.perf_counter()
    if arguments.what == "map" and not arguments.hardware:
        parser.error("A map needs --hardware.")
    for _ in race_map(arguments.file, arguments.hardware) if arguments.what == "map" else time_cases(arguments.file):
        if time.perf_counter() - started > arguments.seconds:
            break


if __name__ == "__main__":
    main()
