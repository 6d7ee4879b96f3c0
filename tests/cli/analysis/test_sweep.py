import signal
import sqlite3
import time

import pytest

TWO_BY_THREE = "sweep", "flappy", "--algo", "ga,es", "--seeds", 3
RUNS_QUERY = "SELECT algo, seed, digest, state, test_score FROM runs ORDER BY algo, seed"


def get_planned_commands(program, *args):
    return program.json("sweep", "flappy", "--dry-run", *args)["commands"]


def test_sweep_runs_match_train(evocade_with_sweep, sql, quick_flags):
    assert len(sql(RUNS_QUERY)) == 30
    standalone = evocade_with_sweep.json(
        "train", "flappy", "--algo", "es", "--seed", 5, "--db", "other.db", *quick_flags
    )
    assert sql("SELECT digest FROM runs WHERE algo = 'es' AND seed = 5") == [
        (standalone["digest"],)
    ]


@pytest.mark.parametrize("threads", [2, 16])
def test_results_are_independent_of_thread_count(evocade, sql, quick_flags, threads):
    evocade(*TWO_BY_THREE, *quick_flags)
    evocade(*TWO_BY_THREE, *quick_flags, "--threads", threads, "--db", "other.db")
    assert sql(RUNS_QUERY) == sql(RUNS_QUERY, db="other.db")


def test_repeated_sweep_trains_only_missing_runs(evocade, quick_flags):
    assert evocade.json(*TWO_BY_THREE, *quick_flags)["trained"] == 6
    repeated = evocade.json(*TWO_BY_THREE, *quick_flags)
    assert (repeated["trained"], repeated["present"], repeated["steps"]) == (0, 6, 0)
    extended = evocade.json(*TWO_BY_THREE, *quick_flags, "--seeds", 4)
    assert (extended["trained"], extended["present"]) == (2, 6)


def test_overlapping_sweep_has_all_its_runs(evocade_with_sweep, quick_flags):
    evocade_with_sweep(*TWO_BY_THREE, *quick_flags, "--name", "second")
    assert [group["runs"] for group in evocade_with_sweep.json("report", "second")["groups"]] == [
        3,
        3,
    ]
    assert [group["runs"] for group in evocade_with_sweep.json("report")["groups"]] == [10, 10, 10]


def wait_for_second_run(sql, directory):
    while True:
        try:
            if (directory / "evocade.db").exists() and len(sql(RUNS_QUERY)) >= 2:
                return
        except sqlite3.OperationalError:
            pass
        time.sleep(0.002)


