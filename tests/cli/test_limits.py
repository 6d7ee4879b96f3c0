"""Input past a stated limit is rejected quickly. Below the limits, memory does not grow."""

import subprocess
import time

import pytest

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def get_error(evocade, limit_resources):
    """Returns stderr of a command limited to two CPU seconds and 512 MB of address space."""

    def run(*words, status):
        errors = evocade(
            *words, "--threads", 1, status=status, **limit_resources(AS=2**29, CPU=2)
        ).stderr
        assert not (evocade.directory / "evocade.db").exists()
        return errors

    return run


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--population 1048577", "1048576"),
        ("--episodes 65537", "65536"),
        ("--algo random --population 1e6 --episodes 17", "16777216 episodes"),
        ("--hidden 4097", "4096"),
        ("--hidden " + ",".join(["2"] * 33), "32"),
        ("--hidden 4096,4096,4096", "16777216"),
        ("--algo cmaes --covariance full --hidden 512,512", "4096 weights"),
        ("--algo ga --population 1e6 --episodes 1 --hidden 512,512", "2 GiB"),
        ("--algo map-elites --grid 1e6", "grid must be"),
        ("--steps 1e16", "steps must be"),
        ("--test-episodes 1e7", "1000000"),
    ],
)
def test_oversized_settings_are_rejected(get_error, words, cause):
    assert cause in get_error("train", "flappy", "--algo", "ga", *words.split(), status=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: " " * (2**25 + 1), "larger than the limit"),
        (lambda: "[" * 100_000, "depth"),
        (lambda: "[" + "0," * 16_000_000 + "0]", "limit"),
        (lambda: "[" + "{}," * 1_000_000 + "0]", "limit"),
        (lambda: "[" + "[]," * 550_000 + "0]", "not an Evocade genome"),
    ],
)
def test_oversized_genome_files_are_rejected(evocade, get_error, text, cause):
    (evocade.directory / "big.json").write_text(text())
    assert cause in get_error("eval", "big.json", status=1)


def test_oversized_config_files_are_rejected(evocade, get_error):
    assert "larger than the limit" in get_error(
        "train", "flappy", "--config", "/dev/zero", status=1
    )
    keys = "".join(f"key{i} = 1\n" for i in range(70_000))
    (evocade.directory / "big.ini").write_text(keys)
    assert "more than 1024" in get_error("train", "flappy", "--config", "big.ini", status=2)


def measure_peak_megabytes(evocade, words):
    """From /proc, since the peak that wait4 gives starts at the size of the parent."""
    with evocade.start(
        *words.split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                peak = max([peak, *(int(row.split()[1]) for row in status if "VmHWM" in row)])
            time.sleep(0.005)
    assert process.returncode == 0
    return peak / 1024


def test_training_flappy_takes_under_64_megabytes(evocade):
    assert 1 < measure_peak_megabytes(evocade, "train flappy --seed 1 --steps 1e8") < 64


@pytest.mark.slow
def test_merging_and_deleting_take_little_memory(evocade, train):
    big = "--population 4096 --episodes 16 --set max_steps=2 --generations 40 --log all --db big.db"
    train(*big.split())
    assert (evocade.directory / "big.db").stat().st_size > 64 * 2**20
    assert measure_peak_megabytes(evocade, "merge big.db") < 48
    assert measure_peak_megabytes(evocade, "delete 1 --yes") < 48


@pytest.mark.slow
def test_memory_does_not_grow_with_generations(evocade):
    words = "train cartpole --algo es --population 16 --episodes 4 --set max_steps=20 --generations"
    short, long = (
        measure_peak_megabytes(evocade, f"{words} {count}") for count in (30_000, 300_000)
    )
    assert long < short + 8
