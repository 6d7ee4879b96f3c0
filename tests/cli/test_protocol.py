"""The evaluation protocol: measurement, certification, selection, lineage and archives."""

import bisect
import math
import shutil
import subprocess

import pytest

MEASURED = "SELECT generation FROM generations WHERE run = ? AND validation_score IS NOT NULL"
VALIDATION_EPISODES = "FROM episodes WHERE run = 1 AND validation"


def build_schedule(max_cost, last_step):
    """The steps at which docs/training.md says that a measurement is due."""
    ratios = [2.0**power * quarter / 4 for power in range(-30, 4) for quarter in range(4, 8)]
    ratios += [(index / 2) ** 2 for index in range(8, int(2 * math.sqrt(last_step / max_cost)) + 2)]
    return [ratio * max_cost for ratio in ratios]


@pytest.mark.parametrize("method", ["ga", "random"])
def test_measurements_follow_the_schedule_whatever_their_results(train, sql, method):
    run = train("--algo", method, "--population", 64, "--generations", 150)
    schedule = build_schedule(32 * (500 + 64), run["training_steps"])
    rows = sql("SELECT generation, training_steps FROM generations ORDER BY generation")
    intervals = [None] + [bisect.bisect_right(schedule, steps) for _, steps in rows]
    expected = {g for g, _ in rows if intervals[g] != intervals[g - 1]} | {150}
    assert {generation for (generation,) in sql(MEASURED, 1)} == expected
    assert len(expected) < 100


def test_curve_holds_a_fixed_sample_and_no_certification_episode(evocade, sql):
    run = evocade.json("train", "flappy", "--seed", 4, "--threads", 1, "--test-episodes", 8)
    assert run["ending"] == "solved"
    curve = "SELECT generation, validation_score FROM generations WHERE validation_score NOT NULL"
    *scheduled, last = sql(curve)
    assert last[0] == run["generations"]
    for generation, score in scheduled:
        sample = f"SELECT score {VALIDATION_EPISODES} AND generation = ? ORDER BY episode LIMIT 32"
        mean, count = sql(f"SELECT avg(score), count(*) FROM ({sample})", generation)[0]
        assert (mean, count) == (pytest.approx(score), 32), generation


def test_curve_agrees_with_an_independent_evaluation(evocade, train, sql):
    """The measurements of the generations' bests average to their success on test levels."""
    train("--algo", "ga", "--population", 64, "--generations", 120, game="flappy")
    rows = sql(
        "SELECT generation, validation_success FROM generations WHERE validation_success > 0"
    )
    assert len(rows) >= 8
    errors = [
        measured - evocade.json("eval", "--generation", g, "--episodes", 128)["success_rate"]
        for g, measured in rows
    ]
    max_standard_error = 0.5 * math.sqrt((1 / 32 + 1 / 128) / len(rows))
    assert abs(sum(errors) / len(rows)) < 3 * max_standard_error


def test_training_steps_exclude_validation(train, sql):
    run = train("--log", "all", "--population", 256, "--generations", 20)
    assert sql("SELECT sum(steps) FROM episodes WHERE NOT validation") == [(run["training_steps"],)]
    assert sql(f"SELECT sum(steps) {VALIDATION_EPISODES}") == [
        (run["steps"] - run["training_steps"],)
    ]
    solved_row = "SELECT training_steps FROM generations WHERE generation = ?"
    assert sql(solved_row, run["solved_generation"]) == [(run["solved_training_steps"],)]


def test_validation_size_changes_no_genome(train):
    flags = "--restart", 3000, "--generations", 12, "--set", "velocity=false"
    assert train(*flags)["digest"] == train(*flags, "--validation-episodes", 100)["digest"]


def test_resumed_run_verifies_its_earlier_last_measurement(evocade, train, sql):
    train("--generations", 60)
    scheduled = {generation for (generation,) in sql(MEASURED, 1)}
    unscheduled = max(set(range(1, 60)) - scheduled)
    train("--generations", unscheduled)
    evocade("resume", "--generations", 60)
    assert {generation for (generation,) in sql(MEASURED, 2)} == scheduled | {unscheduled}
    evocade("verify")
    sql("UPDATE generations SET validation_score = 1.5 WHERE generation = ?", unscheduled)
    assert evocade.json("verify", status=1)["first_difference"] == unscheduled


