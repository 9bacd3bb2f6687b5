"""Spread items over this process, a Dask cluster on this machine, or one that is already running."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from importlib.util import find_spec
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from latticescope.operators import checkpoint, report
from latticescope.operators.progress import hushed

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 256
_TICK_SECONDS = 0.2
_COUNT_SECONDS = 1
_CONNECT_SECONDS = 10
_NO_PAGES: dict[str, list[str]] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}


class Crew:
    """Does items one after another, on the calling thread."""

    is_remote = False
    width = 1  # how many items can be worked on at once

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        ahead: int = 1,
        if_lost: Callable[[Item], Result] | None = None,
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, in the order in which they finish. What `function` raises is raised here.

        An item is taken only when fewer than `ahead` × `width` are under way, so it may depend on earlier results.
        One whose worker dies is done again elsewhere. If it kills worker after worker, `if_lost` gives its result.
        """
        for item in items:
            checkpoint()
            with hushed():
                result = function(item)
            yield item, result


class _DaskCrew(Crew):
    is_remote = True

    def __init__(self, client: Any) -> None:
        self._client, self._next_count = client, 0.0
        self._look_around()

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        ahead: int = 1,
        if_lost: Callable[[Item], Result] | None = None,
    ) -> Iterator[tuple[Item, Result]]:
        waiting, finished = iter(items), SimpleQueue[Any]()
        under_way: dict[Any, Item] = {}
        try:
            while True:
                for item in islice(waiting, max(ahead * self.width - len(under_way), 0)):
                    self._require_scheduler()
                    under_way[future := self._client.submit(_call, _Sealed(function, item), pure=False)] = item
                    future.add_done_callback(finished.put)
                if not under_way:
                    return
                item = under_way.pop(future := self._next(finished))
                yield item, self._result(future, item, if_lost)
        finally:
            for future in under_way:
                future.release()

    def _next(self, finished: "SimpleQueue[Any]") -> Any:
        while True:
            checkpoint()
            self._look_around()
            with suppress(Empty):
                return finished.get(timeout=_TICK_SECONDS)

    def _result(self, future: Any, item: Item, if_lost: Callable[[Item], Result] | None) -> Any:
        from distributed import CancelledError, KilledWorker
        from distributed.comm import CommClosedError

        try:
            return future.result()
        except KilledWorker:
            if if_lost is None:
                raise OSError("One item killed every worker that took it. They may be short of memory.") from None
            return if_lost(item)
        except (CancelledError, CommClosedError):
            raise self._gone() from None

    def _look_around(self) -> None:
        """Workers come and go."""
        self._require_scheduler()
        if time.monotonic() >= self._next_count:
            try:
                threads = sum(self._client.nthreads().values())
            except OSError:
                raise self._gone() from None
            self.width, self._next_count = max(threads, 1), time.monotonic() + _COUNT_SECONDS
            if not threads:
                report("Waiting for a worker", 0)

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._gone()

    def _gone(self) -> OSError:
        return ConnectionError("The scheduler has gone. Start it, and run this again to go on from here.")


class _Sealed:
    """Keeps Dask from searching an item's tuples and dicts for tasks."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item


def _call(sealed: _Sealed) -> Any:
    return sealed.function(sealed.item)


@contextmanager
def crew(scheduler: str | None = None, workers: int | None = None) -> Iterator[Crew]:
    """The workers of the Dask `scheduler` at this address, or so many new `workers` here, or else this process."""
    if scheduler is None and workers is None:
        yield Crew()
        return
    if scheduler is not None and workers is not None:
        raise ValueError("Give a scheduler or a number of workers, and not both.")
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise ValueError(f"workers must be from 1 to {MOST_WORKERS}, not {workers}.")
    if not find_spec("distributed"):
        raise OSError("Workers need Dask. Install it with: pip install 'latticescope[cluster]'")
    with ExitStack() as stack:
        client = stack.enter_context(_client(scheduler if workers is None else _local(stack, workers)))
        _require_this_release(client)
        yield _DaskCrew(client)


def _local(stack: ExitStack, workers: int) -> Any:
    """On loopback, with no dashboard. Each worker has this process's number of threads, and so rounds as it does."""
    import dask
    from distributed import LocalCluster

    stack.enter_context(dask.config.set(_NO_PAGES))
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Dask listens for HTTP even with no dashboard
        memory_limit=0,  # the engine refuses what does not fit; an even share would refuse more
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(cluster)


def _require_this_release(client: Any) -> None:
    """Dask's scheduler unpickles each item too."""
    own = version("latticescope")
    try:
        found = {client.run_on_scheduler(version, "latticescope"), *client.run(version, "latticescope").values()}
    except ImportError:
        found = {"none"}
    for other in found - {own}:
        raise OSError(f"The scheduler and every worker need LatticeScope {own}, and one has {other}. Install it there.")


def _client(cluster: Any) -> Any:
    from distributed import Client

    if isinstance(cluster, str) and not cluster.rpartition(":")[2].isdecimal():
        raise ValueError(f"The scheduler's address must be like tcp://host:8786, not {cluster!r}.")
    try:
        return Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise ConnectionError(f"No Dask scheduler answers at {cluster}. Start one with `dask scheduler`.") from None
