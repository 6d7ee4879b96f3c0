"""A report shows everything that a reader needs to judge its comparison."""

import pytest
from scipy import stats


def get_groups(program, *args):
    return {group["label"]: group for group in program.json("report", *args)["groups"]}


def test_every_format_shows_differing_default_settings(evocade, read_report_formats):
    flags = "--seeds", 2, "--generations", 1, "--test-episodes", 4
    evocade("sweep", "cannon", "--algo", "es,cmaes,ga", *flags)
    runs = [evocade.json("runs", run) for run in (1, 2, 3)]
    keys = [
        key
        for key in ("hidden", "episodes", "restart")
        if len({str(run["settings"][key]) for run in runs}) > 1
    ]
    assert keys
    groups = get_groups(evocade)
    for run in runs:
        for key in keys:
            assert groups[run["algo"]]["settings"][key] == run["settings"][key], key
    for name, text in read_report_formats().items():
        for key in keys:
            assert key in text, f"{name} lacks {key}"


def test_named_runs_show_options_and_are_not_compared(evocade, quick_flags, read_report_formats):
    evocade("train", "flappy", "--name", "first", "--set", "difficulty=easy", *quick_flags)
    evocade("train", "flappy", "--name", "second", "--set", "difficulty=hard", *quick_flags)
    report = evocade.json("report")
    assert [group["rank"] for group in report["groups"]] == [1, 1]
    assert report["improvement"] == []
    for name, text in read_report_formats(extensions=("csv", "tex")).items():
        assert "difficulty=hard" in text, name


def test_unequal_budgets_are_shown(evocade, quick_flags, sql, read_report_formats):
    evocade("train", "flappy", "--algo", "ga", *quick_flags)
    evocade("train", "flappy", "--algo", "es", *quick_flags)
    sql("UPDATE runs SET training_steps = iif(algo = 'ga', 100000000, 300000)")
    assert get_groups(evocade)["ga"]["steps"] == 1e8
    for name, text in read_report_formats(extensions=("csv", "tex")).items():
        assert "from 0.30 M to 100.0 M training steps" in text, name


def test_rows_are_ranked_and_ties_share_a_rank(evocade_with_sweep, sql):
    sql("UPDATE runs SET test_score = iif(algo = 'es', 1, 2)")
    ranks = [(label, group["rank"]) for label, group in get_groups(evocade_with_sweep).items()]
    assert ranks == [("ga", 1), ("random", 1), ("es", 3)]


def test_tasks_are_pooled_only_on_request(evocade, quick_flags):
    evocade("sweep", "flappy", "--set", "gap=100,150", "--seeds", 2, *quick_flags)
    assert len(get_groups(evocade)) == 2
    pooled = evocade.json("report", "--by", "algo")
    assert pooled["groups"][0]["settings"]["gap"] == "100|150"
    assert any("pooled" in note for note in pooled["notes"])


@pytest.mark.parametrize("seed_count", [1, 2, 3, 9])
def test_few_runs_have_no_interval_or_probability(
    evocade_with_sweep, sql, seed_count, read_report_formats
):
    sql("UPDATE runs SET state = 'stopped' WHERE seed > ?", seed_count)
    report = evocade_with_sweep.json("report")
    assert {group["score"]["low"] for group in report["groups"]} == {None}
    assert {pair["probability"]["value"] for pair in report["improvement"]} == {None}
    for name, text in read_report_formats(extensions=("csv", "tex")).items():
        assert "needs 10 runs" in text, name
        assert "Probability" not in text, name
        assert "% interval" not in text, name


def test_run_that_only_its_test_solved_counts_its_champions_steps(evocade, quick_flags, sql):
    evocade("train", "flappy", "--algo", "ga", *quick_flags)
    sql("UPDATE runs SET solved = 1, solved_generation = 0")
    [(expected,)] = sql(
        "SELECT g.training_steps FROM generations g JOIN runs ON generation = champion"
    )
    assert get_groups(evocade)["ga"]["steps_to_solve"] == expected


def test_run_that_failed_its_test_has_no_steps_to_solve(evocade, quick_flags, sql):
    evocade("train", "flappy", "--algo", "ga", *quick_flags)
    sql("UPDATE runs SET solved = 0, solved_generation = 1, solved_training_steps = 5")
    assert get_groups(evocade)["ga"]["steps_to_solve"] is None


def test_merged_timed_runs_give_one_sample_per_seed(evocade, sql):
    for database in "a.db", "b.db":
        flags = "--seeds", 2, "--seconds", 0.05, "--test-episodes", 4, "--db", database
        evocade("sweep", "cartpole", *flags)
    evocade("merge", "a.db", "b.db")
    (group,) = evocade.json("report")["groups"]
    longest = sql("SELECT max(steps), training_steps FROM runs GROUP BY seed")
    assert group["runs"] == 2
    assert group["steps"] == sum(steps for _, steps in longest) / 2