def test_a_fixed_pool_alone_stops_the_run_and_selects_the_champion(evocade, sql):
    flags = "train", "flappy", "--seed", 1, "--train-levels", 1, "--threads", 1
    run = evocade.json(*flags)
    first_success = sql("SELECT min(generation) FROM generations WHERE success = 1")[0][0]
    assert run["ending"] == "pool"
    assert run["champion"] == run["generations"] == first_success
    assert run["solved_generation"] == 0
    assert run["test_success"] < 0.95


def test_with_a_fixed_pool_the_champion_is_the_best_on_that_pool(train, sql):
    run = train("--train-levels", 1, "--generations", 30, "--algo", "random", game="flappy")
    fitness = dict(sql("SELECT generation, best_fitness FROM generations"))
    assert fitness[run["champion"]] == max(fitness[g] for (g,) in sql(MEASURED, 1))


def test_a_fixed_level_is_reported_as_one_training_level(evocade, train):
    run = train("--set", "level=4", "--generations", 1, game="platformer")
    assert (run["test_levels"], run["tests_trained_on"]) == (1, True)
    training = evocade("train", "platformer", "--set", "level=4", "--generations", 1)
    for process in training, evocade("runs", 2), evocade("eval"):
        assert "1000 episodes of one level (also used in training)" in process.stdout
    assert "of one level of platformer" in evocade("eval", "--set", "level=5").stdout
    generated = train(game="platformer")
    assert (generated["test_levels"], generated["tests_trained_on"]) == (32, False)


def test_continued_runs_inherit_steps_and_a_seed_free_lineage(evocade, train):
    parents = [train("--seed", seed) for seed in (1, 2)] + [train("--sigma", 0.3)]
    evocade("export", 2, "--out", "second.json")
    children = [train("--from", source) for source in (1, "second.json", 3)]
    assert [run["inherited_steps"] for run in children] == [
        run["training_steps"] for run in parents
    ]
    assert children[0]["lineage"] == children[1]["lineage"]
    assert children[0]["lineage"] != children[2]["lineage"]
    grandchild = train("--from", children[0]["run"])
    assert grandchild["inherited_steps"] == sum(
        run["training_steps"] for run in (parents[0], children[0])
    )
    assert grandchild["lineage"] != children[0]["lineage"]


@pytest.mark.parametrize("flags", [["--hidden", 8], ["--recurrent"], ["--conv", 4]])
def test_a_flag_with_no_effect_is_refused(train, flags):
    assert "has no effect with algo neat" in train("--algo", "neat", *flags, status=2)["error"]


def test_a_config_key_applies_only_to_the_methods_that_it_affects(evocade, train):
    (evocade.directory / "study.ini").write_text("hidden = 5\nrecurrent = yes\n")
    assert train("--config", "study.ini")["settings"]["hidden"] == "5"
    run = train("--config", "study.ini", "--algo", "neat")
    assert run["digest"] == train("--algo", "neat")["digest"]
    assert "--recurrent" not in run["command"]


def test_removing_velocities_from_a_game_with_none_is_refused(train):
    assert "no effect" in train("--set", "velocity=false", game="cannon", status=2)["error"]


def test_an_edited_plugin_is_refused(evocade, train, root):
    source = (root / "examples/two_poles.c").read_text()
    for name, gravity in ("original", "9.8f"), ("edited", "19.8f"):
        text = source.replace("GRAVITY 9.8f", f"GRAVITY {gravity}")
        includes = [f"-I{root}/{library}/include" for library in ("base", "env")]
        command = ["gcc", "-shared", "-fPIC", "-DEVC_SIMD=baseline", *includes, "-xc", "-"]
        output = ["-o", evocade.directory / f"{name}.so"]
        subprocess.run(command + output, input=text, text=True, check=True)
    train("--set", "max_steps=100", game="./original.so")
    before = (evocade.directory / "evocade.db").read_bytes()
    for words in "resume --generations 9", "eval", "export --out a.json":
        assert "has changed" in evocade(*words.split(), "--game", "./edited.so", status=1).stderr
    assert (evocade.directory / "evocade.db").read_bytes() == before
    evocade("resume", "--generations", 9, "--game", "./original.so")


