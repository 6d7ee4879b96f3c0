"""runs, rename, delete, merge and verify."""

import re
import shutil
import signal

import pytest

SPECIAL_NAME = "it's \"é\" `x` <b> =1+1 _ % '; DROP TABLE runs; --"
RUN_TABLES = ["generations", "episodes", "tests", "genomes", "checkpoints"]


def test_runs_lists_and_describes(evocade, train):
    assert evocade.json("runs") == {"runs": []}
    first, second = train("--name", SPECIAL_NAME), train("--set", "gravity=5")
    del first["time"], second["time"]
    assert evocade.json("runs")["runs"] == [first, second]
    assert evocade.json("runs", SPECIAL_NAME) == first
    listing = evocade("runs").stdout
    assert SPECIAL_NAME in listing
    assert "gravity=5" in listing
    assert first["digest"] in evocade("runs", 1).stdout
    assert "no run 3" in evocade("runs", 3, status=1).stderr
    assert "no database" in evocade("runs", "--db", "other.db", status=1).stderr


def test_control_characters_in_names_are_escaped(evocade, train, sql):
    train()
    sql("UPDATE runs SET name = CAST(? AS TEXT)", b"a\033[2Jb\xff")
    for words in ["runs"], ["runs", 1], ["eval", "--episodes", 1]:
        assert "a\\x1b[2Jb\\xff" in evocade(*words).stdout
        assert "a\\\\x1b[2Jb\\\\xff" in evocade(*words, "--json").stdout


@pytest.mark.parametrize("name", ["a\033[2J'b", "-x", "tab\there"])
def test_sweep_name_is_escaped_and_suggested_commands_run(evocade, shell, name):
    flags = ["--seeds", 1, "--generations", 1, "--test-episodes", 4]
    output = evocade("sweep", "cartpole", *flags, "--name", name).stdout
    assert "\033" not in output
    suggestions = re.findall(r"evocade .*", output)
    assert len(suggestions) == 2
    for command in suggestions:
        assert "cartpole" in shell(command)
    evocade("export", "--out", "log.csv", "--", name)
    evocade("report", "--by", "sweep", "--out", "table.csv")
    for path in evocade.directory.glob("*.csv"):
        assert "\033" not in path.read_text(), path


def test_rename(evocade, train):
    train("--name", "first")
    train()
    assert "already named" in train("--name", "first", status=2)["error"]
    assert "already named" in evocade("rename", 2, "first", status=2).stderr
    assert "200 bytes" in evocade("rename", 2, "x" * 201, status=2).stderr
    assert "did you mean 'first'" in evocade("rename", "frist", "x", status=1).stderr
    evocade("rename", "first", "")
    evocade("rename", 2, "first")
    assert [run["name"] for run in evocade.json("runs")["runs"]] == ["", "first"]


def test_a_run_in_training_can_be_renamed_but_not_deleted(evocade, start_unbounded_run):
    process = start_unbounded_run()
    assert evocade.json("runs", 1)["state"] == "running"
    evocade("rename", 1, "long")
    assert "being trained" in evocade("delete", "long", "--yes", status=1).stderr
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert evocade.json("runs", "long")["state"] == "stopped"


def test_delete_requires_confirmation(evocade, train, sql):
    for _ in range(3):
        train()

    def assert_prompted(text, status):
        (evocade.directory / "answer").write_text(text)
        with open(evocade.directory / "answer") as stdin:
            assert "[y/N]" in evocade("delete", 3, 1, 3, stdin=stdin, status=status).stderr

    for rejection in "", "\n", "n\n", "yesterday\n":
        assert_prompted(rejection, 1)
    evocade("delete", 1, 9, "--yes", status=1)
    assert len(sql("SELECT id FROM runs")) == 3
    assert_prompted("Y\n", 0)
    for table in RUN_TABLES:
        assert sql(f"SELECT DISTINCT run FROM {table}") == [(2,)]
    assert train()["run"] == 4


def test_merge_copies_whole_runs_once(evocade, train, sql):
    train("--db", "a.db")
    train("--db", "b.db")
    train("--db", "b.db", "--algo", "neat")
    assert evocade.json("merge", "a.db", "b.db") == {"added": 2, "updated": 0, "skipped": 1}
    assert evocade.json("merge", "b.db", "evocade.db")["added"] == 0
    for table in RUN_TABLES:
        rows = f"SELECT * FROM {table} WHERE run = 2"
        assert sql(rows) == sql(rows, db="b.db")
    evocade("resume", "--generations", 8)
    evocade("verify")


def test_merge_updates_a_stopped_run(evocade, start_unbounded_run, sql):
    process = start_unbounded_run("--db", "shard.db")
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate()
    shutil.copy(evocade.directory / "shard.db", evocade.directory / "early.db")
    evocade("merge", "shard.db")
    evocade("rename", 1, "mine")
    generation_limit = evocade.json("runs", 1)["generations"] + 2
    complete = evocade.json("resume", "--db", "shard.db", "--generations", generation_limit)
    assert evocade.json("merge", "shard.db", "early.db") == {"added": 0, "updated": 1, "skipped": 1}
    assert sql("SELECT id, name, digest FROM runs") == [(1, "mine", complete["digest"])]
    evocade("verify")


def test_a_failed_merge_copies_nothing(evocade, train, sql):
    train("--db", "a.db")
    train("--db", "a.db", "--seed", 2)
    assert "no database typo.db" in evocade("merge", "a.db", "typo.db", status=1).stderr
    assert not (evocade.directory / "evocade.db").exists()
    sql("UPDATE runs SET seed = 3 WHERE id = 2", db="a.db")
    assert "edited" in evocade("merge", "a.db", status=1).stderr
    assert not sql("SELECT id FROM runs")


def test_verify_detects_one_changed_byte_of_a_genome(evocade, train, sql, algo):
    train("--algo", algo)
    genome = bytearray(sql("SELECT genome FROM genomes WHERE generation = 4")[0][0])
    genome[-4] ^= 1
    sql("UPDATE genomes SET genome = ? WHERE generation = 4", genome)
    result = evocade.json("verify", status=1)
    assert (result["verified"], result["first_difference"]) == (False, 4)
    assert "genome" in result["error"]


@pytest.mark.parametrize(
    ("change", "generation", "cause"),
    [
        ("UPDATE episodes SET score = score + 1 WHERE generation = 3 AND episode = 0", 3, "score"),
        ("UPDATE generations SET mean_score = mean_score + 1e-9 WHERE generation > 4", 5, "mean"),
        ("DELETE FROM episodes WHERE generation = 2 AND episode = 0", 2, "number of rows"),
        ("DELETE FROM genomes WHERE generation = 6", 6, "genome"),
        ("UPDATE tests SET score = score + 1 WHERE episode = 7", None, "score (table tests)"),
        ("UPDATE runs SET test_score = 501", None, "test_score"),
        ("UPDATE runs SET steps = steps - 1", None, "steps"),
        ("UPDATE runs SET solved_steps = 1", None, "solved_steps"),
        ("UPDATE runs SET digest = '0'", None, "digest"),
        ("UPDATE runs SET generations = 1e15", 7, "number of rows"),
        ("UPDATE runs SET options = replace(options, '9.8', '1')", None, "settings"),
        ("DELETE FROM checkpoints", None, "checkpoint"),
    ],
)
def test_verify_names_the_first_difference(evocade, train, sql, change, generation, cause):
    train()
    sql(change)
    result = evocade.json("verify", status=1)
    assert result["first_difference"] == generation
    assert cause in result["error"]
