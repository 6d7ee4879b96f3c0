import csv
import subprocess

import pytest

PLAY_PROGRAM = r"""
#include "agent.c"
#include <evocade/env.h>
#include <stdio.h>

int main(void) {
    evc_env *env;
    evc_batch *batch;
    if (evc_env_open("flappy", NULL, &env) ||
        evc_batch_create(env, 1, EVC_AUTORESET_DISABLED, NULL, &batch)) return 1;
    for (unsigned long long level; scanf("%llu", &level) == 1;) {
        float observation[agent_inputs];
        agent_memory memory;
        evc_standing standing = {0};
        agent_reset(&memory);
        evc_batch_reset(batch, &(uint64_t){level}, NULL, observation);
        while (standing.outcome == EVC_PLAYING) {
            int32_t action = agent_act(&memory, observation);
            evc_batch_step(batch, &action, &(evc_results){observation});
            evc_batch_standing(batch, 0, &standing);
        }
        printf("%d %g\n", standing.steps, standing.score);
    }
}
"""


def read_csv(program, *args):
    program("export", *args, "--out", "log.csv")
    return list(csv.DictReader((program.directory / "log.csv").open(encoding="utf-8")))


@pytest.mark.unsanitized
@pytest.mark.parametrize("method", [("ga",), ("es", "--recurrent"), ("neat",)])
def test_exported_c_reproduces_logged_test_episodes(evocade, quick_flags, root, build, method):
    evocade("train", "flappy", "--seed", 1, *quick_flags, "--steps", "3e6", "--algo", *method)
    evocade("export", "--out", "agent.c")
    (evocade.directory / "play.c").write_text(PLAY_PROGRAM)
    library = [
        f"-I{root}/base/include",
        f"-I{root}/env/include",
        build / "env/libevocade-env.a",
        "-lm",
        "-pthread",
    ]
    subprocess.run(["cc", "play.c", *library], cwd=evocade.directory, check=True)
    tests = read_csv(evocade, "--table", "tests")
    levels = "\n".join(row["level"] for row in tests)
    output = subprocess.check_output([evocade.directory / "a.out"], input=levels, text=True)
    assert output.splitlines() == [f"{row['steps']} {row['score']}" for row in tests]
    assert len(set(output.splitlines())) > 1


def test_genome_file_matches_its_run_in_score_and_c_export(evocade_with_sweep):
    evocade_with_sweep("export", 2, "--out", "agent.json")
    scores = [
        evocade_with_sweep.json("eval", it, "--episodes", 50)["mean_score"]
        for it in (2, "agent.json")
    ]
    assert scores[0] == scores[1]
    evocade_with_sweep("export", 2, "--out", "run.c")
    evocade_with_sweep("export", "agent.json", "--out", "file.c")
    assert (evocade_with_sweep.directory / "run.c").read_text() == (
        evocade_with_sweep.directory / "file.c"
    ).read_text()


def test_generations_csv_has_full_precision(evocade_with_sweep, sql):
    columns = "run", "generation", "steps", "seconds", "mean_fitness", "validation_score"
    rows = read_csv(evocade_with_sweep, "flappy-sweep")
    exported = [tuple(float(row[name]) if row[name] else None for name in columns) for row in rows]
    assert exported == sql(f"SELECT {', '.join(columns)} FROM generations ORDER BY 1, 2")
    assert {row["run"] for row in read_csv(evocade_with_sweep)} == {"30"}


def test_episodes_csv_matches_database(evocade_with_sweep, sql):
    rows = read_csv(evocade_with_sweep, 1, "--table", "episodes") + read_csv(
        evocade_with_sweep, 1, "--table", "tests"
    )
    assert {row["levels"] for row in rows} == {"training", "validation", "test"}
    training = [float(row["score"]) for row in rows if row["levels"] != "test"]
    assert sorted(training) == [
        x for (x,) in sql("SELECT score FROM episodes WHERE run = 1 ORDER BY 1")
    ]


def test_csv_escapes_run_name(evocade, name_with_metacharacters):
    assert read_csv(evocade, 1)[0]["name"] == "'" + name_with_metacharacters


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ((), 2),
        (("--out", "a.txt"), 2),
        (("--out", "a.csv", "--generation", 1), 2),
        ((99, "--out", "a.c"), 1),
    ],
)
def test_failed_export_leaves_no_file(evocade_with_sweep, args, status):
    evocade_with_sweep("export", *args, status=status)
    assert [path.name for path in evocade_with_sweep.directory.iterdir()] == ["evocade.db"]
