"""A small thread pool that disables the libraries' own."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from detectors.graph.store import get_thread_count

# Each thread holds a fold's vectors or a training sample, so more would cost memory.
MAX_THREAD_COUNT = 2


def run_in_threads[T](
    function: Callable[[T], None], items: Iterable[T], max_thread_count: int = MAX_THREAD_COUNT
) -> None:
    """Call `function` on each of `items`, with OpenMP and BLAS limited to one thread.

    Their threads spin while they wait, which costs minutes on a busy machine.
    """

    def run_single_threaded(item: T) -> None:
        # OpenMP keeps its limit for each thread.
        with threadpool_limits(1, user_api="openmp"):
            function(item)

    with (
        threadpool_limits(1, user_api="blas"),
        ThreadPoolExecutor(min(max_thread_count, get_thread_count())) as pool,
    ):
        list(pool.map(run_single_threaded, items))
