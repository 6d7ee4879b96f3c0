# The Python package links the commands too, for `python -m evocade`.
add_library(evocade_cli STATIC
  invocation.c
  commands/check.c
  commands/delete.c
  commands/eval.c
  commands/export.c
  commands/games.c
  commands/help.c
  commands/leaderboard.c
  commands/merge.c
  commands/play.c
  commands/plot.c
  commands/rename.c
  commands/replay.c
  commands/report.c
  commands/resume.c
  commands/runs.c
  commands/solve.c
  commands/sweep.c
  commands/train.c
  commands/verify.c
  commands/web.c
  flags.c
  json.c
  main.c
  manual.c
  parse.c
  print.c
  progress.c
    results.c
  training.c)
target_include_directories(evocade_cli PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(
  evocade_cli PUBLIC evocade::viewer evocade::experiments evocade::render
                     PkgConfig::jansson)

add_executable(evocade executable.c)
set_target_properties(evocade PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(evocade PRIVATE evocade_cli)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    TARGET evocade POST_BUILD
    COMMAND evocade help --format man > ${PROJECT_BINARY_DIR}/evocade.1
    BYPRODUCTS ${PROJECT_BINARY_DIR}/evocade.1)
endif()
