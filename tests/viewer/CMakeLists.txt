add_test_suite(viewer
  LIBRARY evocade::viewer
  HELPERS
    input_driver.c
  PROGRAMS
    test_bundle.c
    test_controls.c
    test_live_feed.c
    test_menu_screen.c
    test_mixer.c
    test_play_screen.c
    test_replay_screen.c
    test_window.c)

# These tests include the viewer's private headers, which use SDL2.
target_include_directories(viewer_helpers SYSTEM PUBLIC ${sdl2_INCLUDE_DIRS})
set_tests_properties(viewer/test_window PROPERTIES ENVIRONMENT
                     LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/leaks.supp)
