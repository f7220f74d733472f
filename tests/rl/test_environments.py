"""Both environments satisfy their libraries' API contracts and use the real engine."""

import copy
from ast import literal_eval

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test, parallel_seed_test

from eleusis import BotError
from eleusis.rl import StripsEnv, parallel_env
from game.engines.core.replies import IllegalMoveError
from game.engines.strips.config import PRESETS
from game.engines.strips.game import STRIPS
from game.engines.strips.records.replay import verify_replay
from game.engines.strips.strip import STRIP_INDICES
from game.research.runner.headless import play_headless_match
from tests.test_docs import extract_code_blocks

pytestmark = pytest.mark.filterwarnings("error")

CONSTANTS = st.fixed_dictionaries(
    {
        "machines": st.integers(1, 3),
        "rounds": st.integers(2, 7),
        "testEvery": st.integers(2, 4),
        "testStrips": st.sampled_from([2, 6, 12]),
        "openingFacts": st.integers(0, 4),
        "experimentCost": st.sampled_from([0, 0.1, 10]),
        "knowledgePool": st.sampled_from([0, 200]),
        "citePot": st.sampled_from([0, 10]),
        "claimPrize": st.sampled_from([0, 200]),
        "claimPenalty": st.sampled_from([0, 50]),
        "catalogue": st.sampled_from(["starter", "classic", "frontier"]),
    }
)


def iter_random_steps(env, seed, *, masked=True):
    """Yield the result of each `env.step` in a game of random actions."""
    _, infos = env.reset(seed=seed)
    space = env.action_space("seat_0")
    space.seed(seed)
    while env.agents:
        step = env.step({agent: space.sample(infos[agent]["action_mask"] if masked else None) for agent in env.agents})
        infos = step[-1]
        yield step


@pytest.mark.parametrize("preset", ["standard", "race", "frontier"])
def test_the_libraries_own_checks_pass(preset):
    parallel_api_test(parallel_env(preset=preset))
    parallel_seed_test(lambda: parallel_env(preset=preset))
    check_env(gymnasium.make("eleusis/Strips-v0", preset=preset).unwrapped)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(CONSTANTS, st.integers(0, 1000), st.booleans())
def test_at_any_constants_the_rewards_add_up_to_the_scores_of_a_legal_game(constants, seed, masked):
    env = parallel_env(constants=constants)
    totals = np.zeros(5)
    for observations, rewards, *_ in iter_random_steps(env, seed, masked=masked):
        totals += list(rewards.values())
        assert all(observation in env.observation_space(agent) for agent, observation in observations.items())
    assert verify_replay(env.replay()).scores == pytest.approx(totals)


def test_what_has_been_returned_never_changes():
    steps, copies = [], []
    for step in iter_random_steps(parallel_env("race"), seed=3):
        steps.append(step)
        copies.append(copy.deepcopy(step))
    assert data_equivalence(tuple(steps), tuple(copies), exact=True)
    with pytest.raises(ValueError, match="read-only"):
        steps[0][-1]["seat_0"]["action_mask"][0][0] = 0


def test_both_environments_take_the_default_render_mode_of_none():
    for env in (parallel_env(render_mode=None), gymnasium.make("eleusis.rl:eleusis/Strips-v0", render_mode=None)):
        env.reset(seed=0)
        assert env.render_mode is None


def test_sampling_under_a_mask_reaches_every_open_choice_and_no_other():
    space = parallel_env(preset="race").action_space("seat_0")
    space.seed(0)
    mask = tuple(np.zeros(size, np.int8) for size in space.nvec)
    mask[0][[3, 100, 256]] = mask[1][1] = mask[3][:] = 1
    actions = [space.sample(mask) for _ in range(60)]
    assert all(action in space for action in actions)
    assert [set(component) for component in np.transpose(actions)[:4]] == [{3, 100, 256}, {1}, {0}, {0, 1}]
    with pytest.raises(AssertionError, match="mask length"):
        space.sample(mask[:-1])