def test_a_score_only_game_trains_to_its_budget_and_has_no_success(evocade):
    flags = "train", "minatar-breakout", "--budget", "1e5", "--algo", "ga", "--threads", 1
    run = evocade.json(*flags, "--seed", 1)
    assert (run["ending"], run["solved"], run["test_success"]) == ("budget", None, None)
    assert run["validation_score"] == pytest.approx(run["test_score"], rel=0.3)
    score = evocade.json("eval")
    assert (score["solved"], score["success_rate"]) == (None, None)
    assert score["mean_score"] == run["test_score"]
    for process in evocade(*flags), evocade("runs", 1), evocade("eval", 1):
        assert "ean score" in process.stdout
        assert "solved" not in process.stdout.lower()
    assert "nan" not in evocade("eval", 1, 2).stdout


QD_FLAGS = "--algo", "map-elites", "--population", 64, "--generations", 40


def test_archive_metrics_describe_the_corrected_archive(evocade, train, sql):
    run = train(*QD_FLAGS, game="flappy")
    best_by_cell = "SELECT max(corrected_fitness) FROM archive_cells GROUP BY corrected_column, "
    fitness = sorted(value for (value,) in sql(best_by_cell + "corrected_row"))
    retained = sql("SELECT corrected_fitness FROM archive_cells WHERE retained ORDER BY 1")
    assert fitness == [value for (value,) in retained]
    assert len(fitness) < sql("SELECT count(*) FROM archive_cells")[0][0]
    final = dict(sql("SELECT name, value FROM generation_metrics WHERE generation = 40"))
    qd_score = sum(max(value - final["qd_offset"], 0) for value in fitness)
    assert run["coverage"] == final["coverage"] == len(fitness) / 64
    assert run["qd_score"] == final["qd_score"] == pytest.approx(qd_score)
    assert run["max_fitness"] == final["max_fitness"] == fitness[-1]
    assert 5 <= len(sql("SELECT * FROM generation_metrics WHERE name = 'coverage'")) <= 25
    evocade("verify")


@pytest.mark.parametrize("method", ["map-elites", "cma-mae"])
def test_qd_score_is_offset_where_returns_are_negative(train, sql, method):
    run = train("--algo", method, game="mountain-car")
    assert sql("SELECT DISTINCT value FROM generation_metrics WHERE name = 'qd_offset'") == [
        (-200,)
    ]
    retained = sql("SELECT sum(corrected_fitness + 200) FROM archive_cells WHERE retained")
    assert retained == [(pytest.approx(run["qd_score"]),)]


def test_cell_selects_an_elite_of_the_corrected_archive(evocade, train, sql):
    train(*QD_FLAGS, game="flappy")
    moved = "FROM archive_cells WHERE (cell_column, cell_row) != (corrected_column, corrected_row)"
    column, row, generation = sql(
        f"SELECT corrected_column, corrected_row, generation {moved} AND retained"
    )[0]
    evocade("export", "--cell", f"{column},{row}", "--out", "elite.json")
    assert f'"generation": {generation},' in (evocade.directory / "elite.json").read_text()
    emptied = sql(
        "SELECT cell_column, cell_row FROM archive_cells "
        "EXCEPT SELECT corrected_column, corrected_row FROM archive_cells"
    )[0]
    assert "is empty" in evocade("eval", "--cell", "{},{}".format(*emptied), status=1).stderr


def test_a_run_of_an_older_protocol_names_it_and_can_be_continued(evocade, root):
    shutil.copy(root / "tests/fixtures/format1/database.sqlite", evocade.directory / "evocade.db")
    for words in "resume 1 --generations 99", "verify 1", "replay 1 --flock --out a.png":
        assert "needs version 1 of" in evocade(*words.split(), status=1).stderr
    assert evocade.json("verify", 1, status=1)["verified"] is None
    parent = evocade.json("runs", 1)
    run = evocade.json("train", parent["game"], "--from", 1, "--generations", 1)
    assert (run["protocol_version"], run["inherited_steps"]) == (2, parent["training_steps"])
