add_test_suite(env
  LIBRARY evocade::env
  PROGRAMS
    test_batch.c
    test_conformance.c
    test_env.c
    test_grid.c
    test_level.c
    test_ranges.c
    test_rays.c)
