"""Do one job on many files, and on a later run only on those that need it.

A worker writes its result aside, and the coordinator alone moves it into place. So a worker that dies, or one that
outlives its coordinator, leaves no output that is partial or off the record.
"""

import hashlib
import json
import os
import secrets
import socket
import stat
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from latticescope.io import noticing
from latticescope.operators import Cancelled
from latticescope.tuning.cluster import Crew
from latticescope.tuning.ledger import Entry, Ledger, ledger_of

_AHEAD = 2  # a worker's next file is there before it is needed
_BLOCK_BYTES = 1 << 20
_LOST = "Every worker that took it died. It may need more memory than they have."
_FOREIGN = "was made from another input, or by another command"
_EDITED = "has been changed since a batch wrote it"
_UNRECORDED = "exists, and no batch wrote it"


@dataclass(frozen=True, slots=True)
class Task:
    """One output, and all that it depends on."""

    job: str  # such as "filter". One job does not replace another's outputs
    label: str  # for messages
    output: str  # relative to the output folder
    inputs: Mapping[str, str] = field(default_factory=dict)  # the paths of files by their roles, the main one first
    settings: Mapping[str, Any] = field(default_factory=dict)  # plain JSON data
    trouble: str = ""  # why it cannot be done, where that is already known


@dataclass(frozen=True, slots=True)
class Receipt:
    task: Task
    state: Literal["written", "skipped", "failed"]
    trouble: str = ""
    lines: Sequence[str] = ()  # what the work had to say
    notices: Sequence[str] = ()
    entry: Entry | None = None


Work = Callable[[Task, Path], Sequence[str]]


def run_batch(
    work: Work, tasks: Iterable[Task], folder: Path, *, overwrite: bool = False, team: Crew | None = None
) -> Generator[Receipt, None, None]:
    """A receipt for each task as it ends. `work(task, path)` writes the file `path`, and must pickle for a cluster.

    Without `overwrite`, a file in `folder` is replaced only if this job made it from that input, and it has not
    changed since.
    """
    with ledger_of(folder.absolute()) as ledger:
        attempts = (_Attempt.of(task, work, ledger, overwrite) for task in tasks)
        for attempt, receipt in (team or Crew()).map(_Attempt.run, attempts, ahead=_AHEAD, if_lost=_Attempt.lost):
            yield attempt.concluded(receipt, ledger)


def digest_of(path: str | Path) -> str:
    try:
        if not stat.S_ISREG((path := Path(path)).stat().st_mode):  # a pipe would never end
            raise OSError(0, "it is not an ordinary file")
        digest = hashlib.sha256()  # `file_digest` clears a buffer that is larger than most images
        with path.open("rb", buffering=0) as file:
            while block := file.read(_BLOCK_BYTES):
                digest.update(block)
        return digest.hexdigest()
    except OSError as error:
        raise OSError(f"Cannot read {path}: {error.strerror}. Check the file.") from None


@dataclass(frozen=True)
class _Attempt:
    task: Task
    work: Work
    target: Path
    staged: Path
    entries: frozenset[Entry]
    found: object  # the target's `_stamp` at the start
    overwrite: bool

    @classmethod
    def of(cls, task: Task, work: Work, ledger: Ledger, overwrite: bool) -> "_Attempt":
        target = ledger.folder / task.output
        staged = ledger.staging / f"{secrets.token_hex(8)}{target.suffix}"
        return cls(task, work, target, staged, ledger.entries(task.output), _stamp(target), overwrite)

    def run(self) -> Receipt:
        """On a worker."""
        if self.task.trouble:
            return self._failed(self.task.trouble)
        if not self.staged.parent.is_dir():
            raise OSError(
                f"The worker on {socket.gethostname()} cannot see {self.staged.parents[2]}. "
                "Every machine must have the folders at the same paths."
            )
        try:
            return self._run()
        except Cancelled:
            raise
        except (ValueError, OSError, MemoryError) as error:
            return self._failed(str(error) or "Out of memory.")
        except Exception as error:  # whatever one file brings about, the rest are still wanted
            return self._failed(f"Something went wrong ({type(error).__name__}: {error}).")

    def _run(self) -> Receipt:
        digests = {role: digest_of(path) for role, path in self.task.inputs.items()}
        job, (role, source) = self.task.job, next(iter(self.task.inputs.items()))
        origin = _digest(job, _release(), self.task.settings, digests)
        entry = Entry("", origin, _digest(job, source), _digest(job, digests[role]))
        if self.found:
            content = digest_of(self.target) if self.target.is_file() else ""
            intact = [each for each in self.entries if each.content == content]
            if any(each.origin == origin for each in intact):
                return Receipt(self.task, "skipped")
            if not self.overwrite and not any(map(entry.has_the_owner_of, intact)):
                why = _FOREIGN if intact else _EDITED if self.entries else _UNRECORDED
                return self._failed(f"{self.target} {why}. Move it, or replace it with --overwrite.")
        self.staged.unlink(missing_ok=True)  # a worker may have died after writing it
        with noticing() as notices:
            lines = self.work(self.task, self.staged)
        entry = entry._replace(content=digest_of(self.staged))
        return Receipt(self.task, "written", "", lines, [self._reworded(each) for each in notices], entry)

    def lost(self) -> Receipt:
        return self._failed(_LOST)

    def concluded(self, receipt: Receipt, ledger: Ledger) -> Receipt:
        """On the coordinator."""
        try:
            if receipt.entry and _stamp(self.target) != self.found and not self.overwrite:
                return self._failed(f"{self.target} was changed while the batch ran, and is kept.")
            if receipt.entry:
                ledger.publish(self.task.output, self.staged, receipt.entry)
            return replace(receipt, task=self.task)
        except OSError as error:
            return self._failed(f"Cannot write {self.target}: {error.strerror}. Check what is at that place.")
        finally:
            with suppress(OSError):
                self.staged.unlink()

    def _failed(self, why: str) -> Receipt:
        return Receipt(self.task, "failed", self._reworded(why))

    def _reworded(self, message: str) -> str:
        named = message.replace(str(self.staged), str(self.target)).replace(self.staged.name, self.target.name)
        return " ".join(named.splitlines())


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@cache
def _release() -> str:
    return version("latticescope")
