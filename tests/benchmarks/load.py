"""Load-test a temporary site through loopback sockets, and print each metric beside its target.

Usage: python -m tests.benchmarks.load [OPTIONS] [PART ...]
"""

import argparse
import asyncio
import os
import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

from tests.benchmarks.clients import SocketPlayer, SpectatorPool
from tests.cluster.servers import Cluster, ServerProcess, find_free_port
from tests.site import Site

DEFAULT_BOTS = "openbook,hoarder,freerider,strategist"
LONGEST_CONFIG = {"rounds": 60, "testEvery": 20}
PERIOD = 5
RUSH_SECONDS = 60


class LoadTarget:
    """The sites under load, and the Python processes behind them."""

    def __init__(self, sites, servers):
        self.sites, self.ports = sites, [site.port for site in sites]
        self.processes = [psutil.Process(server.process.pid) for server in servers]

    def get_cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def get_rss_bytes(self):
        return sum(process.memory_info().rss for process in self.processes)

    async def create_seated_player(self, number=0, bots=DEFAULT_BOTS, **settings):
        site = self.sites[number % len(self.sites)]
        table = await asyncio.to_thread(
            site.create_table, ["open", *bots.split(",")], **{"turnSeconds": 600, **settings}
        )
        return await SocketPlayer(site.port).join_table_page(table["id"])


@contextmanager
def start_load_target(cluster, limits="off"):
    with (
        tempfile.TemporaryDirectory() as directory,
        Cluster(directory) if cluster else Site(directory, ELEUSIS_LIMITS=limits) as deployment,
    ):
        yield (
            LoadTarget(deployment.sites, deployment.daphnes + deployment.referees)
            if cluster
            else LoadTarget([deployment], [deployment])
        )


def print_metric(label, value, target=""):
    print(f"{label:<62}{value:>16}   {target and 'target: ' + target}", flush=True)


def format_p95(seconds):
    return f"{1000 * quantiles(seconds, n=20, method='inclusive')[-1]:.0f} ms"


async def play_with_spectators(load_target, size):
    """Play 20 turns with `size` spectators. Return their memory, turn latencies, total CPU and a frame."""
    player, spectators = await load_target.create_seated_player(config=LONGEST_CONFIG, gallery="open"), SpectatorPool()
    await spectators.add_sockets(load_target.ports, f"/ws/pages/t/{player.code}/", len(load_target.ports))
    baseline_bytes = load_target.get_rss_bytes()
    await spectators.add_sockets(load_target.ports, f"/ws/pages/t/{player.code}/", size)
    cpu, latencies, frames = load_target.get_cpu_seconds(), [], []
    for _ in range(20):
        start = time.perf_counter()
        await asyncio.gather(spectators.wait_for_all_frames(), player.choose_move())
        latencies.append(time.perf_counter() - start)
        frames.append(spectators.frame)
        await asyncio.sleep(0.1)
    metrics = (
        load_target.get_rss_bytes() - baseline_bytes,
        latencies,
        load_target.get_cpu_seconds() - cpu,
        sorted(frames, key=len)[10],
    )
    spectators.close(), player.close()
    return metrics


async def measure_spectators(load_target, options):
    memory, latencies, _, frame = await play_with_spectators(load_target, size := options.spectators)
    print_metric(
        f"{size:,} spectators: last move to last receipt, median of 20", f"{1000 * median(latencies):.0f} ms", "400 ms"
    )
    print_metric(f"  memory of each, with {len(frame) / 1000:.1f} kB frames", f"{memory / size / 1000:.0f} kB", "50 kB")


async def measure_fanout(load_target, options):
    _, _, cpu, frame = await play_with_spectators(load_target, 2000)
    cpu_per_frame, port = cpu / 20 / 2000, find_free_port()
    site = Site(load_target.sites[0].directory).connect_to_port(
        port
    )  # With the in-memory layer, even beside a cluster.
    command = [Path(sys.executable).with_name("daphne"), "-v0", f"-p{port}", "tests.benchmarks.group_send:application"]
    with ServerProcess(command, site.directory / "plain.log", port, env=site.environment) as server:
        baseline, members = LoadTarget([site], [server]), SpectatorPool()
        await members.add_sockets([port], "/", 2000)
        with site.open_socket("/") as sender:
            cpu = baseline.get_cpu_seconds()
            for _ in range(3):
                await asyncio.gather(members.wait_for_all_frames(), asyncio.to_thread(sender.send, frame.decode()))
            baseline_cpu_per_frame = (baseline.get_cpu_seconds() - cpu) / 3 / 2000
        members.close()
    print_metric("2,000 spectators: CPU a frame, playing the turn included", f"{cpu_per_frame * 1e6:.0f} µs")
    print_metric(
        f"  as a share of plain group_send's {baseline_cpu_per_frame * 1e6:.0f} µs",
        f"1/{baseline_cpu_per_frame / cpu_per_frame:.1f}",
        "1/8",
    )


