"""PPO against PyTorch and Stable-Baselines3, which run under Debian's Python."""

import sys

import pytest

pytestmark = pytest.mark.slow

SYSTEM_PYTHON = "/usr/bin/python3"


def test_gradients_match_autograd(run, root, build):
    run(SYSTEM_PYTHON, root / "tests/python/check_ppo_gradients.py", build / "tests/ppo_gradients")


def test_curves_match_stable_baselines(run, root, build, tmp_path):
    requirements = root / "tests/python/ppo-requirements.txt"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "-t", tmp_path, "-r", requirements)
    script = root / "tests/python/check_ppo_curves.py"
    run(SYSTEM_PYTHON, script, build / "evocade", env={"PYTHONPATH": str(tmp_path)})
