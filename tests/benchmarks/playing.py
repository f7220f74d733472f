"""What one game costs its players and spectators: python -m tests.benchmarks.playing"""

import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tests.research.llm.provider import MockProvider, MockReply, build_valid_strips_reply
from tests.site import Agent, Site, build_legal_move, wait_until

BOTS = ["openbook", "hoarder", "freerider", "strategist"]


def measure_seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_agents(site):
    for name, play in (("HTTP", Agent.play_out), ("the socket", Agent.play_out_by_socket)):
        seats = [site.join(site.create_table(["open", *BOTS], preset="standard")) for _ in range(7)]
        seconds = statistics.median(measure_seconds(lambda seat=seat, play=play: play(seat)) for seat in seats)
        print(f"An agent's standard game over {name}: {seconds:.2f} s (target: under 1)")


def measure_spectators(site):
    """Measure the bytes sent to a spectator of five `openbook` bots, at a real table's pace."""
    code = site.create_table(["openbook"] * 5, preset="standard")["id"]

    def count_received_bytes(path, end_marker):
        with site.open_socket(path) as socket:
            sizes = []
            while end_marker not in (frame := socket.recv(30)):
                sizes.append(len(frame.encode()))
        return sum(sizes) + len(frame.encode())

    page = len(site.http.get(f"/t/{code}/").content)
    with ThreadPoolExecutor() as executor:
        html = executor.submit(count_received_bytes, f"/ws/pages/t/{code}/", 'id="end"')
        patches = executor.submit(count_received_bytes, f"/ws/episodes/{code}/global/", '"complete"')
    kilobytes = (page + html.result()) / 1000, patches.result() / 1000
    print("To a spectator: {:.0f} kB of HTML, {:.0f} kB of JSON (target: 250)".format(*kilobytes))


def measure_cards(site):
    """Measure the time from posting a move to the frame that shows its verdict."""
    times = []
    for difficulty in ("easy", "medium", "hard") * 3:
        agent = site.join(site.create_table(["open"], game="cards", difficulty=difficulty, gallery="open"))
        with site.open_socket(f"/ws/pages/t/{agent.id}/") as page:
            page.recv(10)
            for turn in range(1, 21):
                move = build_legal_move(agent.observe()) | {"rule": f"card.rank > mainline[-1].rank - {turn % 12}"}
                start = time.perf_counter()
                if agent.call("moves/", move)["result"]["correct"]:
                    break
                while f'data-turn="{turn}"' not in page.recv(10):
                    pass
                times.append(1000 * (time.perf_counter() - start))
    median_ms, p95_ms = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"A Cards play reaches a page in {median_ms:.0f} ms, and {p95_ms:.0f} ms at p95 (target: under 100)")


def measure_models(site):
    """Beside an agent, a turn ends as soon as the models have moved. Five alone are held to a spectator's pace."""
    token = site.create_account("boss", staff=True)
    with MockProvider(lambda asked: MockReply(build_valid_strips_reply(asked), delay=1)) as provider:
        site.run_shell(
            f"LanguageModel.objects.create(name='m', provider='compatible', model='m', base_url={provider.url!r})"
        )
        seconds = measure_seconds(site.join(site.create_table(["open", *["model:m"] * 4], account=token)).play_out) / 12
        print(f"A turn with four one-second models: {seconds:.2f} s")
        code = site.create_table(["model:m"] * 5, account=token)["id"]
        seconds = measure_seconds(
            lambda: wait_until(lambda: all(s["moved"] for s in site.call_api(f"episodes/{code}/")["seats"]))
        )
        print(f"Five one-second models have all moved after {seconds:.2f} s (target: about 1)")
        print("Meanwhile:", end=" ")
        measure_agents(site)


def measure_engine(site):
    seats = ",".join(["openbook"] * 5)
    report = json.loads(
        site.run_management_command("simulate", "--seats", seats, "--episodes", "2000", "--jobs", "1", "--json").stdout
    )
    print(f"A standard episode of five openbook: {report['cpuMsPerEpisode']:.2f} ms of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Site(directory) as running:
        for measure in (measure_engine, measure_agents, measure_cards, measure_models, measure_spectators):
            measure(running)
