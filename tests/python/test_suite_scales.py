"""The scores that normalise the suites are those that docs/suites.md describes."""

import re

import evocade
import numpy as np
import pytest

SUITE_ROW = re.compile(r"^\| `([\w-]+)` \| `([\w-]+)` \| (\S+) \| (\S+) \|$", re.M)
HARD_OPTIONS = {"difficulty": "hard", "observation": "raw"}


def measure_random_play(game, episode_count, **options):
    """Returns the score of each environment's first episode under uniformly random actions."""
    envs = evocade.VectorEnv(game, num_envs=episode_count, **options)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    scores = np.full(episode_count, np.nan)
    while np.isnan(scores).any():
        _, _, terminated, truncated, info = envs.step(envs.action_space.sample())
        is_first_end = (terminated | truncated) & np.isnan(scores)
        if is_first_end.any():
            scores[is_first_end] = info["score"][is_first_end]
    return scores


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["minatar", "classic", "arcade-hard"])
def test_documented_scales_are_reported_and_match_random_play(program, root, suite):
    program("sweep", suite, "--algo", "ga", "--seeds", 1, "--generations", 1, "--test-episodes", 1)
    scales = program.json("report")["suites"][0]["games"]
    rows = SUITE_ROW.findall((root / "docs/suites.md").read_text())
    assert scales == {
        game: {"random": float(random), "reference": float(reference)}
        for row_suite, game, random, reference in rows
        if row_suite == suite
    }
    for game, scale in scales.items():
        scores = measure_random_play(game, 1024, **(HARD_OPTIONS if suite == "arcade-hard" else {}))
        # The second term allows for rare wins that the sample, and so its deviation, lacks.
        tolerance = 4 * scores.std() / np.sqrt(len(scores))
        tolerance += 0.002 * (scale["reference"] - scale["random"])
        assert scores.mean() == pytest.approx(scale["random"], abs=tolerance), game
