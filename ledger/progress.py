"""How long work tells its caller how far it has come."""

from collections.abc import Callable

# Called with how much is done, and the total if that is known.
Progress = Callable[[int, int | None], None]


def halves(progress: Progress | None) -> tuple[Progress | None, Progress | None]:
    """One bar for two passes over the same events."""
    if progress is None:
        return None, None
    return (
        lambda done, total: progress(done, total and 2 * total),
        lambda done, total: progress((total or 0) + done, total and 2 * total),
    )
