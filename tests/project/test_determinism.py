"""Same seed, same bits: a run's digest does not depend on how or where it is computed."""

import pytest

RUNS = [
    "flappy --algo ga",
    "flappy --algo neat --set difficulty=hard",
    "flutter --algo random --hidden 48,48 --population 12 --episodes 20",
    "runner --algo map-elites --activation tanh --set observation=rays",
    "platformer --algo es --recurrent --set sticky=0.2 --set frame_skip=2",
    "cannon --algo ga --population 64 --hidden 8",
    "cartpole --algo cmaes --hidden 8 --population 40",
    "flappy --algo es --normalize-observations",
    "minatar-breakout --algo es --hidden 32 --population 16",
    "minatar-seaquest --algo ga --conv 4 --hidden 8 --population 8",
    "flappy --algo snes --hidden 32,32",
    "runner --algo pgpe",
    "cartpole --algo ars",
    "flappy --algo cma-mae --population 40 --emitters 3",
]
ENVIRONMENTS = [
    {"EVOCADE_SIMD": "baseline"},
    {"EVOCADE_SIMD": "avx2", "OPENBLAS_CORETYPE": "Nehalem"},
    {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA", "LC_ALL": "C"},
]


def compute_digest(evocade, words, threads, seed=1, env=None):
    flags = ["--seed", seed, "--generations", 6, "--set", "max_steps=400", "--test-episodes", 20]
    run = evocade.json("train", *words.split(), *flags, "--threads", threads, env=env)
    return run["digest"], run["steps"], run["test_score"]


@pytest.mark.parametrize("words", RUNS)
def test_one_digest_everywhere(evocade, other_builds, words):
    expected = compute_digest(evocade, words, 1)
    assert compute_digest(evocade, words, 1, seed=2)[0] != expected[0]
    for threads in (2, 7):
        assert compute_digest(evocade, words, threads) == expected
    for env in ENVIRONMENTS:
        assert compute_digest(evocade, words, 2, env=env) == expected
    for directory in other_builds:
        evocade.path = directory / "evocade"
        assert compute_digest(evocade, words, 2) == expected


def test_distinct_seeds_give_distinct_digests(evocade):
    seeds = [0, 1, 2**32 - 1, 2**32, 2**63, 2**64 - 1]
    digests = [compute_digest(evocade, "cartpole", 1, seed) for seed in seeds]
    assert len(set(digests)) == len(seeds)
    assert digests == [compute_digest(evocade, "cartpole", 2, seed) for seed in seeds]
