"""A bank of two rules, scripted models for each game, and a harness that runs `eval` on them."""

import json
import re
import zlib

from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.strip import STRIPS
from tests.commands import run_command
from tests.research.llm.provider import MockReply

BANK = 'rule_id,code,family\n001,card.color == "red",colour\n002,card.rank > 6,rank\n'


def parse_hand(request):
    hand = re.search(r"Your hand: (.*)\.", request.input_texts[0])[1].split()
    for played, drawn in re.findall(r"Turn \d+: (\w+) \w+\. You drew (\w+)", " ".join(request.input_texts)):
        hand.remove(played)
        hand.append(drawn)
    return hand


def build_play_reply(request, rule="False", **extra):
    return MockReply(calls=[("play", {"card": parse_hand(request)[0], "rule": rule})], **extra)


def build_solo_reply(request):
    """One invalid action and two wrong plays; then red on play 3, and from play 4 on, a wrong guess at high ranks."""
    step = len(request.input_texts)
    if step == 1:
        return MockReply(calls=[("play", {"card": "joker", "rule": ""})])
    return build_play_reply(request, {4: "card.suit in ('hearts', 'diamonds')"}.get(step, "card.rank > 7"))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def infer_strips_rules(request):
    """Deduce the first rule that fits all that a Strips prompt shows, and another that does not."""
    evidence = re.findall(r"\b([RBGY]{4}) (PASS|FAIL)", request.input_texts[0])
    fits_by_rule = {
        rule: all(rule.get_verdict(strip).upper() == verdict for strip, verdict in evidence)
        for rule in get_catalogue("classic").rules
    }
    return max(fits_by_rule, key=fits_by_rule.get), min(fits_by_rule, key=fits_by_rule.get)


def build_strips_reply(request, *, right=1.0, publish=True, lie=False):
    """Answer a share of each test by the evidence, and the rest against it."""
    rule, refuted = infer_strips_rules(request)
    test_strips = re.findall(r"\b[RBGY]{4}\b", request.input_texts[0].rpartition("\n\n")[2].splitlines()[0])
    answers = [
        (rule.get_verdict(strip) == "pass") == (n < right * len(test_strips)) for n, strip in enumerate(test_strips)
    ]
    experiment = STRIPS[zlib.crc32(request.input_texts[0].encode()) % len(STRIPS)]
    hypothesis = (refuted if lie else rule).name
    return json.dumps({"experiment": experiment, "answers": answers, "publish": publish, "hypothesis": hypothesis})


class EvalHarness:
    def __init__(self, directory):
        self.out = directory / "out"
        (directory / "bank.csv").write_text(BANK)
        self.arguments = ["eval", "--dataset", str(directory / "bank.csv"), "--max-turns", "10", "--out", str(self.out)]

    def run(self, provider, *extra):
        models = [] if "-m" in extra else ["-m", "m"]
        return run_command(*self.arguments, *models, "--base-url", provider.url, *extra)

    @property
    def episodes(self):
        return sorted(read_jsonl(self.out / "episodes.jsonl"), key=lambda line: line["position"])

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def read_episode_trace(self, episode):
        return json.loads((self.out / episode["trace"]).read_text())
