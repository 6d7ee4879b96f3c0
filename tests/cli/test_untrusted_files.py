"""Invalid databases and genomes are refused with the cause, left unchanged, and run no code."""

import json
import random

import pytest

COMMANDS = ["runs", "eval", "verify", "resume --generations 9", "train cartpole", "rename 1 x"]


def assert_refused(evocade, words, cause):
    before = {path: path.read_bytes() for path in evocade.directory.iterdir()}
    assert cause in evocade(*words.split(), status=1).stderr
    assert {path: path.read_bytes() for path in evocade.directory.iterdir()} == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[: len(data) // 2 + 1], "damaged"),
        (lambda data: data[:-4096], "damaged"),
        (lambda data: data[:50], "evocade.db is"),
        (lambda data: b"name,score\n" * 100, "not an Evocade database"),
        ("PRAGMA application_id = 0", "not an Evocade database"),
        ("PRAGMA user_version = 3", "format 3, from a newer Evocade"),
        ("DROP TABLE genomes", "table genomes is missing or altered"),
        ("ALTER TABLE runs DROP COLUMN seed", "table runs is missing or altered"),
    ],
)
def test_invalid_database_is_rejected(evocade, train, sql, change, cause):
    train()
    path = evocade.directory / "evocade.db"
    if callable(change):
        path.write_bytes(change(path.read_bytes()))
    else:
        sql(change)
    for words in [*COMMANDS, "merge evocade.db --db new.db", "delete 1 --yes"]:
        assert_refused(evocade, words, cause)


def test_another_programs_database_gains_no_tables(evocade, sql):
    sql("CREATE TABLE recipes (name)")
    assert_refused(evocade, "train cartpole", "not an Evocade database")


@pytest.mark.parametrize(
    ("change", "words", "cause"),
    [
        ("UPDATE runs SET seed = 2", "eval", "settings are damaged or were edited"),
        ("UPDATE runs SET game = './libevil.so'", "eval", "edited"),
        ("UPDATE runs SET settings = '{'", "runs", "runs.settings"),
        ("UPDATE runs SET steps = 'many'", "runs", "runs.steps"),
        ("UPDATE runs SET state = 'asleep'", "runs", "runs.state"),
        ("UPDATE runs SET champion = 99", "eval", "no genome for generation 99"),
        ("UPDATE genomes SET genome = zeroblob(length(genome))", "eval", "was edited"),
        ("UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 400)", COMMANDS[3], "checksum"),
        ("DELETE FROM checkpoints", COMMANDS[3], "damaged"),
        ("DELETE FROM generations WHERE generation = 2", COMMANDS[3], "damaged"),
    ],
)
def test_edited_run_is_rejected(evocade, train, sql, change, words, cause):
    train()
    sql(change)
    assert_refused(evocade, words, cause)


def test_a_trigger_never_runs(evocade, train, sql):
    train()
    sql("CREATE TRIGGER t AFTER INSERT ON generations BEGIN DELETE FROM genomes; END")
    evocade("resume", "--generations", 8)
    evocade("verify")


@pytest.mark.parametrize("rounds", [10, pytest.param(300, marks=pytest.mark.slow)])
def test_random_damage_never_crashes(evocade, train, rounds):
    train("--algo", "neat")
    path, rng = evocade.directory / "evocade.db", random.Random(rounds)
    complete = path.read_bytes()
    used = [offset for offset, byte in enumerate(complete) if byte]
    for _ in range(rounds):
        data = bytearray(complete)
        for offset in rng.sample(used, rng.choice([1, 4, 16])):
            data[offset] = rng.randrange(256)
        path.write_bytes(data)
        for words in "runs", "runs 1 --json", "eval --episodes 4", "verify", COMMANDS[3]:
            with evocade.start(*words.split()) as process:
                errors = process.communicate(timeout=120)[1]
            assert process.returncode in (0, 1, 2), errors
            assert "Sanitizer" not in errors


def change_network(**changes):
    return lambda file: file | {"network": file["network"] | changes}


def remove_checksum(**changes):
    return lambda file: {k: v for k, v in (file | changes).items() if k != "checksum"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: [1, 2], "not an Evocade genome"),
        (lambda file: {"weights": [1]}, "not an Evocade genome"),
        (lambda file: file | {"version": 3}, "format 3, from a newer Evocade"),
        (lambda file: file | {"game_version": 99}, "needs version 99 of cartpole"),
        (lambda file: file | {"options": file["options"] | {"gravity": "1"}}, "edited"),
        (change_network(weights=[0.5] * 10), "edited"),
        (change_network(activation="sigmoid"), "edited"),
        (change_network(weights=[0.5] * 9), "10"),
        (change_network(weights=[1e39] * 10), "fits a float"),
        (change_network(weights=["1"] * 10), "not a number"),
        (change_network(hidden=[10**9]), "4096"),
        (change_network(inputs=5), "inputs"),
        (change_network(biases=[0, 0], links=[[0, 99, 1.0]]), "link"),
        (remove_checksum(game="./libevil.so"), "not built in"),
        (remove_checksum(game="platformer", options={"level": "evocade.db"}), "lack its text"),
    ],
)
def test_invalid_genome_is_rejected(evocade, train, change, cause):
    train("--algo", "ga", "--hidden", "none", "--activation", "relu")
    evocade("export", "--out", "agent.json")
    path = evocade.directory / "agent.json"
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    assert_refused(evocade, "eval agent.json", cause)
    assert_refused(evocade, "train cartpole --from agent.json", "agent.json")


def test_an_output_replaces_no_database_and_no_input(evocade, train):
    train()
    train("--db", "other.json")
    evocade("export", "--out", "agent.json")
    (evocade.directory / "db.csv").symlink_to("evocade.db")
    (evocade.directory / "agent.csv").hardlink_to(evocade.directory / "agent.json")
    before = {path: path.read_bytes() for path in evocade.directory.iterdir()}
    for words in [
        "export --out other.json",
        "export --out db.csv",
        "export agent.json --out ./agent.json",
        "eval agent.json --out agent.csv",
    ]:
        assert "will not replace" in evocade(*words.split(), status=2).stderr
    assert {path: path.read_bytes() for path in evocade.directory.iterdir()} == before


def test_output_is_written_atomically(evocade, train, limit_resources):
    train()
    (evocade.directory / "agent.json").write_text("old")
    process = evocade("export", "--out", "agent.json", status=1, **limit_resources(FSIZE=100))
    assert "File too large" in process.stderr
    assert (evocade.directory / "agent.json").read_text() == "old"
    assert sorted(path.name for path in evocade.directory.iterdir()) == ["agent.json", "evocade.db"]
