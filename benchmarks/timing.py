"""Time calls side by side, and word the result."""

from collections.abc import Callable
from time import perf_counter

Call = Callable[[], object]


def best_time(
    call: Call, budget: float = 0.2, clock: Callable[[], float] = perf_counter
) -> float:
    """The shortest run within ``budget`` seconds, of two at least unless long."""
    times: list[float] = []
    total = 0.0
    while total < budget or (len(times) < 2 and total < 15 * budget):
        start = clock()
        call()
        times.append(clock() - start)
        total += times[-1]
    return min(times)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:6.2f} {unit:2}"
    return f"{seconds * 1e6:6.1f} µs"


def faster(case: str, ours: Call, peers: dict[str, Call], pixels: int = 0) -> str:
    """How many times faster we are than each peer."""
    time = best_time(ours)
    times = {name: best_time(call) for name, call in peers.items()}
    # Again, so that a passing disturbance does not fall on one side only.
    time = min(time, best_time(ours))
    rate = f"{pixels / time / 1e6:5.0f} Mpixel/s" if pixels else ""
    ratios = "  ".join(f"{other / time:6.1f}× {name}" for name, other in times.items())
    return f"{case:44} {duration(time)} {rate}  {ratios}"


def costs(case: str, ours: Call, name: str, baseline: Call) -> str:
    """How many times longer we take than a baseline."""
    pairs = [(best_time(ours), best_time(baseline)) for _ in range(2)]
    time, base = map(min, zip(*pairs, strict=True))
    return f"{case:44} {duration(time)}  {time / base:6.2f}× the time of {name}"
