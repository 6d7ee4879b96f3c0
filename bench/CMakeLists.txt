add_executable(measure
  agents.c
  games.c
  hardware.c
  measure.c
  ${PROJECT_SOURCE_DIR}/tests/support/random_rollout.c)
target_include_directories(measure PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(measure PRIVATE evocade::agents evocade::render ${EVOCADE_OPENBLAS})
evocade_add_variants(measure measure_kernels SOURCES kernels/peak.c)
