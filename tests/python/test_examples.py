"""The example programs, and the code blocks of docs/python.md."""

import re

import evocade
import pytest
import scipy.stats


def parse_number_after(text, label):
    return float(re.search(rf"{label}:? (-?[\d.]+)", text)[1])


def test_random_play(run, build):
    assert parse_number_after(run(build / "examples/random_play"), "best score") >= 1


def test_random_agent(python, root):
    assert python(root / "examples/random_agent.py").count(": score ") == 6


def test_pycma_over_evaluate(python, root, program):
    assert parse_number_after(python(root / "examples/pycma_flappy.py"), "test levels") > 10
    program("replay", "pycma.json", "--out", "still.png")


def test_cmaes_on_acrobot(python, root):
    """Gymnasium's reward threshold is -100; a policy that never swings up returns -500."""
    assert parse_number_after(python(root / "examples/cmaes_acrobot.py"), "new episodes") > -150


@pytest.mark.filterwarnings("error")
def test_the_manuals_code_runs(code_blocks, tmp_path):
    namespace = {}
    for block in code_blocks("docs/python.md", "python"):
        if "stable_baselines3" not in block:  # test_packaging.py runs that one
            exec(block, namespace)
    assert (tmp_path / "evocade.db").exists()


@pytest.mark.slow
def test_the_external_manuals_code_runs(code_blocks, tmp_path):
    namespace = {}
    for block in code_blocks("docs/external.md", "python"):
        exec(block, namespace)
    assert (tmp_path / "replay.gif").exists()


def test_pycma_plugs_in(python, root):
    """Gymnasium's reward threshold for CartPole is 475."""
    assert parse_number_after(python(root / "examples/pycma_adapter.py"), "test levels") >= 475


def test_tensorboard_receives_the_metrics(python, root, tmp_path):
    python(root / "examples/tensorboard_logging.py")
    (events,) = tmp_path.rglob("events.out.tfevents.*")
    assert events.read_bytes().count(b"policy_loss") == 10


@pytest.mark.slow
def test_a_python_snes_learns_like_the_builtin_one(python, root):
    assert "python:SNES" in python(root / "examples/snes_sweep.py")
    runs = evocade.runs()
    for generation in (10, 20, 40, 80):
        builtin, external = (
            [run.curve["mean_score"][generation - 10 : generation].mean() for run in runs[i::2]]
            for i in (0, 1)
        )
        assert scipy.stats.mannwhitneyu(builtin, external).pvalue > 0.01, generation
    assert min(external) > max(run.curve["mean_score"][:10].mean() for run in runs)
