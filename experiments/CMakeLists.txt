pkg_check_modules(gsl REQUIRED IMPORTED_TARGET GLOBAL gsl)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET GLOBAL inih)

evocade_add_library(experiments
  HEADERS
    include/evocade/cluster.h
    include/evocade/comparison.h
    include/evocade/experiments.h
    include/evocade/export.h
    include/evocade/ini.h
    include/evocade/leaderboard.h
    include/evocade/output.h
    include/evocade/player.h
    include/evocade/plot.h
    include/evocade/score.h
    include/evocade/statistics.h
    include/evocade/store.h
    include/evocade/suite.h
    include/evocade/sweep.h
    include/evocade/table.h
    include/evocade/train.h
  SOURCES
    distributed/cluster.c
    evaluation/grade.c
    evaluation/score.c
    export/c_source.c
    export/csv.c
    formats/escape.c
    formats/ini.c
    formats/output.c
    formats/strings.c
    formats/table.c
    plot/curves.c
    plot/figure.c
    plot/figure_script.c
    plot/figure_text.c
    plot/gnuplot.c
    plot/panels.c
    plot/plot.c
    statistics/comparison.c
    statistics/comparison_csv.c
    statistics/comparison_notes.c
    statistics/comparison_tables.c
    statistics/groups.c
    statistics/labels.c
    statistics/measures.c
    statistics/published.c
    statistics/report_markup.c
    statistics/statistics.c
    statistics/suite_results.c
    statistics/suites.c
    store/archive.c
    store/checkpoints.c
    store/leaderboard.c
    store/lock_vfs.c
    store/logs.c
    store/merge.c
    store/outside.c
    store/records.c
    store/run.c
    store/run_lock.c
    store/run_log.c
    store/runs.c
    store/schema.c
    store/sql.c
    store/store.c
    sweep/axes.c
    sweep/plan.c
    sweep/scheduler.c
    training/archive.c
    training/ask_tell.c
    training/builtin_optimizer.c
    training/certification.c
    training/checkpoint.c
    training/command.c
    training/components.c
    training/config.c
    training/fitness.c
    training/game_task.c
    training/lineage.c
    training/log_schedule.c
    training/loop.c
    training/normalization.c
    training/plan.c
    training/player.c
    training/recompute.c
    training/registry.c
    training/replay_check.c
    training/results.c
    training/schedule.c
    training/session.c
    training/settings.c
    training/store_sink.c
    training/stored_archive.c
    training/team.c
    training/team_backend.c
    training/train.c
    training/validator.c)
evocade_embed(evocade_experiments evc_default_files defaults)
evocade_embed(evocade_experiments evc_champion_files champions)
evocade_embed(evocade_experiments evc_export_files export)
target_link_libraries(
  evocade_experiments
  PUBLIC evocade::agents
  PRIVATE PkgConfig::gsl PkgConfig::sqlite PkgConfig::jansson PkgConfig::inih)

include(distributed/mpi.cmake)
