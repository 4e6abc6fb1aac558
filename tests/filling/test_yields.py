from itertools import count

from l2q_crawl.filling.strategy import LEAST_YIELD
from l2q_crawl.filling.yields import MoveYields, Situation

SITE_READ = Situation(calls=1, has_value=False, has_site=True, has_pages=True)


def test_a_columns_calls_end_after_a_run_of_misses_and_not_at_the_first():
    yields = MoveYields()

    for misses in count():
        if yields.chance(SITE_READ, "fax", rows=misses) < LEAST_YIELD:
            break
        yields.note(SITE_READ, "fax", 0)

    assert 5 < misses <= 10
