import threading

import pytest

from ledger.sources.ahead import ahead


def test_results_come_in_order_and_an_error_is_raised_in_its_turn():
    results = ahead(lambda n: 12 // n, [1, 2, 3, 4, 6, 12, 0, 1], 2)
    assert [next(results)[1] for _ in range(6)] == [12, 6, 4, 3, 2, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_closing_waits_for_no_work_and_drops_what_has_not_begun():
    release, begun = threading.Event(), []

    def work(n):
        begun.append((n, threading.current_thread()))
        if n:
            release.wait(30)

    results = ahead(work, range(100), 1)
    next(results)
    results.close()
    release.set()
    thread = begun[0][1]
    thread.join(30)
    assert thread.daemon and not thread.is_alive() and len(begun) <= 2
