evocade_add_game(two_poles two_poles.c)

add_executable(example_random_play random_play.c)
set_target_properties(example_random_play PROPERTIES OUTPUT_NAME random_play)
target_link_libraries(example_random_play PRIVATE evocade::env)
