add_test_suite(experiments
  LIBRARY evocade::experiments
  PROGRAMS
    slow_interval_coverage.c
    test_export_c.c
    test_log_schedule.c
    test_protocol.c
    test_statistics.c
    test_store.c
    test_training.c)
