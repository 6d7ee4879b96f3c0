"""PPO through the command line."""

import json
import time

import pytest

SMALL = "--algo ppo --seed 1 --num-envs 40 --rollout-steps 16 --epochs 1 --minibatches 2"
SMALL += " --shard-size 128 --test-episodes 8 --threads 1"
VARIANTS = {
    "categorical": "cartpole --hidden 32",
    "gaussian": "pendulum --hidden 16 --normalize-observations",
    "convolution": "minatar-breakout --conv 4 --hidden 8 --set max_steps=30",
    "level pool": "flappy --hidden 8 --train-levels 3 --set max_steps=30",
}


@pytest.fixture
def train(evocade):
    def run(words, *flags, **options):
        return evocade.json("train", *SMALL.split(), *words.split(), *flags, **options)

    return run


@pytest.mark.parametrize("words", VARIANTS.values(), ids=VARIANTS)
def test_one_digest_over_threads_instruction_sets_and_a_resume(evocade, train, words):
    expected = train(words, "--generations", 5)["digest"]
    baseline = {"EVOCADE_SIMD": "baseline"}
    assert train(words, "--generations", 5, "--threads", 3, env=baseline)["digest"] == expected
    run = train(words, "--generations", 2, "--threads", 2)["run"]
    assert evocade.json("resume", run, "--generations", 5, "--threads", 1)["digest"] == expected
    evocade("verify", run)


def test_a_killed_run_resumes_to_the_same_digest(evocade, train, sql):
    words = VARIANTS["convolution"]
    with evocade.start("train", *SMALL.split(), *words.split(), "--generations", 1e9) as process:
        try:
            assert process.stderr.readline().startswith("Starting run")
            while not sql("SELECT generations FROM runs")[0][0]:
                time.sleep(0.1)
        finally:
            process.kill()
    generations = sql("SELECT generations FROM runs")[0][0] + 2
    resumed = evocade.json("resume", 1, "--generations", generations)
    assert resumed["digest"] == train(words, "--generations", generations)["digest"]


def test_it_solves_cartpole_and_evolution_continues_from_it(evocade):
    run = evocade.json("train", "cartpole", "--algo", "ppo", "--seed", 1, "--test-episodes", 64)
    assert run["ending"] == "solved"
    assert run["test_success"] > 0.9
    evocade("export", 1, "--out", "agent.json")
    evocade("eval", "agent.json", "--episodes", 8)
    flags = "--from agent.json --algo es --sigma 0.001 --population 4 --generations 1"
    assert (
        evocade.json("train", "cartpole", *flags.split(), "--test-episodes", 16)["test_score"] > 450
    )


def test_it_starts_from_an_evolved_genome(evocade, train):
    evocade("train", "cartpole", "--seed", 1, "--test-episodes", 0)
    evocade("export", 1, "--out", "evolved.json")
    train("cartpole --from evolved.json --learning-rate 0 --generations 2")
    evocade("export", 2, "--out", "continued.json")
    evolved, continued = (
        json.loads((evocade.directory / name).read_text())
        for name in ("evolved.json", "continued.json")
    )
    assert continued["network"] == evolved["network"]  # which includes the weights


def test_a_level_pool_is_all_that_it_plays(train, sql):
    train(VARIANTS["level pool"], "--generations", 8)
    assert sql("SELECT count(DISTINCT seed) FROM episodes WHERE NOT validation") == [(3,)]


def test_metrics_are_logged_and_plotted(evocade, train, sql):
    train("cartpole --generations 3")
    metrics = dict(sql("SELECT name, value FROM generation_metrics WHERE generation = 1"))
    assert metrics["entropy"] == pytest.approx(0.693, abs=0.005)  # log 2, of a uniform policy
    assert metrics["learning_rate"] == pytest.approx(0.003)
    assert 0 <= metrics["approx_kl"] < 0.01
    assert metrics["value_loss"] > 0
    evocade("plot", 1, "--show", "policy_loss,approx_kl", "--out", "losses.svg")
    assert (evocade.directory / "losses.svg").stat().st_size > 1000


def test_divergence_stops_the_run_and_keeps_a_finite_policy(evocade, train):
    words = "cartpole --hidden 16,16,16,16 --learning-rate 1e6 --generations 50"
    result = evocade("train", *SMALL.split(), *words.split())
    assert "diverged" in result.stdout
    run = train(words)
    assert run["ending"] == "diverged"
    assert run["generations"] < 50
    assert run["test_score"] > 0
    evocade("verify", run["run"])
    evocade("export", run["run"], "--out", "last.json")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--recurrent", "feed-forward networks only"),
        ("--num-envs 2 --rollout-steps 2", "a minibatch needs at least 2 samples"),
        ("--num-envs 65536 --rollout-steps 65536", "num_envs * rollout_steps must be at most"),
        ("--hidden 4096,4000 --minibatches 1", "ppo would need"),
        ("--episodes 3", "no effect"),
        ("--population 8", "population"),
    ],
)
def test_unsupported_settings_are_refused(evocade, flags, message):
    result = evocade("train", "cartpole", "--algo", "ppo", *flags.split(), status=2)
    assert message in result.stderr
