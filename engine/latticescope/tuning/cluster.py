"""Spread items over this process, a Dask cluster on this machine, or one that is already running."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from latticescope.backend import cpu
from latticescope.operators import checkpoint, report
from latticescope.operators.progress import hushed

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 256
_TICK_SECONDS = 0.2
_CONNECT_SECONDS = 10
_NO_PAGES: dict[str, list[str]] = {"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}


class Crew:
    """Does items one after another, on the calling thread."""

    is_remote = False

    @property
    def width(self) -> int:
        """How many items can be worked on at once."""
        return 1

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
        self._client = client
        self._width = 0
        self._count_threads()

    @property
    def width(self) -> int:
        return max(self._width, 1)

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
                    future = self._client.submit(_call, _Sealed(function, item), pure=False)
                    under_way[future] = item
                    future.add_done_callback(finished.put)
                if not under_way:
                    return
                future = self._next(finished)
                item = under_way.pop(future)
                yield item, self._result(future, item, if_lost)
        finally:
            for future in under_way:
                future.release()

    def _next(self, finished: "SimpleQueue[Any]") -> Any:
        while True:
            checkpoint()
            try:
                return finished.get(timeout=_TICK_SECONDS)
            except Empty:
                self._count_threads()  # workers come and go
                if not self._width:
                    report("Waiting for a worker", 0)

    def _result(self, future: Any, item: Item, if_lost: Callable[[Item], Result] | None) -> Any:
        from distributed import CancelledError, KilledWorker

        try:
            return future.result()
        except KilledWorker:
            if if_lost is None:
                raise OSError("One item killed every worker that took it. They may be short of memory.") from None
            return if_lost(item)
        except CancelledError:
            raise self._gone() from None

    def _count_threads(self) -> None:
        if self._client.status != "running":
            raise self._gone()
        try:
            self._width = sum(self._client.nthreads().values())
        except OSError:
            raise self._gone() from None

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
        yield _DaskCrew(stack.enter_context(_client(scheduler if workers is None else _local(stack, workers))))


def _local(stack: ExitStack, workers: int) -> Any:
    """On loopback, with no dashboard. The workers share out the cores."""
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
        env={"NUMBA_NUM_THREADS": str(max(cpu.THREADS // workers, 1))},
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(cluster)


def _client(cluster: Any) -> Any:
    from distributed import Client

    if isinstance(cluster, str) and not cluster.rpartition(":")[2].isdecimal():
        raise ValueError(f"The scheduler's address must be like tcp://host:8786, not {cluster!r}.")
    try:
        return Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise ConnectionError(f"No Dask scheduler answers at {cluster}. Start one with `dask scheduler`.") from None
