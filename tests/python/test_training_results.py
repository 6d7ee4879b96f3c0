"""The evaluation protocol's results, as Run gives them."""

import pickle
import shutil

import evocade
import numpy as np
import pytest

SHORT_RUN = {"seed": 1, "generations": 8, "population": 32, "test_episodes": 10, "progress": False}


def test_run_has_training_steps_and_a_validation_score(program):
    run = evocade.train("flappy", **SHORT_RUN)
    expected = program.json("runs", 1)
    assert run.training_steps == expected["training_steps"] == run.curve["training_steps"][-1]
    assert run.training_steps < run.steps
    assert run.validation_score == expected["validation_score"]
    assert run.archive is None


def test_a_score_only_game_has_no_success():
    run = evocade.train("minatar-breakout", algo="ga", **SHORT_RUN)
    assert (run.solved, run.test_success) == (None, None)


def test_an_agent_keeps_its_training_steps():
    parent = evocade.train("cartpole", **SHORT_RUN)
    parent.agent().save("parent.json")
    for start in parent, pickle.loads(pickle.dumps(parent.agent())), "parent.json":
        run = evocade.train("cartpole", start=start, **SHORT_RUN)
        assert run.inherited_steps == parent.training_steps, start


def test_an_agent_of_another_game_is_named():
    champion = evocade.champion("flappy")
    unnamed = evocade.Agent(champion.network, champion.genome)
    for agent, name in (champion, "flappy champion"), (unnamed, "the agent"):
        with pytest.raises(ValueError, match=f"^{name} plays flappy, not flutter"):
            evocade.train("flutter", start=agent)


def test_corrected_fitness_holds_on_other_levels():
    archive = evocade.train("flappy", algo="map-elites", **SHORT_RUN | {"generations": 60}).archive
    rows, columns = np.nonzero(~np.isnan(archive.fitness))
    assert archive.coverage == len(rows) / archive.fitness.size
    assert archive.max_fitness == np.nanmax(archive.fitness)
    agents = [archive.agent(column, row) for row, column in zip(rows, columns, strict=True)]
    genomes = [agent.genome for agent in agents]
    returns = evocade.evaluate(agents[0].network, genomes, evocade.exam_levels(64)).returns
    assert np.nansum(archive.fitness) == pytest.approx(returns.mean(axis=1).sum(), rel=0.25)


def test_a_stopped_run_gives_the_archive_that_it_would_finish_with():
    def interrupt(progress):
        if progress.generation:
            raise KeyboardInterrupt

    settings = SHORT_RUN | {"algo": "map-elites", "generations": 10**9, "progress": interrupt}
    with pytest.raises(KeyboardInterrupt):
        evocade.train("flappy", **settings)
    (stopped,) = evocade.runs()
    before = stopped.archive
    after = evocade.resume(stopped, generations=1, progress=False).archive
    np.testing.assert_array_equal(before.fitness, after.fitness)
    assert before.qd_score == after.qd_score


def test_a_format_1_archive_is_corrected_on_request(root):
    shutil.copy(root / "tests/fixtures/format1/database.sqlite", "evocade.db")
    (run,) = (run for run in evocade.runs() if run.algo == "map-elites")
    row, column = np.unravel_index(np.nanargmax(run.archive.fitness), run.archive.fitness.shape)
    assert run.archive.max_fitness == run.archive.fitness[row, column]
    assert run.archive.agent(column, row).game.name == run.game