async def measure_tables(load_target, options):
    """One table in 20 advances on its deadline, and the rest on a move."""
    size, latencies = options.tables, []
    table_options = {"preset": options.preset} if options.preset else {"config": LONGEST_CONFIG}
    players = [
        await load_target.create_seated_player(n, options.bots, **table_options) for n in range(size - size // 20)
    ]
    idle_players = [
        await load_target.create_seated_player(n, options.bots, **table_options, turnSeconds=PERIOD)
        for n in range(size // 20)
    ]
    start, cpu = time.perf_counter(), load_target.get_cpu_seconds()

    async def play_table(number, player):
        for turn in range(options.turns):
            await asyncio.sleep(start + options.period * (turn + number / len(players)) - time.perf_counter())
            latencies.append(await player.choose_move())

    await asyncio.gather(*(play_table(*numbered) for numbered in enumerate(players)))
    seconds, cpu = time.perf_counter() - start, load_target.get_cpu_seconds() - cpu
    deadline_delays = [seconds for idle_player in idle_players for seconds in idle_player.deadline_delays]
    print_metric(
        f"{size} tables: last move to the player's page, p95", format_p95(latencies), "25 ms, or 100 in a cluster"
    )
    print_metric("  median", f"{1000 * median(latencies):.0f} ms")
    print_metric("  deadline to the player's page, p95", format_p95(deadline_delays), "250 ms")
    print_metric("  and at worst", f"{1000 * max(deadline_delays):.0f} ms")
    print_metric("  moves a second", f"{len(latencies) / seconds:.0f}", f"{len(players) / options.period:.0f}")
    print_metric("  CPU a turn", f"{1000 * cpu / (len(latencies) + len(deadline_delays)):.1f} ms")
    print_metric("  memory", f"{load_target.get_rss_bytes() / 1e6:.0f} MB")
    for player in players + idle_players:
        player.close()


async def measure_overload(load_target, options):
    """More people press Play now than the site can serve, each from a loopback address of their own."""
    start, cpu, latencies, rejected_visitors = time.perf_counter(), load_target.get_cpu_seconds(), [], []

    async def simulate_visitor(number):
        await asyncio.sleep(number / options.arrivals)
        player = SocketPlayer(
            load_target.ports[number % len(load_target.ports)], f"127.1.{number // 250}.{number % 250 + 1}"
        )
        if not await player.play_now():
            rejected_visitors.append(number)
            return
        while not player.done and time.perf_counter() - start < RUSH_SECONDS:
            await asyncio.sleep(options.period)
            latencies.append(await player.choose_move())
        player.close()

    await asyncio.gather(*map(simulate_visitor, range(visitors := options.arrivals * RUSH_SECONDS)))
    seconds = time.perf_counter() - start
    print_metric(f"{visitors:,} press Play now in {RUSH_SECONDS} s, and are refused", f"{len(rejected_visitors):,}")
    print_metric("  the others' last move to their page, p95", format_p95(latencies))
    print_metric("  median", f"{1000 * median(latencies):.0f} ms")
    print_metric("  and at worst", f"{1000 * max(latencies):.0f} ms")
    print_metric("  moves a second", f"{len(latencies) / seconds:.0f}")
    print_metric("  share of a core", f"{(load_target.get_cpu_seconds() - cpu) / seconds:.0%}")


async def measure_long_games(load_target, options):
    async def play_table(number, config):
        player, latencies = await load_target.create_seated_player(number, config=config), []
        while not player.done:
            latencies.append(await player.choose_move())
        player.close()
        return latencies

    longest = [await play_table(number, LONGEST_CONFIG) for number in range(9)]
    first, last = (1000 * median(latencies[turn - 1] for latencies in longest) for turn in (1, 60))
    print_metric(
        f"Turn 60 ({last:.1f} ms) against turn 1 ({first:.1f} ms), median of 9", f"{last / first:.1f}x", "about 2x"
    )
    memory = []
    for _ in range(5):
        for _ in range(options.games // 20):
            await asyncio.gather(*(play_table(number, {"rounds": 4, "testEvery": 4}) for number in range(4)))
        memory.append(f"{load_target.get_rss_bytes() / 1e6:.0f}")
    print_metric(f"Memory in MB after each fifth of {options.games} five-turn games", " ".join(memory), "flat")


if __name__ == "__main__":
    parts = {
        "crowd": measure_spectators,
        "fanout": measure_fanout,
        "tables": measure_tables,
        "rush": measure_overload,
        "games": measure_long_games,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    parser.add_argument("--cluster", action="store_true", help="two Daphnes and two referees, on PostgreSQL and Redis")
    parser.add_argument("--spectators", type=int, default=10_000)
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--preset", help="of those tables (default: quick, made 60 rounds long)")
    parser.add_argument("--period", type=float, default=PERIOD, help="the seconds between a player's moves")
    parser.add_argument("--turns", type=int, default=8, help="at each of those tables, up to 63")
    parser.add_argument("--bots", default=DEFAULT_BOTS, help="the rivals at those tables (default: %(default)s)")
    parser.add_argument("--arrivals", type=int, default=25, help="in each second of the rush (default: %(default)s)")
    parser.add_argument("--games", type=int, default=1000)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for name in options.parts or parts:
        with start_load_target(options.cluster, "on" if name == "rush" else "off") as load_target:
            asyncio.run(asyncio.wait_for(parts[name](load_target, options), 900))
        print_metric(f"  load average, on {os.cpu_count()} cores", f"{os.getloadavg()[0]:.1f}")