@pytest.mark.parametrize(("signal_number", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_interrupted_sweep_matches_uninterrupted_sweep(evocade, sql, signal_number, status):
    args = *TWO_BY_THREE, "--steps", "4e6", "--test-episodes", 20, "--threads", 1
    with evocade.start(*args) as process:
        wait_for_second_run(sql, evocade.directory)
        process.send_signal(signal_number)
        assert process.wait() == status
    assert 0 < evocade.json(*args)["trained"] < 6
    evocade(*args, "--db", "uninterrupted.db")
    assert sql(RUNS_QUERY) == sql(RUNS_QUERY, db="uninterrupted.db")


@pytest.mark.parametrize("shards", [(1, 2, 3), (2, 0, 1)])
def test_merged_shards_give_identical_report(evocade_with_sweep, quick_flags, shards):
    for shard in shards:
        args = (
            "--algo",
            "ga,es,random",
            "--seeds",
            10,
            "--shard",
            f"{shard}/3",
            "--db",
            f"{shard}.db",
        )
        assert evocade_with_sweep.json("sweep", "flappy", *args, *quick_flags)["trained"] == 10
    evocade_with_sweep("merge", *(f"{shard}.db" for shard in shards), "--db", "merged.db")
    for command in ("report", "--json"), ("report",), ("plot",):
        assert (
            evocade_with_sweep(*command, "--db", "merged.db").stdout
            == evocade_with_sweep(*command).stdout
        )


def test_documented_job_array(evocade, code_blocks, shell):
    job, gather, _ = code_blocks("docs/clusters.md", "sh")
    (evocade.directory / "study.ini").write_text(
        "[sweep]\nseeds = 9\n[train]\ngenerations = 2\ntest_episodes = 10\n"
    )
    for task in range(1, 9):
        shell(job, SLURM_ARRAY_TASK_ID=str(task))
    shell(gather)
    assert "9 runs in 1 group" in (evocade.directory / "report.html").read_text()


def test_documented_config_file(evocade, code_blocks):
    (evocade.directory / "study.ini").write_text(code_blocks("docs/experiments.md", "ini")[0])
    assert len(get_planned_commands(evocade, "--config", "study.ini")) == 2 * 3 * 2 * 20


def test_empty_shard_creates_mergeable_database(evocade, quick_flags):
    assert evocade.json(*TWO_BY_THREE, *quick_flags, "--shard", "7/9", "--db", "7.db")["runs"] == 0
    evocade("merge", "7.db")


def test_all_methods_have_equal_budget(evocade):
    commands = get_planned_commands(evocade, "--algo", "ga,es,cmaes,neat", "--seeds", 1)
    assert len(commands) == 4
    assert len({command.split("--steps ")[1].split()[0] for command in commands}) == 1


@pytest.mark.parametrize(
    ("args", "count"),
    [
        ((), 10),
        (("--seeds", "3,7,11-13,12"), 5),
        (("--seed", 7), 1),
        (("--seed", 1, "--hidden", "16,16"), 1),
        (("--seed", 1, "--hidden", "8", "--hidden", "4,4|none"), 3),
        (("--seed", 1, "--set", "gap=100,120", "--set", "sticky=0,0.25", "--episodes", "1, 2"), 8),
        (("--seed", 1, "--set", "gap=100,100.0,1e2"), 1),
        (("--seed", 1, "--algo", "ga,neat", "--hidden", "4|8"), 3),
        (("--seed", 1, "--algo", "ga,es", "--learning-rate", "0.1,0.2"), 3),
    ],
)
def test_combination_count(evocade, args, count):
    assert (
        len(set(get_planned_commands(evocade, *args)))
        == len(get_planned_commands(evocade, *args))
        == count
    )


def test_budget_is_the_limit_of_a_sweep_without_one(evocade):
    (command,) = get_planned_commands(evocade, "--budget", 12345, "--seeds", 1)
    assert "--steps 12345" in command


@pytest.mark.parametrize(("limit", "expected_steps"), [((), 12345), (("--steps", 999), 999)])
def test_budget_sets_the_annealing_period_of_ppo(evocade, limit, expected_steps):
    flags = "--algo", "ppo", "--budget", 12345, "--seeds", 1
    (command,) = get_planned_commands(evocade, *flags, *limit)
    assert "--budget 12345" in command
    assert f"--steps {expected_steps}" in command


def test_config_list_that_no_method_uses_is_skipped(evocade):
    (evocade.directory / "study.ini").write_text("[sweep]\nhidden = 4 | 8\nlearning_rate = 0.1\n")
    assert len(get_planned_commands(evocade, "--config", "study.ini", "--algo", "neat")) == 10


@pytest.mark.parametrize("is_locked_at_start", [True, False])
def test_sweep_reports_locked_database(evocade, sql, quick_flags, is_locked_at_start):
    evocade("train", "flappy", *quick_flags)
    connection = sqlite3.connect(evocade.directory / "evocade.db", timeout=60)
    if is_locked_at_start:
        connection.execute("BEGIN EXCLUSIVE")
    with evocade.start("sweep", "flappy", "--seeds", 1, "--seconds", 1, "--threads", 1) as process:
        if not is_locked_at_start:
            wait_for_second_run(sql, evocade.directory)
            connection.execute("BEGIN EXCLUSIVE")
        message = next((line for line in process.stderr if "waiting" in line), "")
        connection.close()
        assert process.wait() == 0
    assert "unlock" in message


def test_config_file_is_equivalent_to_flags(evocade):
    (evocade.directory / "study.ini").write_text(
        "\ufeff[Sweep]\r\nname = study\r\nAlgo = ga, es\r\nseeds = 2\r\n\r\nhidden = 4 | 4,4\r\n"
        "gap = 100, 120\r\n[train]\r\nsteps = 1e6\r\n[game]\r\nsticky = 0.1\r\n"
    )
    flags = "--algo", "ga,es", "--seeds", 2, "--hidden", "4|4,4", "--steps", "1e6"
    flags += "--set", "gap=100,120", "--set", "sticky=0.1"
    assert get_planned_commands(evocade, "--config", "study.ini") == get_planned_commands(
        evocade, *flags
    )
    assert (
        len(get_planned_commands(evocade, "--config", "study.ini", "--algo", "ga", "--seeds", 1))
        == 4
    )
    assert evocade.json("sweep", "flappy", "--config", "study.ini", "--dry-run")["sweep"] == "study"


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [("sigma = 0,5", "one number or several"), ("sedes = 3", "'seeds'"), ("gap = 100, 9e9", "gap")],
)
def test_config_error_names_its_line(evocade, line, expected_message):
    (evocade.directory / "study.ini").write_text(f"[sweep]\nalgo = es\n{line}\n")
    with evocade.start("sweep", "flappy", "--config", "study.ini") as process:
        error = process.communicate()[1]
    assert process.returncode != 0
    assert "study.ini:3" in error
    assert expected_message in error


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        (("--algo", "ga,cmas"), "'cmaes'"),
        (("--algo", "ga", "--learning-rate", 0.1), "no method"),
        (("--algo", "neat", "--hidden", 8), "no method of this sweep uses the setting 'hidden'"),
        (("--budget", "1e6", "--steps", "1e5"), "budget has no effect"),
        (("--set", "gpa=100"), "'gap'"),
        (("--population", "1,000"), "one number or several"),
        (("--seeds", 0), "empty"),
        (("--seeds", "1e9"), "at most"),
        (("--seeds", "0-18446744073709551615"), "at most"),
        (("--shard", "4/3"), "0..3"),
        (("--shard", "2"), "I/N"),
        (("--name", "12"), "not a number"),
    ],
)
def test_usage_error_precedes_any_run(evocade, args, expected_message):
    assert expected_message in evocade("sweep", "flappy", *args, status=2).stderr
    assert not (evocade.directory / "evocade.db").exists()
