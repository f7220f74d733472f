"""How soon a whole class has its first turn after Start: python -m tests.benchmarks.classes [STUDENTS]"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.clients import ReceiveOnlySocket
from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import Site


def get_cpu_seconds(site):
    fields = Path(f"/proc/{site.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class StudentSocketClient:
    """A student's connection to the class page's socket, which delivers the table."""

    def __init__(self, user):
        self.port, self.cookie = user.site.port, user.headers["Cookie"]
        self.frames = asyncio.Queue()

    async def connect_to_classroom(self, link):
        self.socket = await ReceiveOnlySocket.open(self.port, f"/ws/pages{link}", self.frames.put_nowait, self.cookie)
        await self.frames.get()

    async def wait_for_first_turn(self):
        """Return the time at which the first turn had arrived."""
        while b'name="turn" value="1"' not in await self.frames.get():
            pass
        return time.perf_counter()


async def measure_start(site, teacher, link, users):
    clients = [StudentSocketClient(user) for user in users]
    for client in clients:
        await client.connect_to_classroom(link)
    while f"with {len(clients)} students" not in teacher.get(f"{link}teach/").text:
        await asyncio.sleep(0.5)
    arrivals = asyncio.gather(*(client.wait_for_first_turn() for client in clients))
    cpu, started_at = get_cpu_seconds(site), time.perf_counter()
    await asyncio.to_thread(teacher.submit_user_form, f"{link}teach/start/", game=1)
    responded_at = time.perf_counter()
    last_arrival = max(await arrivals)
    print(f"{len(clients)} students: Start answered in {responded_at - started_at:.2f} s.")
    print(
        f"The last first turn came after {last_arrival - started_at:.2f} s, "
        f"and the server used {get_cpu_seconds(site) - cpu:.2f} s."
    )


def main(students=300):
    with tempfile.TemporaryDirectory() as directory, Site(directory, ELEUSIS_LIMITS="on") as site:
        teacher = HttpUser(site, "teacher")
        link = create_classroom(teacher, turn_seconds=600)
        users = [HttpUser(site, f"Student {number}") for number in range(int(students))]
        for user in users:
            user.submit_user_form(link, label=user.name)
        asyncio.run(measure_start(site, teacher, link, users))


if __name__ == "__main__":
    main(*sys.argv[1:])