def test_pooled_runs_of_one_seed_are_one_sample(evocade, quick_flags, sql):
    evocade("sweep", "flappy", "--algo", "ga", "--hidden", "2|3", "--seeds", 5, *quick_flags)
    sql("UPDATE runs SET test_score = id * id")
    (group,) = evocade.json("report", "--by", "algo")["groups"]
    means = [mean for (mean,) in sql("SELECT avg(test_score) FROM runs GROUP BY seed")]
    assert (group["runs"], group["seeds"]) == (10, 5)
    assert group["score"] == {"value": stats.trim_mean(means, 0.25), "low": None, "high": None}


def test_continued_runs_form_one_group_with_all_their_steps(evocade, quick_flags, sql):
    evocade("sweep", "flappy", "--algo", "ga", "--seeds", 5, *quick_flags)
    for run in range(1, 6):
        evocade("train", "flappy", "--algo", "ga", "--from", run, "--seed", run, *quick_flags)
    (group,) = evocade.json("report", *range(6, 11))["groups"]
    totals = sql("SELECT sum(training_steps) AS total FROM runs GROUP BY seed ORDER BY total")
    assert group["runs"] == 5
    assert group["steps"] == totals[2][0]
    assert [group["runs"] for group in evocade.json("report")["groups"]] == [5, 5]


@pytest.mark.parametrize("by", [(), ("--by", "algo")])
def test_protocol_versions_are_never_pooled(evocade_with_sweep, sql, by):
    sql("UPDATE runs SET protocol_version = iif(seed <= 4, 1, 2)")
    groups = get_groups(evocade_with_sweep, *by)
    assert groups["ga, protocol_version=1"]["runs"] == 4
    assert groups["ga, protocol_version=2"]["runs"] == 6


def test_at_steps_takes_last_validation_within_the_steps(evocade_with_sweep, sql):
    sql(
        "UPDATE generations SET validation_score = run + generation WHERE validation_score NOT NULL"
    )
    rows = sql("""SELECT g.validation_score, max(generation)
                  FROM generations g JOIN runs ON id = run
                  WHERE algo = 'ga' AND g.validation_score NOT NULL AND g.training_steps <= 30000
                  GROUP BY run""")
    report = evocade_with_sweep.json("report", "--at-steps", "30k")
    group = next(group for group in report["groups"] if group["label"] == "ga")
    assert report["levels"] == "validation"
    assert group["scores"] == [score for score, _ in rows]


def test_at_steps_does_not_extend_a_shorter_run(evocade_with_sweep, sql):
    sql("UPDATE runs SET training_steps = 20000 WHERE algo = 'ga' AND seed = 1")
    assert get_groups(evocade_with_sweep, "--at-steps", 30000)["ga"]["score"]["value"] is None
    error = evocade_with_sweep("report", "--at-steps", "1e9", status=2).stderr
    assert "the shortest run has 20000 training steps" in error


def test_score_only_game_has_no_success(evocade, quick_flags, read_report_formats, read_csv):
    evocade("sweep", "minatar-breakout", "--algo", "ga", "--seeds", 2, *quick_flags)
    (group,) = evocade.json("report")["groups"]
    assert (group["solved"], group["success"]["value"]) == (None, None)
    for name, text in read_report_formats(extensions=("tex",)).items():
        assert "Solved" not in text, name
        assert "nan" not in text, name
    assert "success" not in evocade("plot").stdout + evocade("plot", 1).stdout
    assert "no success" in evocade("plot", "--show", "success", status=2).stderr
    assert {row["success"] for row in read_csv("export", 1, "--table", "tests")} == {""}


def test_corrected_archive_is_reported_and_exported(evocade, quick_flags, sql, read_csv):
    evocade("train", "flappy", "--algo", "map-elites", "--seed", 1, *quick_flags)
    (group,) = evocade.json("report")["groups"]
    cells = read_csv("export", "--table", "archive")
    [(side,)] = sql("SELECT archive_side FROM runs")
    assert len({(cell["column"], cell["row"]) for cell in cells}) == len(cells)
    assert group["coverage"]["value"] == len(cells) / side**2
    assert group["max_fitness"]["value"] == max(float(cell["fitness"]) for cell in cells)
    assert group["qd_score"]["value"] == float(cells[0]["qd_score"])
    assert "QD score" in evocade("report").stdout
    assert "coverage (%)" in evocade("plot", "--show", "qd-score,coverage").stdout


def test_archive_export_needs_an_archive(evocade_with_sweep):
    error = evocade_with_sweep("export", "--table", "archive", "--out", "a.csv", status=1).stderr
    assert "no selected run has an archive" in error


@pytest.mark.parametrize(
    "args",
    [
        ("report", "--title", "x"),
        ("export", "--table", "tests", "--out", "a.json"),
        ("export", "--prefix", "x", "--out", "a.csv"),
    ],
)
def test_flag_without_effect_is_refused(evocade_with_sweep, args):
    assert f"{args[1]} has no effect" in evocade_with_sweep(*args, status=2).stderr
