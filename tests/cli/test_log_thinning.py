"""--log auto bounds the size of a long run, and every command works on a thinned run."""

import contextlib
import shlex
import shutil
import sqlite3

import pytest

# A genome has 1.07 MB, so the log reaches 64 MB in generation 60.
TRAIN = shlex.split(
    "train cartpole --algo ga --hidden 512,512 --population 4 --episodes 1 --set max_steps=12 "
    "--seed 1 --test-episodes 4 --threads 1"
)
GENERATION_COUNT = 90
GENOME_SIZE = 4 * (5 * 512 + 513 * 512 + 513 * 2)


def select_values(evocade, statement, db="evocade.db"):
    with contextlib.closing(sqlite3.connect(evocade.directory / db)) as connection:
        return [row[0] for row in connection.execute(statement)]


@pytest.fixture(scope="module")
def thinned(make_evocade):
    """evocade.db has the thinned run, and full.db the same run with --log best."""
    evocade = make_evocade()
    evocade(*TRAIN, "--generations", GENERATION_COUNT)
    evocade(*TRAIN, "--generations", GENERATION_COUNT, "--log", "best", "--db", "full.db")
    yield evocade
    shutil.rmtree(evocade.directory)


@pytest.fixture(scope="module")
def omitted_generation(thinned):
    stored = select_values(thinned, "SELECT generation FROM genomes")
    return min(set(range(1, GENERATION_COUNT)) - set(stored))


def test_every_generation_is_stored_until_64_megabytes(thinned):
    first_thinned = select_values(thinned, "SELECT thinned_from FROM runs")[0]
    assert first_thinned - 1 == pytest.approx(64e6 / GENOME_SIZE, abs=1)
    stored = select_values(thinned, "SELECT generation FROM genomes ORDER BY generation")
    assert stored[:first_thinned] == list(range(1, first_thinned + 1))


def test_later_genomes_are_thinned(thinned):
    stored = select_values(thinned, "SELECT generation FROM genomes WHERE generation > 60")
    assert len(stored) < 15
    episodes = "SELECT DISTINCT generation FROM episodes WHERE generation > 60"
    assert select_values(thinned, episodes) == stored


def test_log_best_stores_every_generation(thinned):
    assert select_values(thinned, "SELECT count(*) FROM genomes", "full.db") == [GENERATION_COUNT]


def test_the_champion_and_the_last_generation_are_stored(thinned):
    stored = select_values(thinned, "SELECT generation FROM genomes")
    assert thinned.json("runs", 1)["champion"] in stored
    assert GENERATION_COUNT in stored


def test_an_omitted_generation_is_recomputed(thinned, omitted_generation):
    sources = []
    for db in "evocade.db", "full.db":
        thinned("export", "--generation", omitted_generation, "--db", db, "--out", "agent.c")
        lines = (thinned.directory / "agent.c").read_text().splitlines()
        sources.append([line for line in lines if "evocade train" not in line])
    assert sources[0] == sources[1]


@pytest.mark.parametrize("flags", [[], ["--bests"], ["--flock"]], ids=str)
def test_an_omitted_generation_replays(thinned, omitted_generation, flags):
    replay = thinned.json("replay", "--generation", omitted_generation, *flags, "--out", "a.png")
    assert replay["generation"] == omitted_generation


def test_a_thinned_run_verifies(thinned):
    assert thinned.json("verify")["verified"]


def test_a_thinned_run_resumes_and_merges(thinned):
    thinned(*TRAIN, "--generations", 75, "--db", "shard.db")
    with contextlib.closing(sqlite3.connect(thinned.directory / "shard.db")) as connection:
        connection.executescript("UPDATE runs SET state = 'stopped'")
    thinned("merge", "shard.db", "--db", "merged.db")
    assert thinned.json("merge", "evocade.db", "--db", "merged.db")["updated"] == 1
    assert thinned.json("merge", "shard.db", "--db", "merged.db")["skipped"] == 1
    resumed = thinned.json("resume", "--generations", GENERATION_COUNT, "--db", "shard.db")
    assert resumed["digest"] == thinned.json("runs", 1)["digest"]
    assert thinned.json("verify", "--db", "shard.db")["verified"]


def test_a_generation_that_cannot_be_recomputed_names_the_nearest(thinned, omitted_generation):
    shutil.copyfile(thinned.directory / "evocade.db", thinned.directory / "edited.db")
    with contextlib.closing(sqlite3.connect(thinned.directory / "edited.db")) as connection:
        connection.executescript("UPDATE generations SET digest = '0'")
    process = thinned("eval", "--generation", omitted_generation, "--db", "edited.db", status=1)
    assert f"nearest stored generation is {omitted_generation - 1}" in process.stderr
