"""Train a Strips player with sb3-contrib's MaskablePPO, and compare it with random play.

In the project's root directory:

    pip install -e '.[rl]' sb3-contrib
    python examples/train_strips.py
"""

import argparse
from collections.abc import Callable
from statistics import mean, stdev

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from eleusis.rl import StripsEnv

OPPONENTS = ["openbook", "openbook", "hoarder", "freerider"]
OBSERVATION_PARTS = ["clock", "pending", "test_votes"]
"""A short run learns faster from a few parts of the observation than from all of it."""
TEST_SEEDS = range(1_000_000, 1_000_300)


def make_env() -> gymnasium.Env:
    env = StripsEnv(preset="quick", bots=OPPONENTS)
    selected_indices = np.r_[*(env.slices[part] for part in OBSERVATION_PARTS)]
    space = gymnasium.spaces.Box(-1, 1, selected_indices.shape)
    return gymnasium.wrappers.TransformObservation(env, lambda observation: observation[selected_indices], space)


def evaluate_policy(label: str, env: gymnasium.Env, choose_action: Callable[[np.ndarray, dict], np.ndarray]) -> None:
    """Play each of `TEST_SEEDS`, and print the mean score with its standard error."""
    scores = []
    for seed in TEST_SEEDS:
        observation, info = env.reset(seed=seed)
        score, terminated = 0.0, False
        while not terminated:
            observation, reward, terminated, _, info = env.step(choose_action(observation, info))
            score += float(reward)
        scores.append(score)
    print(f"{label:>14}: ${mean(scores):.2f} ± {stdev(scores) / len(scores) ** 0.5:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a Strips player, and compare it with random play.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stages", type=int, default=4, help="how many times to train for 10,240 steps")
    options = parser.parse_args()
    torch.set_num_threads(1)

    env = make_env()
    env.action_space.seed(options.seed)
    evaluate_policy("random play", env, lambda observation, info: env.action_space.sample(info["action_mask"]))

    vector_env = make_vec_env(make_env, n_envs=16, seed=options.seed)
    model = MaskablePPO(
        "MlpPolicy",
        vector_env,
        n_steps=64,
        batch_size=256,
        n_epochs=4,
        learning_rate=3e-3,
        gamma=0.9,
        seed=options.seed,
    )

    def predict_action(observation: np.ndarray, info: dict) -> np.ndarray:
        action, _ = model.predict(observation, action_masks=np.concatenate(info["action_mask"]))
        return action

    evaluate_policy("0 steps", env, predict_action)
    for _ in range(options.stages):
        model.learn(10_240, reset_num_timesteps=False)
        evaluate_policy(f"{model.num_timesteps:,} steps", env, predict_action)


if __name__ == "__main__":
    main()