def test_an_action_makes_the_move_that_it_names_and_the_mask_follows():
    env = parallel_env("race")

    def step_all_agents(action):
        infos = env.step(dict.fromkeys(env.agents, action))[-1]
        return [int(part.sum()) for part in infos["seat_0"]["action_mask"]]

    _, infos = env.reset(seed=1)
    assert [part.sum() for part in infos["seat_0"]["action_mask"]] == [257, 1, 69, 1, 1, 1, 1]
    assert step_all_agents([1 + STRIP_INDICES["RBGY"], 0, 0, 0, 0, 0, 0]) == [257, 2, 69, 1, 1, 1, 1]
    assert step_all_agents([0, 1, 1 + 44, 0, 0, 0, 0]) == [257, 1, 1, 1, 1, 1, 1]
    assert step_all_agents([0, 0, 1, 0, 0, 0, 0]) == [1, 1, 1, 2, 2, 2, 2]
    step_all_agents([9, 0, 0, 1, 0, 0, 1])
    while env.agents:
        step_all_agents([0] * 7)
    seat_events = [event for event in env.replay()["events"] if event.get("seat") == 0]
    assert [event["kind"] for event in seat_events[:5]] == ["experiment", "disclose", "skip", "skip", "answer"]
    assert (seat_events[0]["strip"], seat_events[1]["mode"]) == ("RBGY", "publish")
    assert [event["claim"] for event in seat_events if "claim" in event] == ["STARTS R"]
    assert seat_events[4]["answers"] == ["pass", "fail", "fail", "pass"]


def test_a_seed_deals_the_same_game_as_everywhere_else_and_later_games_follow_from_it():
    def collect_rule_ids(env):
        env.reset(seed=7)
        rule_ids = []
        for _ in range(4):
            while env.agents:
                env.step(dict.fromkeys(env.agents, [0] * 9))
            rule_ids.append(env.replay()["config"]["ruleId"])
            env.reset()
        return rule_ids

    first = collect_rule_ids(parallel_env("quick"))
    assert first == collect_rule_ids(parallel_env("quick"))
    assert first[0] == play_headless_match(STRIPS, PRESETS["quick"].config, ["freerider"] * 5, 7).rule.id
    assert len(set(first)) > 1


def test_the_learner_takes_every_seat_in_turn_and_earns_that_seats_score():
    env = StripsEnv("race", bots=["student", "postdoc", "professor", "hoarder"])
    env.action_space.seed(0)
    seats = []
    for seed in range(5):
        _, info = env.reset(seed=seed)
        total, terminated = 0.0, False
        while not terminated:
            assert env.action_masks().tolist() == np.concatenate(info["action_mask"]).tolist()
            _, reward, terminated, _, info = env.step(env.action_space.sample(info["action_mask"]))
            total += reward
        results = verify_replay(env.replay())
        names = env.replay()["policyNames"]
        assert sorted(names) == ["hoarder", "learner", "postdoc", "professor", "student"]
        seats.append(names.index("learner"))
        assert results.scores[seats[-1]] == pytest.approx(total)
    assert sorted(seats) == [0, 1, 2, 3, 4]


def test_a_users_function_can_be_an_opponent_and_its_errors_name_the_game():
    def decide(observation):
        return {"experiment": "RBGY" if observation["turn"] == 1 else "purple"}

    env = StripsEnv("quick", bots=[decide, "freerider", "freerider", "freerider"])
    env.reset(seed=12)
    observation, *_ = env.step([0] * 9)
    experiments = observation[env.slices["scoreboard"]].reshape(5, 9)[:, 5]
    assert sorted(experiments) == [0, 0, 0, 0, 1 / 8]
    with pytest.raises(BotError, match="seed 12, decide made an illegal move in turn 2"):
        env.step([0] * 9)


@pytest.mark.parametrize("action", [3, None, "RBGY", [0] * 8, [0] * 10, [257] + [0] * 8, [-1] + [0] * 8, [0.5] * 9])
def test_a_bad_action_is_refused_and_costs_no_turn(action):
    env, control_env = parallel_env(), parallel_env()
    env.reset(seed=0)
    control_env.reset(seed=0)
    valid_actions = dict.fromkeys(env.agents, [1] + [0] * 8)
    with pytest.raises(IllegalMoveError, match="An action is 9 whole numbers"):
        env.step(valid_actions | {"seat_4": action})
    assert data_equivalence(env.step(valid_actions), control_env.step(valid_actions), exact=True)


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="Choose from: race"):
        parallel_env("fast")
    with pytest.raises(ValueError, match="rounds must be a whole number from 2 to 60"):
        StripsEnv(constants={"rounds": 100})
    with pytest.raises(ValueError, match="bots must be a list of 4"):
        StripsEnv(bots=["openbook"])
    env = parallel_env("quick")
    with pytest.raises(ResetNeeded):
        env.step({})
    env.reset()
    with pytest.raises(IllegalMoveError, match="an action for each of"):
        env.step({"seat_0": [0] * 9})
    with pytest.raises(RuntimeError, match="Only a game that has ended"):
        env.replay()
    list(iter_random_steps(env, seed=0))
    with pytest.raises(ResetNeeded):
        env.step({})


def test_the_manuals_examples_run(capsys):
    for example in extract_code_blocks("docs/training.md", "python"):
        exec(example, {})
    scores, score = map(literal_eval, capsys.readouterr().out.splitlines())
    assert (len(scores), type(score)) == (5, float)
