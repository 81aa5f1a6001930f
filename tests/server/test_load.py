"""A crowd of learners, a server that is killed, and a queue that must be fair."""

import asyncio
import threading
import time

from crowd import crowd_of, crowded_course, kill_now_and_then, require_nothing_lost_or_doubled
from dask_cluster import dask_cluster
from serving import COLOUR, DOUBLE, RIGHT

from lessonrun.server.answers.queue import MOST_EACH, FairQueue


def test_killed_under_load_it_loses_no_answer_and_counts_none_twice(tmp_path):
    async def sit(served, crowd):
        await asyncio.gather(*(one.start() for one in crowd))
        work = (one.work(seconds=5, every=0.4, share_of_code=0.04) for one in crowd)
        await asyncio.gather(kill_now_and_then(served, times=3, within=1.5), *work)
        await require_nothing_lost_or_doubled(served, crowd)

    with crowded_course(tmp_path, 20) as served:
        asyncio.run(sit(served, crowd_of(served, 20)))


def test_whoever_has_had_least_time_goes_next():
    queue, done, go = FairQueue(1), [], threading.Event()
    queue.add(0, go.wait)
    for person, seconds in [*[(1, 0.3)] * 3, *[(2, 0)] * 3]:
        queue.add(
            person,
            lambda person=person, seconds=seconds: (time.sleep(seconds), done.append(person)),
        )
    assert [queue.has_room(1, more) for more in (MOST_EACH - 4, MOST_EACH - 3)] == [True, False]
    emptied = queue.emptied(1)
    go.set()
    emptied.result(30)
    assert done == [1, 2, 2, 2, 1, 1]


def test_a_full_queue_keeps_the_answer_and_endless_code_holds_up_nobody(serve):
    limits = {"LESSONRUN_SERVER_QUEUE": "1", "LESSONRUN_SERVER_CHECK_SECONDS": "5"}
    served = serve(*DOUBLE, COLOUR, env=limits)
    ash, bo = served.computer("ash"), served.computer("bo")
    endless = {"type": "attempt", "checkpointId": "doubling", "answer": {"code": "while True: 1"}}
    reply = served.request("ash", "lessons/1/journal", {"entries": [endless]})
    assert reply.json()["entries"][0]["result"]["status"] == "queued"
    assert bo.write("double", RIGHT).answer("doubling") == "broken"
    assert "Too much is waiting" in str(bo.result)
    assert ash.answer("colour", "Teal") == "correct"

    ash.sees(), ash.sees()
    assert "ran for more than 5 s. No attempt was used" in str(ash.sees("doubling")["result"])
    assert bo.answer("doubling") == "correct"


def test_code_can_be_checked_on_a_cluster(serve, tmp_path):
    with dask_cluster(tmp_path, workers=1) as (client, _):
        ash = serve(*DOUBLE, options=["--cluster", client.scheduler.address]).computer("ash")
        assert ash.write("double", RIGHT).answer("doubling") == "correct"
        assert all(
            n > 1 for n in client.run(lambda dask_worker: dask_worker.state.executed_count).values()
        )
