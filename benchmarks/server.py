"""Put the class server under a crowd, on loopback. The crowd runs on the same cores.

python benchmarks/server.py [ENROLLED]   # 500 answer every five seconds, for a minute
python benchmarks/server.py killed       # the same, with the server killed ten times
"""

import asyncio
import json
import multiprocessing
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from crowd import (
    Learner,
    crowd_of,
    crowded_course,
    kill_now_and_then,
    require_nothing_lost_or_doubled,
)

AT_ONCE, EVERY, SECONDS, SHARE_OF_CODE = 500, 5, 60, 0.01


def bare_server(folder: Path, ports: multiprocessing.Queue) -> None:
    """Tornado and SQLite alone: each request is written to disk, and nothing is judged."""
    store = sqlite3.connect(folder / "bare.sqlite", isolation_level=None)
    store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)")

    class Keep(RequestHandler):
        def post(self):
            store.execute("INSERT INTO t VALUES (?)", [self.request.body])
            self.finish(
                {"entries": [json.loads(self.request.body)["entries"][0] | {"result": None}]}
            )

    async def serve():
        sockets = bind_sockets(0, "127.0.0.1", backlog=1024)
        HTTPServer(Application([(".*", Keep)])).add_sockets(sockets)
        ports.put(sockets[0].getsockname()[1])
        await asyncio.Event().wait()

    asyncio.run(serve())


def show(name: str, seconds: list[float]) -> float:
    cuts = statistics.quantiles([1000 * one for one in seconds], n=100, method="inclusive")
    print(f"{name:26} {len(seconds):6}  {cuts[49]:7.0f} {cuts[94]:7.0f} {1000 * max(seconds):8.0f}")
    return cuts[94]


async def watch(served, times: list[float], peak: list[int]) -> None:
    """Keep the live page open, with names, and note the server's own memory."""
    server = psutil.Process(served.pid)
    page = Learner("Marker", served.link("Marker"))
    while True:
        started = time.monotonic()
        await page.ask("room?names=1")
        times.append(time.monotonic() - started)
        peak.append(server.memory_info().rss)
        await asyncio.sleep(2)


async def start_all(crowd: list[Learner]) -> None:
    for at in range(0, len(crowd), AT_ONCE):
        await asyncio.gather(*(one.start() for one in crowd[at : at + AT_ONCE]))
        if at + AT_ONCE < len(crowd):  # Those who are not in the room have answered before.
            await asyncio.gather(*(one.work(0.05, 0.01, 0) for one in crowd[at : at + AT_ONCE]))
            for one in crowd[at : at + AT_ONCE]:
                one.leave()


async def measure(served, enrolled: int) -> None:
    everyone, started = crowd_of(served, enrolled), time.monotonic()
    await start_all(everyone)
    print(f"{enrolled} have fetched their copies, after {time.monotonic() - started:.0f} s")
    crowd, pages, memory = everyone[-AT_ONCE:], [], []
    watching = asyncio.create_task(watch(served, pages, memory))
    await asyncio.gather(*(one.work(SECONDS, EVERY, SHARE_OF_CODE) for one in crowd))
    watching.cancel()
    for one in crowd:
        one.leave()

    ports = multiprocessing.Queue()
    peer = multiprocessing.Process(target=bare_server, args=(served.folder, ports), daemon=True)
    peer.start()
    link = f"http://127.0.0.1:{ports.get()}/#none"
    bare = [Learner(one.name, link) for one in crowd]
    await asyncio.gather(*(one.work(SECONDS / 3, EVERY, 0) for one in bare))
    peer.kill()

    print(f"{'':26} {'count':>6}  {'50%':>7} {'95%':>7} {'most, ms':>8}")
    floor = show("bare Tornado and SQLite", [wait for one in bare for wait in one.waits])
    ours = show("verdicts", [wait for one in crowd for wait in one.waits])
    show("the live page", pages)
    print(
        f"95%: {ours / floor:.1f} times the bare server's. Peak memory: {max(memory) / 1e6:.0f} MB"
    )


async def killed(served) -> None:
    await start_all(crowd := crowd_of(served, AT_ONCE))
    work = (one.work(SECONDS, EVERY, SHARE_OF_CODE) for one in crowd)
    await asyncio.gather(kill_now_and_then(served, times=10, within=8), *work)
    await require_nothing_lost_or_doubled(served, crowd)
    answers = sum(len(one.given) for one in crowd)
    print(f"{answers} answers: none lost, none counted twice, and the same grades as from files")


if __name__ == "__main__":
    is_killed = sys.argv[1:] == ["killed"]
    size = int(sys.argv[1]) if sys.argv[1:] and not is_killed else AT_ONCE
    with tempfile.TemporaryDirectory() as name, crowded_course(Path(name), size) as server:
        asyncio.run(killed(server) if is_killed else measure(server, size))
