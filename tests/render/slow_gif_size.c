#include "tests/render/fixture.h"

#include <evocade/solver.h>

/* Records a winning episode, since the world scrolls only while the hero is alive. */
static long measure_gif_size(const char *game, double seconds) {
    render_fixture *render = open_render_fixture(game, EVC_PAIRS("max_steps=1500"), 1);
    evc_verdict verdict;
    void *actions;
    assert_ok(evc_solve(render->env, 1, 0, &verdict, &actions));
    assert_true(verdict.won);
    double rate = render->scene.game->ticks_per_second;
    int ticks_per_frame = evc_ticks_per_frame(EVC_GIF, rate);
    FILE *file = tmpfile();
    if (!file) {
        fail_test("cannot create a temporary file");
    }
    evc_clip *clip;
    assert_ok(evc_clip_open(EVC_GIF, file, render->image.width, render->image.height,
                            rate / ticks_per_frame, &clip));
    render->overlays.layers = EVC_LAYER_SCORE;
    size_t step = 0;
    for (int tick = 0; tick < seconds * rate; tick++) {
        if (evc_show_phase(render->show) == EVC_SHOW_OVER) {
            evc_show_reset(render->show, 1);
            step = 0;
        }
        if (evc_show_phase(render->show) == EVC_SHOW_WAITING) {
            assert_ok(evc_show_act(render->show, (char *)actions + step++ * verdict.action_size));
        }
        evc_show_tick(render->show);
        if (tick % ticks_per_frame) {
            continue;
        }
        evc_show_scene(render->show, &render->scene);
        render_image(render);
        assert_ok(evc_clip_add(clip, render->image));
    }
    assert_ok(evc_clip_close(clip));
    long size = ftell(file);
    fclose(file);
    free(actions);
    close_render_fixture(render);
    return size;
}

TEST(twenty_seconds_of_any_game_take_under_five_megabytes) {
    for (int i = 0; evc_game_at(i); i++) {
        print_message("%s\n", evc_game_at(i)->name);
        assert_in_range(measure_gif_size(evc_game_at(i)->name, 20), 100000, 5000000);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twenty_seconds_of_any_game_take_under_five_megabytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
