"""The CPU time of a `standard` episode through PettingZoo: python -m tests.benchmarks.rl_episode"""

import time
from statistics import median

from eleusis.rl import parallel_env

EPISODES = 20
BATCHES = 31


def play_episode(env, seed, masked):
    """Every seat acts at random. That needs no mask, since the choices that a mask would close are ignored."""
    _, infos = env.reset(seed=seed)
    while env.agents:
        masks = {agent: infos[agent]["action_mask"] if masked else None for agent in env.agents}
        *_, infos = env.step({agent: env.action_space(agent).sample(mask) for agent, mask in masks.items()})


def measure_episode_ms(env, batch, masked):
    start = time.process_time()
    for seed in range(batch * EPISODES, (batch + 1) * EPISODES):
        play_episode(env, seed, masked)
    return (time.process_time() - start) * 1000 / EPISODES


if __name__ == "__main__":
    env = parallel_env(preset="standard")
    for masked, label in ((False, "with no mask"), (True, "under the masks")):
        print(
            f"{median(measure_episode_ms(env, batch, masked) for batch in range(BATCHES)):.2f} ms an episode, {label}"
        )
