add_test_suite(base
  LIBRARY evocade::env
  PROGRAMS
    test_containers.c
    test_maths.c
    test_options.c
    test_random.c
    test_subprocess.c
    test_text.c
    test_thread_pool.c)
