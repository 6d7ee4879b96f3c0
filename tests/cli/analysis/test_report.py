import base64
import io
import json
import re
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from scipy import stats


def compute_interquartile_mean(*tasks, axis=-1):
    return stats.trim_mean(np.concatenate(tasks, axis=axis), 0.25, axis=axis)


def compute_improvement(*samples, axis=-1):
    """Probability of improvement of the first half of `samples` over the second, per task."""
    pairs = zip(samples[: len(samples) // 2], samples[len(samples) // 2 :], strict=True)
    wins = [
        stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic
        / (x.shape[axis] * y.shape[axis])
        for x, y in pairs
    ]
    return np.mean(wins, axis=0)


def compute_tail_probability(count, untrimmed_count, task_count):
    t = stats.t.ppf(0.975, untrimmed_count - task_count)
    return stats.norm.sf(np.sqrt(count / (count - task_count)) * t)


def compute_wilson_interval(probability, trial_count):
    """Solves (probability - p)^2 = z^2 p (1 - p) / trial_count."""
    weight = stats.norm.ppf(0.975) ** 2 / trial_count
    return sorted(np.roots([1 + weight, -2 * probability - weight, probability**2]))


def assert_matches_scipy(estimate, statistic, samples, tail, included=(np.inf, -np.inf)):
    """SciPy resamples each sample separately, which is a stratified bootstrap."""
    assert estimate["value"] == pytest.approx(statistic(*samples), rel=1e-12)
    result = stats.bootstrap(
        samples, statistic, method="percentile", n_resamples=20_000, random_state=1
    )
    tails = np.array([tail / 2, tail * 2])
    lows = np.minimum(np.quantile(result.bootstrap_distribution, tails), included[0])
    highs = np.maximum(np.quantile(result.bootstrap_distribution, 1 - tails), included[1])
    assert lows[0] - 1e-9 <= estimate["low"] <= lows[1] + 1e-9
    assert highs[1] - 1e-9 <= estimate["high"] <= highs[0] + 1e-9


def set_synthetic_scores(sql):
    """Sets test scores with ties and outliers. Returns them by method, then by task."""
    random, scores = np.random.default_rng(1), {}
    for run, algo, task in sql("SELECT id, algo, changes FROM runs ORDER BY id"):
        score = round(random.lognormal(2 + (algo == "es") / 3 + ("gap" in task), 0.8))
        sql("UPDATE runs SET test_score = ? WHERE id = ?", score, run)
        scores.setdefault(algo, {}).setdefault(task, []).append(score)
    return {
        algo: [np.array(tasks[t], float) for t in sorted(tasks)] for algo, tasks in scores.items()
    }


@pytest.mark.parametrize("tasks", [1, 2])
def test_statistics_match_scipy(evocade_with_sweep, sql, quick_flags, tasks):
    if tasks == 2:
        evocade_with_sweep(
            "sweep",
            "flappy",
            "--algo",
            "ga,es,random",
            "--seeds",
            5,
            "--set",
            "gap=150",
            *quick_flags,
        )
    scores = set_synthetic_scores(sql)
    report = evocade_with_sweep.json("report", "--by", "algo")
    assert len(report["groups"]) == len(report["improvement"]) == 3
    sizes = np.array([len(task) for task in scores["es"]])
    count = sizes.sum()
    for group in report["groups"]:
        tail = compute_tail_probability(count, count - 2 * (count // 4), tasks)
        samples = scores[group["label"]]
        assert_matches_scipy(group["score"], compute_interquartile_mean, samples, tail)
    for pair in report["improvement"]:
        samples = scores[pair["winner"]] + scores[pair["loser"]]
        tail = compute_tail_probability(count, count, tasks)
        wilson = compute_wilson_interval(compute_improvement(*samples), tasks**2 / sum(1 / sizes))
        assert_matches_scipy(pair["probability"], compute_improvement, samples, tail, wilson)


def test_steps_to_solve_includes_unsolved_runs(evocade_with_sweep, sql):
    sql("UPDATE runs SET solved_generation = 0, solved_steps = 0, solved = 0")
    sql("""UPDATE runs SET solved_generation = 1, solved_training_steps = 1000 * seed, solved = 1,
           solved_steps = 5000 * seed WHERE seed <= iif(algo = 'ga', 6, 5)""")
    groups = {group["label"]: group for group in evocade_with_sweep.json("report")["groups"]}
    assert (groups["ga"]["solved"], groups["ga"]["steps_to_solve"]) == (6, 5500)
    assert (groups["es"]["solved"], groups["es"]["steps_to_solve"]) == (5, None)
    assert re.search(r" es .* 5/10 +not reached$", evocade_with_sweep("report").stdout, re.M)


def get_sorted_labels(program):
    return sorted(group["label"] for group in program.json("report")["groups"])


def test_labels_name_only_explicit_choices(evocade, quick_flags):
    evocade(
        "sweep",
        "flappy",
        "--algo",
        "ga,es",
        "--set",
        "difficulty=easy,hard",
        "--seeds",
        1,
        *quick_flags,
    )
    evocade(
        "train", "flappy", "--algo", "es", "--hidden", 3, "--set", "difficulty=hard", *quick_flags
    )
    labels = get_sorted_labels(evocade)
    assert labels[-2:] == ["ga, difficulty=easy", "ga, difficulty=hard"]
    assert len(labels) == 5
    assert "es, difficulty=hard, hidden=3" in labels


def test_edited_level_forms_separate_group(evocade, quick_flags):
    for seed, floor in enumerate(["######", "######", "###.##"]):
        (evocade.directory / "mine.txt").write_text(f"S....F\n{floor}\n")
        evocade("train", "platformer", "--set", "level=mine.txt", "--seed", seed, *quick_flags)
    assert sorted(group["runs"] for group in evocade.json("report")["groups"]) == [1, 2]


def test_different_budgets_form_separate_groups(evocade, quick_flags):
    evocade("sweep", "flappy", "--algo", "ga", "--seeds", 2, "--steps", "1e5", *quick_flags)
    labels = get_sorted_labels(evocade)
    assert labels == ["ga, steps=100000", "ga, steps=200000"]


def test_duplicate_and_unfinished_runs_are_excluded(evocade_with_sweep, sql, quick_flags):
    evocade_with_sweep("train", "flappy", "--algo", "ga", "--seed", 1, *quick_flags)
    sql("UPDATE runs SET state = 'stopped' WHERE algo = 'es' AND seed = 2")
    report = evocade_with_sweep.json("report")
    assert {group["label"]: group["runs"] for group in report["groups"]} == {
        "es": 9,
        "ga": 10,
        "random": 10,
    }
    assert (report["unfinished"], report["repeated"]) == (1, 1)
    sql("UPDATE runs SET state = 'stopped'")
    assert "finished" in evocade_with_sweep("report", status=1).stderr


def test_many_groups_are_compared_only_with_best(evocade_with_sweep, sql):
    sql("UPDATE runs SET test_score = id")
    pairs = evocade_with_sweep.json("report", "--by", "run")["improvement"]
    assert len(pairs) == 29
    assert {pair["winner"] for pair in pairs} == {"run=30"}


def test_csv_has_full_precision(evocade_with_sweep, sql, read_csv):
    set_synthetic_scores(sql)
    report, rows = (
        evocade_with_sweep.json("report"),
        {row["group"]: row for row in read_csv("report")},
    )
    for group in report["groups"]:
        assert float(rows[group["label"]]["score_low"]) == group["score"]["low"]
    for pair in report["improvement"]:
        probability = pair["probability"]
        assert float(rows[pair["winner"]][f"beats_{pair['loser']}"]) == probability["value"]
        assert float(rows[pair["loser"]][f"beats_low_{pair['winner']}"]) == 1 - probability["high"]


def test_text_and_csv_escape_run_name(evocade, name_with_metacharacters, read_csv):
    assert name_with_metacharacters in evocade("report").stdout
    assert "'" + name_with_metacharacters in [row["group"] for row in read_csv("report")]


def test_latex_has_row_per_group_and_pair(evocade_with_sweep):
    evocade_with_sweep("report", "--out", "table.tex")
    rows = re.findall(
        r"^(.*) \\\\$", (evocade_with_sweep.directory / "table.tex").read_text(), re.M
    )
    assert [row.count(" & ") for row in rows] == [9] * 4 + [1] * 4 + [3] * 4
    assert r"95\% interval" in rows[0]


@pytest.mark.slow
def test_latex_escapes_run_name(evocade, name_with_metacharacters, require_program):
    evocade("report", "--out", "table.tex")
    (evocade.directory / "paper.tex").write_text(
        r"\documentclass{article}\pdfpagewidth=50cm\begin{document}\input{table}\end{document}"
    )
    run = {"cwd": evocade.directory, "text": True, "stdin": subprocess.DEVNULL}
    subprocess.check_output([require_program("pdflatex"), "-halt-on-error", "paper"], **run)
    printed = subprocess.check_output(
        [require_program("pdftotext"), "-layout", "paper.pdf", "-"], **run
    )
    # TeX's default fonts draw '_' as a rule, and have other codes for accents and straight quotes.
    for word in re.findall(r"[ !#-&(-\]a-}]{2,}", name_with_metacharacters):
        assert word.replace(" ", "") in printed.replace(" ", "")


class PageParser(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.page_replay_count = 0
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.page_replay_count += "data-replay" in dict(attributes)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def read_page(program):
    program("report", "--out", "report.html")
    return PageParser((program.directory / "report.html").read_text())


def test_page_is_self_contained(evocade_with_sweep, has_web_module):
    page = read_page(evocade_with_sweep)
    assert {"table", "svg"} <= page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    clips = [link.split(",")[1] for link in page.links if link.startswith("data:image/gif")]
    assert (page.page_replay_count, len(clips)) == ((3, 0) if has_web_module else (0, 3))
    for clip in clips:
        assert Image.open(io.BytesIO(base64.b64decode(clip, validate=True))).n_frames > 5


def test_page_commands_reproduce_their_runs(evocade_with_sweep):
    texts = read_page(evocade_with_sweep).texts
    commands = [i for i, text in enumerate(texts) if text.startswith("evocade train")]
    assert len(commands) == 30
    for index in commands[::10]:
        assert evocade_with_sweep.json(*texts[index].split()[1:])["digest"] == texts[index - 1]


def test_external_method_is_grouped_with_others(evocade_with_sweep, sql):
    sql("""UPDATE runs SET state = 'outside', algo = 'ppo', settings = '{}', method = '{}',
           command = '', solved_generation = 0, seconds = NULL WHERE algo = 'es'""")
    sql("""UPDATE generations SET seconds = NULL, validation_score = NULL, success = NULL
           WHERE run IN (SELECT id FROM runs WHERE algo = 'ppo')""")
    assert get_sorted_labels(evocade_with_sweep) == ["ga", "ppo", "random"]
    assert " ppo, in training" in evocade_with_sweep("plot", "--all").stdout
    assert " ppo" not in evocade_with_sweep("plot", "--all", "--x", "seconds").stdout
    page = read_page(evocade_with_sweep)
    clip_count = sum(link.startswith("data:image/gif") for link in page.links)
    assert page.page_replay_count + clip_count == 2


def test_unreplayable_run_is_still_reported(evocade_with_sweep, sql):
    sql("UPDATE runs SET game_version = 99")
    assert sum(text.startswith("No replay") for text in read_page(evocade_with_sweep).texts) == 3


def test_page_escapes_run_name(evocade, name_with_metacharacters):
    page = read_page(evocade)
    assert name_with_metacharacters not in (evocade.directory / "report.html").read_text()
    # It occurs in the table, the legend, a caption and the run list.
    assert page.texts.count(name_with_metacharacters) >= 4


@pytest.mark.slow
def test_browser_renders_page_without_requests(evocade, name_with_metacharacters, require_program):
    evocade("report", "--out", "report.html")
    command = [require_program("chromium"), "--headless", "--no-sandbox", "--user-data-dir=profile"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
    command += ["--disable-background-networking", "--enable-logging=stderr"]
    command += [
        "--log-net-log=net.json",
        "--dump-dom",
        (evocade.directory / "report.html").as_uri(),
    ]
    result = subprocess.run(
        command, cwd=evocade.directory, capture_output=True, text=True, check=True
    )
    assert PageParser(result.stdout).texts.count(name_with_metacharacters) >= 4
    assert "CONSOLE" not in result.stderr  # content security policy violations
    events = json.loads((evocade.directory / "net.json").read_text())["events"]
    origins = {event.get("params", {}).get("initiator") for event in events}
    # Requests from the page would have these initiators. The browser's own have none.
    assert not origins & {"null", "file://"}
