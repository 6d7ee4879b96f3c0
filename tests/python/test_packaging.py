"""Installing with pip, in new virtual environments outside the checkout."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

USAGE_SCRIPT = """
import gymnasium as gym, evocade, pathlib, sys
assert evocade.__file__.startswith(sys.prefix)
assert (pathlib.Path(evocade.__file__).parent / "py.typed").exists()
env = gym.make("evocade/Flappy-v1", render_mode="rgb_array")
env.step(evocade.load()(env.reset(seed=1)[0]))
assert env.render().any()
again = evocade.train("flappy", algo="cmaes", seed=1, generations=5)
assert again.digest == evocade.runs()[0].digest

import numpy as np, subprocess
class RandomSearch:
    def __init__(self, size, seed):
        self.ask = lambda: np.random.default_rng(seed).normal(size=(4, size))
        self.tell = len
task = "gym:CartPole-v1,max_episode_steps=10"
runs = evocade.sweep(task, algo=["ppo", RandomSearch], seeds=1, generations=1, test_episodes=5)
evocade.plot(runs).save("sweep.png")
assert "python:RandomSearch" in str(evocade.report(runs))
assert again.agent().replay(seed=7)._repr_html_()
subprocess.run([sys.executable, "-m", "evocade", "verify", "3", "--game", task], check=True)
"""


@pytest.fixture
def venv(run, tmp_path):
    def create_venv(*requirements, python=sys.executable, flags=()):
        run(python, "-m", "venv", *flags, tmp_path / "venv")
        run(tmp_path / "venv/bin/pip", "install", *requirements)
        return tmp_path / "venv/bin"

    return create_venv


def train_replay_and_plot(run, directory):
    """Runs with only the virtual environment's programs and gnuplot on PATH."""
    (directory / "gnuplot").symlink_to(shutil.which("gnuplot"))
    for command in (
        ("evocade", "train", "flappy", "--algo", "cmaes", "--seed", 1, "--generations", 5),
        ("evocade", "replay", "--out", "replay.gif"),
        ("evocade", "plot", "--out", "curve.png"),
        ("python", "-c", USAGE_SCRIPT),
    ):
        run(*command, env={"PATH": str(directory)})
    assert Path("replay.gif").read_bytes().startswith(b"GIF89a")
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_repaired_wheel_bundles_its_libraries(run, root, venv):
    run(sys.executable, "-m", "build", "--outdir", "built", root)  # via an sdist
    tools = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}  # Debian's patchelf is too old
    wheels = Path("built").glob("*.whl")
    run("auditwheel", "repair", "--exclude", "libsqlite3.so.0", *wheels, env=tools)
    directory = venv(*Path("wheelhouse").glob("*manylinux*.whl"))
    train_replay_and_plot(run, directory)
    binaries = [*directory.parent.glob("lib/*/*/evocade/_core*.so")]
    binaries += directory.parent.glob("lib/*/*/evocade.scripts/evocade")
    assert len(binaries) == 2
    for binary in binaries:
        libraries = dict(re.findall(r"lib([a-z]+)\S* => (\S+)", run("ldd", binary)))
        bundled = {
            name for name, path in libraries.items() if path.startswith(str(directory.parent))
        }
        assert {"openblas", "cairo", "jansson"} <= bundled
        assert not {"cgif", "inih", "gsl", "popt"} & (libraries.keys() - bundled)
        assert "sqlite" in libraries.keys() - bundled


def test_pip_installs_from_git(run, root, venv):
    directory = venv(f"git+file://{root}")
    train_replay_and_plot(run, directory)


def test_stable_baselines(run, root, venv, code_blocks):
    requirements = ("--no-deps", "-r", root / "tests/python/ppo-requirements.txt", root)
    directory = venv(*requirements, python="/usr/bin/python3", flags=["--system-site-packages"])

    def run_python(*args):
        return run(directory / "python", *args, env={"OMP_NUM_THREADS": "1"})

    run_python(root / "tests/python/check_sb3.py")
    (block,) = (
        item for item in code_blocks("docs/python.md", "python") if "stable_baselines3" in item
    )
    run_python("-c", block)
    output = run_python(root / "examples/ppo_flappy.py")
    assert float(re.search(r"test levels: (\S+)", output)[1]) >= 20
    assert "ppo" in run(directory / "evocade", "report")
