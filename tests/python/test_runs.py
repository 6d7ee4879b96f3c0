"""Training, loading and logging, compared with the command-line program."""

import os
import pickle
import signal
from pathlib import Path

import evocade
import numpy as np
import pytest

CHAMPIONS = Path(__file__).parents[2] / "data/champions"
SHORT_RUN = {"seed": 1, "generations": 6, "population": 32, "test_episodes": 10}
FLAGS = [
    argument
    for key, value in SHORT_RUN.items()
    for argument in (f"--{key.replace('_', '-')}", value)
]


def play_for_score(agent, seed):
    env = evocade.Env(agent.game)
    agent.reset()
    observation, _ = env.reset(seed=seed)
    info = {}
    while not info:
        observation, _, _, _, info = env.step(agent(observation))
    return info["score"]


@pytest.mark.parametrize(
    ("game", "algo"),
    [
        ("flappy", "ga"),
        ("flutter", "neat"),
        ("runner", "es"),
        ("platformer", "map-elites"),
        ("cannon", "cmaes"),
        ("cartpole", "random"),
    ],
)
def test_python_run_equals_cli_run_and_champion_reproduces_test_scores(program, game, algo):
    logged = program.json("train", game, "--algo", algo, *FLAGS, "--set", "sticky=0.1")
    program("export", "--out", "genome.json")
    run = evocade.train(game, algo=algo, sticky=0.1, progress=False, **SHORT_RUN)
    assert (run.id, run.digest, run.steps) == (2, logged["digest"], logged["steps"])
    tests = evocade.runs("evocade.db", 1)[0].tests
    assert np.array_equal(tests["seed"], evocade.exam_levels(10))
    for agent in evocade.load("evocade.db", run=1), evocade.load("genome.json"):
        assert [play_for_score(agent, seed) for seed in tests["seed"]] == tests["score"].tolist()


def test_curves_and_episodes_are_arrays():
    run = evocade.train("cartpole", name="é 'x'", hidden=(3, 2), progress=False, **SHORT_RUN)
    assert evocade.runs("evocade.db", "é 'x'")[0].digest == run.digest
    assert (run.state, run.settings["hidden"], run.method["population"]) == ("finished", "3,2", 32)
    assert run.curve["generation"].tolist() == [1, 2, 3, 4, 5, 6]
    assert run.curve["steps"][-1] == run.steps
    episodes = run.episodes(2)
    training = episodes["seed"] < 2**63
    assert episodes["score"][training].mean() == pytest.approx(run.curve["score"][1])
    assert play_for_score(run.agent(2), episodes["seed"][0]) == episodes["score"][0]
    with pytest.raises(LookupError, match="9"):
        evocade.load("evocade.db", 9)


def test_training_uses_the_options_of_a_game_object():
    game = evocade.Game("flappy", difficulty="hard", gap=120)
    run = evocade.train(game, progress=False, **SHORT_RUN)
    assert run.options == game.options == run.agent().game.options


def test_progress_is_printed_or_sent_to_the_callback(capsys):
    evocade.train("cartpole", **SHORT_RUN)
    assert "run 1, seed 1: generation 6, best " in capsys.readouterr().err
    reports = []
    run = evocade.train("cartpole", progress=reports.append, **SHORT_RUN)
    assert (reports[-1].run, reports[-1].steps, reports[-1].share) == (2, run.steps, 1)
    assert capsys.readouterr().err == ""


def send_sigint(_):
    os.kill(os.getpid(), signal.SIGINT)


def raise_error(_):
    raise ZeroDivisionError


@pytest.mark.parametrize(
    ("stop", "error"), [(send_sigint, KeyboardInterrupt), (raise_error, ZeroDivisionError)]
)
def test_a_stopped_run_resumes_to_the_same_bits(stop, error):
    with pytest.raises(error):
        evocade.train("cartpole", progress=stop, **SHORT_RUN)
    assert evocade.runs()[0].state == "stopped"
    resumed = evocade.resume(progress=False)
    assert resumed.digest == evocade.train("cartpole", progress=False, **SHORT_RUN).digest
    assert evocade.resume(resumed, generations=8, progress=False).generations == 8


def test_training_continues_if_the_sigint_handler_returns():
    received_signals = []
    previous = signal.signal(signal.SIGINT, lambda *_: received_signals.append(True))
    try:
        run = evocade.train(
            "cartpole",
            progress=lambda progress: received_signals or send_sigint(progress),
            **SHORT_RUN,
        )
    finally:
        signal.signal(signal.SIGINT, previous)
    assert received_signals
    assert run.digest == evocade.train("cartpole", progress=False, **SHORT_RUN).digest


def test_cli_evaluates_a_saved_agent(program):
    network = evocade.Network("cartpole", hidden=(3,), sticky=0.25)
    genome = np.random.default_rng(0).normal(size=network.size).astype(np.float32)
    network.agent(genome).save(Path("mine.json"))
    assert np.array_equal(evocade.load("mine.json").genome, genome)
    scores = evocade.evaluate(network, genome, evocade.exam_levels(50, "secret")).scores
    result = program.json("eval", "mine.json", "--episodes", 50, "--seed", "secret")
    assert result["mean_score"] == pytest.approx(scores.mean())
    run = evocade.train("cartpole", start="mine.json", progress=False, **SHORT_RUN)
    assert (run.agent().network.hidden, run.options["sticky"]) == ((3,), 0.25)


@pytest.mark.parametrize("file", sorted(CHAMPIONS.glob("*.json")), ids=lambda file: file.stem)
def test_a_built_in_champion_is_its_genome_file(file):
    assert bytes(evocade.champion(file.stem).genome) == bytes(evocade.load(file).genome)


def test_a_cell_of_an_archive():
    run = evocade.train("cartpole", algo="map-elites", grid=1, progress=False, **SHORT_RUN)
    assert evocade.load(cell=(0, 0)).genome.shape == run.agent().genome.shape
    with pytest.raises((ValueError, LookupError), match="5"):
        evocade.load(cell=(5, 0))


def test_a_database_loads_no_library_that_was_not_named(two_poles):
    run = evocade.train(two_poles, options={"max_steps": 200}, progress=False, **SHORT_RUN)
    with pytest.raises((ValueError, LookupError), match="two_poles"):
        evocade.load()
    for agent in run.agent(), pickle.loads(pickle.dumps(evocade.load(game=two_poles))):
        assert play_for_score(agent, run.tests["seed"][0]) == run.tests["score"][0]


def test_external_method_is_plotted_and_reported(program):
    evocade.train("cartpole", progress=False, **SHORT_RUN)
    tests = evocade.rollout(
        lambda observation: observation[:, 2] + observation[:, 3] > 0, "cartpole"
    )
    curve = {"steps": np.linspace(100, 300, 3), "score": [10, 200.5, 500]}
    run = evocade.log_run(
        "cartpole", "fixed rule", curve=curve, tests=tests, settings={"gain": 1.5}
    )
    assert (run.state, run.steps, run.method) == ("outside", 300, {"gain": 1.5})
    assert run.test_score == pytest.approx(tests["score"].mean())
    assert run.curve["score"].tolist() == curve["score"]
    assert np.isnan(run.curve["validation_score"]).all()
    assert all(np.array_equal(run.tests[name], tests[name]) for name in tests)
    program("plot", 1, 2, "--out", "curves.svg")
    assert "fixed rule" in Path("curves.svg").read_text()
    assert "fixed rule" in program("report").stdout
