"""The study file: Optuna's SQLite database, with the problem and the verdict as its attributes."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latticescope.io import check_writable, replacing
from latticescope.tuning.findings import Findings, Trial
from latticescope.tuning.problem import Problem
from latticescope.tuning.stored import record_of
from latticescope.tuning.verdict import NOTHING, TUNED, Verdict

if TYPE_CHECKING:
    from optuna import Study
    from optuna.trial import FrozenTrial

STUDY_SUFFIXES = (".study", ".sqlite", ".sqlite3", ".db")
VERSION = 1  # SQLite's `user_version`
NAME = "latticescope"
_APPLICATION = int.from_bytes(b"LScp")  # SQLite's `application_id`
_FEWEST_FOR_IMPORTANCE = 12


def read_study(path: Path) -> tuple[Problem, Findings]:
    """A search may be writing it meanwhile."""
    with _opened(path) as (_, problem, found):
        return problem, found


@contextmanager
def writing_study(path: Path, problem: Problem, *, overwrite: bool = False) -> Iterator["Study"]:
    """A new study, or one of this very problem, which even `overwrite` keeps.

    No other search can open it until the block or the process ends.
    """
    check_writable(path, overwrite=True)
    with _locked(path):
        try:
            if path.exists():
                _require_same(path, problem)
        except (ValueError, OSError):
            if not overwrite:
                raise
            _create(path, problem)
        if not path.exists():
            _create(path, problem)
        with _opened(path) as (study, stored, _):
            if stored.items != problem.items:  # the files have moved
                study.set_user_attr("problem", problem.as_json())
            yield study


def _require_same(path: Path, problem: Problem) -> None:
    stored = read_study(path)[0]
    for aspect, digest in problem.aspects.items():
        if stored.aspects[aspect] != digest:
            raise ValueError(f"{path} is a study with {aspect}. Name a new study, or replace it with --overwrite.")


def findings_of(study: "Study") -> Findings:
    from optuna.importance import get_param_importances

    found = Findings([trial_of(each) for each in study.get_trials(deepcopy=False)])
    has_spread = len(found.scored) >= _FEWEST_FOR_IMPORTANCE and len({each.score for each in found.scored}) > 1
    stored = study.user_attrs.get("verdict")
    is_current = stored and found.best and stored["settings"] == found.best.settings
    importance = {name: float(share) for name, share in get_param_importances(study).items()} if has_spread else {}
    return Findings(found.trials, importance, record_of(Verdict, stored) if stored and is_current else None)


def trial_of(trial: "FrozenTrial") -> Trial:
    notes = trial.user_attrs
    return Trial(trial.number, notes["settings"], trial.value, notes["seconds"], notes["trouble"])


def record_verdict(study: "Study", verdict: Verdict) -> None:
    study.set_user_attr("verdict", asdict(verdict))


def copy_study(path: Path, target: Path, *, overwrite: bool = False) -> None:
    with (
        replacing(target, overwrite=overwrite) as temporary,
        closing(_connection(path)) as source,
        closing(_connection(temporary)) as copy,
    ):
        source.backup(copy)


def _connection(path: Path) -> sqlite3.Connection:
    """It never makes the file."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", timeout=30, uri=True, check_same_thread=False)


@contextmanager
def _stored(path: Path, *, is_new: bool = False) -> Iterator["Study"]:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # A URL could not hold every file name, so it only names the dialect.
    storage = optuna.storages.RDBStorage("sqlite:///study", {"creator": partial(_connection, path)})
    try:
        if is_new:
            optuna.create_study(storage=storage, study_name=NAME, direction="maximize")
        yield optuna.load_study(study_name=NAME, storage=storage)
    finally:
        storage.remove_session()
        storage.engine.dispose()


def _create(path: Path, problem: Problem) -> None:
    with replacing(path, overwrite=True) as temporary:
        with closing(_connection(temporary)) as database:
            database.executescript(f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};")
        with _stored(temporary, is_new=True) as study:
            study.set_user_attr("problem", problem.as_json())
        Path(f"{path}-journal").unlink(missing_ok=True)  # of a study that was killed


@contextmanager
def _opened(path: Path) -> Iterator[tuple["Study", Problem, Findings]]:
    """Optuna would add its tables to any database, so it meets only one that is known to be a study."""
    from optuna.exceptions import StorageInternalError

    if not path.is_file():
        raise FileNotFoundError(f"There is no study {path}. Check the name.")
    try:
        with closing(_connection(path)) as database:
            found = [database.execute(f"PRAGMA {each}").fetchone()[0] for each in ("application_id", "user_version")]
            is_whole = database.execute("PRAGMA quick_check").fetchone()[0] == "ok"
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        found, is_whole = [], False
    if not is_whole or found[0] != _APPLICATION:
        raise OSError(f"Cannot open {path}: it is damaged, or not a LatticeScope study. Name another.")
    if found[1] > VERSION:
        raise OSError(
            f"Cannot open {path}: its format is version {found[1]}, and this release reads {VERSION}. "
            "Upgrade LatticeScope."
        )
    with ExitStack() as stack:
        try:
            contents = _contents(study := stack.enter_context(_stored(path)))
        except Exception as error:  # Optuna, SQLAlchemy and JSON raise every kind there is
            raise OSError(
                f"Cannot open {path}: it is damaged, or another program has changed it "
                f"({type(error).__name__}: {' '.join(str(error).split()):.120}). Name another."
            ) from None
        try:
            yield study, *contents
        except StorageInternalError as error:
            raise OSError(f"Cannot write {path}: {getattr(error.__cause__, 'orig', error)}. Check the disk.") from None


def _contents(study: "Study") -> tuple[Problem, Findings]:
    trials = study.get_trials(deepcopy=False)
    for each in trials:
        ranges: dict[str, Any] = each.distributions
        is_within = all(ranges[name].low <= value <= ranges[name].high for name, value in each.params.items())
        if not is_within or ranges != trials[0].distributions:
            raise ValueError(f"trial {each.number} has other ranges")
    problem, found = Problem.of_json(study.user_attrs["problem"]), findings_of(study)
    for trial in found.trials:
        if record_of(Trial, [*trial]).settings.keys() != problem.parameters.keys():
            raise ValueError(f"trial {trial.number} has other settings")
    if found.verdict and not ({NOTHING, TUNED} <= found.verdict.scores.keys() and NOTHING in found.verdict.gains):
        raise ValueError("its verdict is not whole")
    return problem, found


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """By an empty database beside it, so that the study itself stays open to readers."""
    lock = path.resolve().with_name(f".{path.resolve().name}.lock")
    with closing(sqlite3.connect(lock, timeout=0, isolation_level=None)) as database:
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise OSError(f"Another search is using {path}. Wait for it, or name another study.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps a file that is open
                lock.unlink()
