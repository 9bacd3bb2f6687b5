"""Make the finished study that the Tune workspace opens on: `python recipes/tuning.py`."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from latticescope.tuning.collection import collect
from latticescope.tuning.problem import Problem
from latticescope.tuning.samples import COLLAGES, SAMPLES, sample_folders
from latticescope.tuning.search import TRIALS, search

TARGET = Path(__file__).parent.parent / "assets/latticescope_assets/example-study.json"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        problem = Problem(
            SAMPLES[COLLAGES], collect(SAMPLES[COLLAGES], sample_folders(COLLAGES, Path(folder))).split().items
        )
        findings = search(problem, Path(folder, "example.study"), TRIALS)
    TARGET.write_text(json.dumps({"aspects": problem.aspects, "findings": asdict(findings)}) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
