"""Run directories with chosen rewards, written without playing any episode. A reward of None is a lost episode."""

import csv
from itertools import count

import msgspec

from game.engines.strips.config import PRESETS
from game.research.evaluation.stored import FORMAT
from game.research.evaluation.suites.cards import CardsEvalRecord, CardsSeatRecord
from game.research.evaluation.suites.strips import StripsEvalRecord
from game.research.llm.failures import FailureKind
from game.research.runner.run_directory import RunDirectory

RIVAL_FAILED = "rival failed"
"""In place of a reward: the game was lost by another model at the same table."""


def write_cards_run(path, rewards, positions=None, **settings):
    """Each item of `rewards` is one rule's reward, or a list of its rollouts' rewards. The model is `path.name`."""
    lines = [
        _build_cards_line(path.name, f"{settings.get('split', 'test')}-{index}", "ab"[index % 2], rollout, reward)
        for index, rollouts in enumerate(rewards)
        for rollout, reward in enumerate(rollouts if isinstance(rollouts, list) else [rollouts])
    ]
    for position, line in zip(positions or count(), lines, strict=False):
        line.position = position
    return _write_run(path, lines, {"model": path.name, "seed": 1, **settings})


def write_strips_run(path, rewards_by_model, *, presets=("race",), seed=1, versus=False, **constants):
    """Each model has a reward for each seed, which it gets in every preset."""
    lines, positions = [], {}
    for model, rewards in rewards_by_model.items():
        for game_seed, reward in enumerate(rewards, seed):
            for preset in presets:
                position = positions.setdefault((versus or model, game_seed, preset), len(positions))
                line = StripsEvalRecord(model=model, preset=preset, seed=game_seed, rollout=0, position=position)
                if reward is None:
                    line.failures = {FailureKind.OUTAGE: 1}
                elif reward != RIVAL_FAILED:
                    line.ok, line.reward, line.failed_turns, line.turns = True, reward, 0, 12
                lines.append(line)
    configs = {name: msgspec.structs.replace(PRESETS[name].config, **constants) for name in presets}
    settings = {"game": "strips", "model": list(rewards_by_model), "preset": presets, "seed": seed, "versus": versus}
    return _write_run(path, lines, settings, constants=configs)


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def _build_cards_line(model, rule_id, family, rollout, reward):
    line = CardsEvalRecord(model=model, rule_id=rule_id, family=family, deal=0, rollout=rollout, team_size=1)
    if reward is not None:
        line.ok, line.reward, line.solved, line.turns_used = True, reward, reward > 0, round(100 * (1 - reward))
        seat = CardsSeatRecord(
            seat=0, reward=reward, individual_reward=reward, solved=line.solved, turns_used=line.turns_used,
            invalid_actions=0, early_abandonment=False, stop_condition="solved" if line.solved else "max_turns",
            unrunnable_hypotheses=0, team_solved=line.solved, team_size=1, team_capped_seconds=0,
        )  # fmt: skip
        line.seats = [seat]
    return line


def _write_run(path, lines, settings, **summary):
    path.mkdir()
    RunDirectory(path).write_summary({"format": FORMAT, "settings": settings, "complete": True, **summary})
    RunDirectory(path).write_records(lines)
    return path
