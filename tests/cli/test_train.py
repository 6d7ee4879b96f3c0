"""train and resume: when a run ends, what it logs, and that it is reproducible."""

import os
import pty
import re
import shlex
import shutil
import signal
import subprocess

import pytest


def test_with_no_limit_it_stops_once_solved_and_eval_agrees(evocade):
    run = evocade.json("train", "cartpole", "--seed", 1, "--threads", 1)
    assert (run["ending"], run["solved"], run["test_episodes"]) == ("solved", True, 1000)
    assert run["solved_generation"] == run["champion"] == run["generations"]
    score = evocade.json("eval", "--threads", 1)
    assert (score["success_rate"], score["mean_score"]) == (run["test_success"], run["test_score"])


def test_with_a_limit_it_runs_to_the_first(evocade, train, sql):
    run = train("--population", 256, "--generations", 30)
    assert 0 < run["solved_generation"] < run["generations"] == 30
    run = train("--generations", 1000, "--steps", "1e5")
    steps = [row[0] for row in sql("SELECT steps FROM generations WHERE run = 2")]
    assert steps[-2] < 100_000 <= steps[-1] == run["steps"]
    assert train("--generations", "1e9", "--seconds", 0.05)["seconds"] >= 0.05
    run = evocade.json("train", "flappy", "--algo", "random", "--budget", 1)
    assert (run["ending"], run["generations"], run["solved"]) == ("budget", 1, False)


def test_log_totals_are_consistent(train, sql):
    run = train("--log", "all", "--episodes", 3, "--generations", 20)
    assert sql("SELECT sum(steps) FROM episodes") == [(run["steps"],)]
    assert sql("SELECT count(*) FROM episodes WHERE NOT validation") == [(20 * 16 * 3,)]
    members = "SELECT avg(reward) AS f FROM episodes WHERE generation = ? AND NOT validation"
    for generation, *logged in sql(
        "SELECT generation, best_fitness, mean_fitness FROM generations"
    ):
        means = sql(f"SELECT max(f), avg(f) FROM ({members} GROUP BY member)", generation)
        assert logged == pytest.approx(means[0])
    assert sql("SELECT count(*) FROM genomes") == [(20,)]
    assert sql("SELECT avg(score), count(*) FROM tests") == [(run["test_score"], 32)]
    assert sql("PRAGMA user_version") == [(2,)]


@pytest.mark.parametrize("method", ["es", "snes", "pgpe", "ars"])
def test_the_mean_is_the_policy_only_in_an_odd_population(evocade, sql, method):
    def list_policy_members(population):
        flags = f"--algo {method} --population {population} --seed 1 --generations 5"
        run = evocade.json("train", "pendulum", *flags.split(), "--test-episodes", 0)
        return sql("SELECT DISTINCT member FROM episodes WHERE run = ? AND best", run["run"])

    assert list_policy_members(17) == [(0,)]
    assert len(list_policy_members(16)) > 1


def test_logging_all_changes_no_genome(train, sql):
    assert train()["digest"] == train("--log", "all")["digest"]
    best = "SELECT generation, seed, score FROM episodes WHERE run = ? AND best"
    assert sql(best, 1) == sql(best, 2)
    assert not sql("SELECT * FROM episodes WHERE run = 1 AND NOT best")


def test_the_three_sets_of_levels_are_disjoint(train, sql):
    train("--episodes", 4)

    def top_bits(rows):
        return {seed % 2**64 >> 62 for (seed,) in sql(f"SELECT seed FROM {rows}")}

    assert top_bits("episodes WHERE NOT validation") <= {0, 1}
    assert top_bits("episodes WHERE validation") == {2}
    assert top_bits("tests") == {3}
    assert sql("SELECT count(DISTINCT seed) = count(*) FROM episodes") == [(1,)]


def test_train_levels_restricts_training_seeds(train, sql):
    train("--train-levels", 5, "--episodes", 2)
    assert sql("SELECT count(DISTINCT seed) FROM episodes WHERE NOT validation") == [(5,)]


def test_fitness_setting_selects_the_objective(train, sql):
    train("--fitness", "score", game="flappy")
    assert sql("SELECT min(best_fitness = score) FROM generations") == [(1,)]
    train("--fitness", "x", "--generations", 40)
    ((first,), (last,)) = sql(
        "SELECT mean_fitness FROM generations WHERE run = 2 AND generation IN (1, 40)"
    )
    assert first < last < 2.5  # the cart learns to leave by the right, where the track ends at 2.4


def test_horizon_truncates_only_training_episodes(train, sql):
    train("--horizon", 30, "--generations", 20)
    assert sql("SELECT max(steps) FROM episodes WHERE NOT validation") == [(30,)]
    assert sql("SELECT max(steps) FROM tests")[0][0] > 30


def test_random_seed_is_printed_and_stored_command_reproduces_the_run(evocade):
    flags = "--algo es --hidden 5,3 --recurrent --sigma 0.25 --set difficulty=hard --set gap=99"
    process = evocade("train", "flappy", "--generations", 3, "--test-episodes", 8, *flags.split())
    first = evocade.json("runs", 1)
    assert f"seed {first['seed']}" in process.stderr
    again = evocade.json(*shlex.split(first["command"])[1:])
    assert (again["run"], again["digest"]) == (2, first["digest"])


def test_suggested_commands_run(evocade):
    out = evocade("train", "cartpole", "--generations", 1, "--db", "my été.db").stdout
    replay, plot = (shlex.split(line) for line in re.findall(r"evocade (.*)", out))
    evocade(*replay, "--out", "frame.png")
    evocade(*plot)


def test_the_largest_seed_is_kept(evocade, train):
    train("--seed", 2**64 - 1)
    assert int(evocade.json("runs", 1)["seed"]) == 2**64 - 1
    evocade("verify")


@pytest.mark.parametrize("flags", [[], ["--restart", 3000]])
def test_resumed_run_equals_uninterrupted_run(evocade, train, sql, algo, flags):
    complete = train("--algo", algo, "--generations", 12, *flags)
    train("--algo", algo, "--generations", 1, *flags)
    evocade("resume", "--generations", 7, "--threads", 3)
    resumed = evocade.json("resume", "--generations", 12)
    for key in "digest", "steps", "champion", "test_score", "command":
        assert resumed[key] == complete[key]
    episodes = "SELECT generation, episode, seed, score FROM episodes WHERE run = ?"
    assert sql(episodes, 1) == sql(episodes, 2)
    assert evocade.json("verify")["verified"]


def test_a_limit_already_passed_finishes_a_stopped_run_where_it_is(evocade, start_unbounded_run):
    process = start_unbounded_run("--population", 16)
    process.stderr.readline()
    process.terminate()
    process.communicate()
    run = evocade.json("resume", "--steps", 1)
    assert run["state"] == "finished"
    assert evocade.json(*shlex.split(run["command"])[1:])["digest"] == run["digest"]


def test_resuming_a_finished_run_changes_nothing(evocade, train):
    train()
    before = (evocade.directory / "evocade.db").read_bytes()
    assert "higher one" in evocade("resume").stderr
    assert "higher one" in evocade("resume", "--generations", 2).stderr
    assert (evocade.directory / "evocade.db").read_bytes() == before


@pytest.mark.parametrize(
    "method", ["ga", "es", "cmaes", "neat", "map-elites", "snes", "pgpe", "ars", "cma-mae"]
)
def test_search_starts_from_a_genome(evocade, train, sql, method):
    flags = ["--algo", method, "--set", "max_steps=200"]
    flags += [] if method == "neat" else ["--hidden", 3]
    assert train(*flags, "--population", 128, "--generations", 100)["test_score"] > 190
    evocade("export", "--out", "best.json")
    run = train("--algo", method, "--from", "best.json", "--generations", 1, "--sigma", 0.001)
    assert run["options"]["max_steps"] == "200"
    assert run["test_score"] > 190
    (evocade.directory / "best.json").unlink()
    evocade("verify")


@pytest.mark.parametrize("game", ["flappy", "cartpole", "cannon"])
def test_recurrent_works_with_any_default_network(train, game):
    assert train("--recurrent", "--generations", 1, game=game)["settings"]["hidden"] != "none"
    assert "hidden layer" in train("--recurrent", "--hidden", "none", game=game, status=2)["error"]


def test_initial_genome_must_match_the_network(train):
    train("--algo", "ga", "--hidden", 3)
    assert train("--from", 1)["settings"]["hidden"] == "3"
    assert "another network" in train("--from", 1, "--hidden", 4, status=2)["error"]
    assert "layered" in train("--from", 1, "--algo", "neat", status=2)["error"]
    assert "'cartpole', not" in train("--from", 1, game="flappy", status=1)["error"]


def test_a_level_file_is_kept_in_the_run(evocade, train, root):
    level = evocade.directory / "my level.txt"
    shutil.copy(next((root / "data/levels/platformer").iterdir()), level)
    train("--set", f"level={level.name}", "--generations", 2, game="platformer")
    level.unlink()
    evocade("resume", "--generations", 3)
    evocade("verify")
    evocade("eval", "--episodes", 4, "--set", "sticky=0.1")


def test_plugin_is_loaded_only_when_named(evocade, train, build):
    shutil.copy(build / "examples/libtwo_poles.so", evocade.directory)
    train("--set", "max_steps=200", game="./libtwo_poles.so")
    evocade("export", "--game", "./libtwo_poles.so", "--out", "poles.json")
    for words in "resume --generations 7", "verify", "eval", "eval poles.json":
        process = evocade(*words.split(), status=1, env={"LD_DEBUG": "files"})
        assert "--game" in process.stderr
        assert "libtwo_poles" not in process.stderr
        evocade(*words.split(), "--game", "./libtwo_poles.so")
    assert evocade.json("runs", 1)["generations"] == 7


def test_phase_times_sum_to_at_most_the_total(train):
    time = train()["time"]
    parts = [time[key] for key in ("rollouts", "optimizer", "validation", "store", "test")]
    assert min(parts) > 0
    assert sum(parts) <= time["seconds"]
    assert 0 <= time["waiting"] <= time["seconds"]
    assert 0 < time["live_lanes"] <= 1


STATUS = r"generation \d+  best [\d.]+  mean [\d.]+  [\d.]+[kMG]? steps/s  \w+ left"


def test_progress_is_plain_lines_in_a_pipe(start_unbounded_run):
    assert re.fullmatch(STATUS + "\n", start_unbounded_run().stderr.readline())


def test_progress_is_one_line_on_a_terminal(evocade):
    screen, terminal = pty.openpty()
    words = shlex.split("train cartpole --generations 1e9 --threads 1")
    options = {"stderr": terminal, "stdout": subprocess.DEVNULL, "env": {"TERM": "xterm"}}
    with evocade.start(*words, **options) as process:
        os.close(terminal)
        observed = b""
        while observed.count(b"\033[K") < 3:
            observed += os.read(screen, 100)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert re.match(f"Starting.*\r\n(\r{STATUS}\033\\[K){{3}}", observed.decode())
