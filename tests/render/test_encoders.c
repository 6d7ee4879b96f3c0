/* Files are decoded by ffmpeg, whose decoders are independent of the encoders. */
#include "tests/render/fixture.h"

#include <errno.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

static char temporary_directory[] = "/tmp/evocade-render-XXXXXX";

static const char *get_temporary_path(const char *name) {
    static char path[64];
    snprintf(path, sizeof path, "%s/%s", temporary_directory, name);
    return path;
}

static FILE *create_temporary_file(const char *name) {
    FILE *file = fopen(get_temporary_path(name), "wb");
    if (!file) {
        fail_test("cannot create %s: %s", get_temporary_path(name), strerror(errno));
    }
    return file;
}

typedef struct clip_file {
    FILE *file;
    evc_clip *clip;
} clip_file;

static clip_file start_recording(evc_format format, evc_image image, double rate) {
    clip_file recording = {.file = create_temporary_file("clip")};
    assert_ok(
        evc_clip_open(format, recording.file, image.width, image.height, rate, &recording.clip));
    return recording;
}

/* Returns the file's size. */
static long finish_recording(clip_file recording) {
    assert_ok(evc_clip_close(recording.clip));
    long size = ftell(recording.file);
    fclose(recording.file);
    return size;
}

static FILE *run_on_clip(const char *prefix, const char *suffix) {
    char command[256];
    snprintf(command, sizeof command, "%s %s %s", prefix, get_temporary_path("clip"), suffix);
    /* NOLINTNEXTLINE(bugprone-command-processor): the command contains no external input. */
    return popen(command, "r");
}

static FILE *start_decoder() {
    return run_on_clip("ffmpeg -v error -nostdin -i",
                       "-vsync passthrough -f rawvideo -pix_fmt bgra -");
}

static void read_frame(FILE *frames, evc_image image) {
    size_t count = (size_t)image.width * image.height;
    assert_int_equal(fread(image.pixels, sizeof *image.pixels, count, frames), count);
}

static void assert_end_of_stream(FILE *frames) {
    assert_int_equal(fgetc(frames), EOF);
    assert_int_equal(pclose(frames), 0);
}

/* The sum of the frames' durations. */
static double probe_duration() {
    FILE *lines =
        run_on_clip("ffprobe -v error -show_entries packet=duration_time -of csv=p=0", "");
    double total = 0;
    for (char line[64]; fgets(line, sizeof line, lines);) {
        total += strtod(line, nullptr);
    }
    assert_int_equal(pclose(lines), 0);
    return total;
}

static double get_mismatch_fraction(int distance, evc_image a, evc_image b) {
    double count = 0;
    for (int y = 0; y < a.height; y++) {
        for (int x = 0; x < a.width; x++) {
            count += get_colour_distance(get_pixel(a, x, y), get_pixel(b, x, y)) > distance;
        }
    }
    return count / (a.width * a.height);
}

TEST(a_png_holds_the_last_frame_exactly) {
    render_fixture *render = open_render_fixture("cannon", nullptr, 0.5);
    evc_image part = evc_image_part(render->image, 5, 3, 201, 177);
    evc_image decoded = create_filled_image(201, 177, 0);
    clip_file recording = start_recording(EVC_PNG, part, 30);
    for (int frame = 0; frame < 3; frame++) {
        play_random_ticks(render, 2);
        render_image(render);
        assert_ok(evc_clip_add(recording.clip, part));
    }
    finish_recording(recording);
    FILE *frames = start_decoder();
    read_frame(frames, decoded);
    assert_end_of_stream(frames);
    assert_int_equal(compare_images(part, decoded).count, 0);
    evc_image_destroy(&decoded);
    close_render_fixture(render);
}

/* Encodes a game's frames, then renders them again and compares them with the decoded frames. */
static void assert_round_trip(evc_format format, const char *game, double scale,
                              double max_mismatch_fraction) {
    enum { FRAME_COUNT = 45 };
    render_fixture *render = open_render_fixture(game, nullptr, scale);
    render_fixture *replay = open_render_fixture(game, nullptr, scale);
    clip_file recording = start_recording(format, render->image, 30);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        play_random_ticks(render, 3);
        render_image(render);
        assert_ok(evc_clip_add(recording.clip, render->image));
    }
    finish_recording(recording);
    int width = render->image.width, height = render->image.height, even = format == EVC_MP4;
    evc_image decoded = create_filled_image(width + (width & even), height + (height & even), 0);
    FILE *frames = start_decoder();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        play_random_ticks(replay, 3);
        render_image(replay);
        read_frame(frames, decoded);
        assert_near(get_mismatch_fraction(24, replay->image, decoded), 0, max_mismatch_fraction);
    }
    assert_end_of_stream(frames);
    assert_near(probe_duration(), FRAME_COUNT / 30.0, 0.002);
    evc_image_destroy(&decoded);
    close_render_fixture(render);
    close_render_fixture(replay);
}

TEST(a_gif_preserves_frames_and_duration) {
    for (int i = 0; evc_game_at(i); i++) {
        print_message("%s\n", evc_game_at(i)->name);
        assert_round_trip(EVC_GIF, evc_game_at(i)->name, 0.61, 0.02);
    }
}

TEST(an_mp4_preserves_frames_at_odd_sizes) {
    assert_round_trip(EVC_MP4, "flappy", 1.002 + 0.5 / 512, 0.06);
}

TEST(an_mp4_is_encoded_as_h264) {
    evc_image image = create_filled_image(16, 16, 0x123456);
    clip_file recording = start_recording(EVC_MP4, image, 30);
    assert_ok(evc_clip_add(recording.clip, image));
    finish_recording(recording);
    FILE *probe = run_on_clip("ffprobe -v error -show_entries stream=codec_name -of csv=p=0", "");
    char codec[32];
    assert_non_null(fgets(codec, sizeof codec, probe));
    assert_string_equal(codec, "h264\n");
    assert_end_of_stream(probe);
    evc_image_destroy(&image);
}

/* Frame n has a new flat colour over its first widths[n] columns. */
static void assert_gif_colours(const uint32_t *colours, const int *widths, int count,
                               int distance) {
    evc_image image = create_filled_image(64, 32, 0x808080);
    clip_file recording = start_recording(EVC_GIF, image, 20);
    for (int i = 0; i < count; i++) {
        fill_image(evc_image_part(image, 0, 0, widths[i], widths[i] > 1 ? 32 : 1), colours[i]);
        assert_ok(evc_clip_add(recording.clip, image));
    }
    finish_recording(recording);
    FILE *frames = start_decoder();
    for (int i = 0; i < count; i++) {
        read_frame(frames, image);
        if (widths[i] > 1) {
            assert_in_range(get_colour_distance(get_pixel(image, 9, 9), colours[i]), 0, distance);
        }
    }
    assert_end_of_stream(frames);
    evc_image_destroy(&image);
}

TEST(a_rare_colour_becomes_exact_when_it_covers_an_area) {
    assert_gif_colours((uint32_t[]){0x808080, 0x9A8080, 0x9A8080}, (int[]){64, 1, 40}, 3, 0);
}

TEST(a_gif_resets_an_exhausted_palette) {
    enum { COUNT = 700 };
    uint32_t colours[COUNT];
    int widths[COUNT];
    evc_stream stream = evc_stream_open(3, 0, 0, 0);
    for (int i = 0; i < COUNT; i++) {
        colours[i] = evc_stream_next(&stream) >> 8;
        widths[i] = 64;
    }
    assert_gif_colours(colours, widths, COUNT, 28);
}

TEST(a_static_one_pixel_gif_preserves_its_duration) {
    evc_image image = create_filled_image(1, 1, 0x123456);
    clip_file recording = start_recording(EVC_GIF, image, 50);
    for (int frame = 0; frame < 10; frame++) {
        assert_ok(evc_clip_add(recording.clip, image));
    }
    finish_recording(recording);
    assert_near(probe_duration(), 0.2, 1e-6);
    evc_image_destroy(&image);
}

static size_t get_heap_usage() {
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

TEST(memory_does_not_grow_with_a_gifs_length) {
    render_fixture *render = open_render_fixture("flappy", nullptr, 0.2);
    clip_file recording = start_recording(EVC_GIF, render->image, 20);
    size_t initial_usage = 0;
    for (int frame = 0; frame < 3000; frame++) {
        if (frame % 10 == 0 && frame < 300) {
            play_random_ticks(render, 3);
            render_image(render);
        }
        if (frame == 300) {
            initial_usage = get_heap_usage();
        }
        fill_image(evc_image_part(render->image, frame % 40, 0, 9, 99), frame * 0x010305);
        assert_ok(evc_clip_add(recording.clip, render->image));
    }
    assert_true(get_heap_usage() < initial_usage + 20000);
    assert_true(finish_recording(recording) > 500000);
    close_render_fixture(render);
}

static ssize_t write_with_quota(void *quota, const char *, size_t size) {
    *(long *)quota -= (long)size;
    if (*(long *)quota >= 0) {
        return (ssize_t)size;
    }
    errno = ENOSPC;
    return 0;
}

static evc_status record_three_frames(render_fixture *render, evc_format format, FILE *file) {
    evc_clip *clip;
    EVC_TRY(evc_clip_open(format, file, render->image.width, render->image.height, 20, &clip));
    evc_status status = EVC_OK;
    for (int frame = 0; frame < 3 && status == EVC_OK; frame++) {
        play_random_ticks(render, 3);
        render_image(render);
        status = evc_clip_add(clip, render->image);
    }
    evc_status close_status = evc_clip_close(clip);
    assert_true(status == EVC_OK || close_status == status);
    return close_status;
}

TEST(enospc_is_reported_at_any_offset) {
    render_fixture *render = open_render_fixture("flappy", nullptr, 0.5);
    for (evc_format format = EVC_GIF; format <= EVC_PNG; format++) {
        for (long size = 0; size < 6000; size += 700) {
            long quota = size;
            FILE *file = fopencookie(
                &quota, "w", (cookie_io_functions_t){.read = nullptr, .write = write_with_quota});
            assert_fails(record_three_frames(render, format, file), EVC_SYSTEM, strerror(ENOSPC));
            fclose(file);
        }
    }
    close_render_fixture(render);
}

/* Uses `script` as the only ffmpeg on the PATH, or no ffmpeg if it is null. */
static void assert_mp4_fails(const char *script, const char *expected_message) {
    if (script) {
        FILE *program = create_temporary_file("ffmpeg");
        fprintf(program, "#!/bin/sh\n%s\n", script);
        fclose(program);
        chmod(get_temporary_path("ffmpeg"), 0700);
    }
    render_fixture *render = open_render_fixture("flappy", nullptr, 1);
    FILE *file = create_temporary_file("clip");
    const char *original_path = getenv("PATH");
    char *path = strdup(original_path ? original_path : "");
    setenv("PATH", temporary_directory, 1);
    evc_status status = record_three_frames(render, EVC_MP4, file);
    setenv("PATH", path, 1);
    free(path);
    fclose(file);
    close_render_fixture(render);
    remove(get_temporary_path("ffmpeg"));
    assert_fails(status, EVC_SYSTEM, expected_message);
}

TEST(a_missing_or_failing_ffmpeg_is_reported) {
    assert_mp4_fails(nullptr, "needs ffmpeg, which is not installed");
    assert_mp4_fails("echo No space left on device >&2; exit 1", "ffmpeg failed: No space left");
    assert_mp4_fails("exit 0", "exited before reading all frames");
}

TEST(the_format_is_inferred_from_the_extension) {
    evc_format format;
    assert_ok(evc_format_of("a.gif/my clip.Mp4", &format));
    assert_int_equal(format, EVC_MP4);
    assert_fails(evc_format_of("clip.jpg", &format), EVC_BAD_ARGUMENT, ".gif, .png or .mp4");
    assert_fails(evc_format_of("gif", &format), EVC_BAD_ARGUMENT, ".gif, .png or .mp4");
}

TEST(any_tick_rate_gives_a_valid_frame_rate) {
    for (int rate = 1; rate < 3000; rate++) {
        assert_true((double)rate / evc_ticks_per_frame(EVC_GIF, rate) < 50);
        assert_true((double)rate / evc_ticks_per_frame(EVC_MP4, rate) < 90);
    }
    assert_int_equal(evc_ticks_per_frame(EVC_GIF, 60), 3);
    assert_int_equal(evc_ticks_per_frame(EVC_MP4, 60), 1);
}

TEST(invalid_clip_arguments_are_rejected) {
    evc_image image = create_filled_image(8, 8, 0);
    clip_file recording = start_recording(EVC_GIF, image, 20);
    evc_clip *clip;
    assert_fails(evc_clip_open(EVC_GIF, recording.file, 70000, 8, 20, &clip), EVC_BAD_ARGUMENT,
                 "1..8192");
    assert_fails(evc_clip_open(EVC_GIF, recording.file, 8, 8, 60, &clip), EVC_BAD_ARGUMENT,
                 "0.01..50, not 60");
    assert_fails(evc_clip_open(EVC_MP4, recording.file, 8, 8, NAN, &clip), EVC_BAD_ARGUMENT,
                 "frames_per_second for .mp4");
    assert_fails(evc_clip_add(recording.clip, evc_image_part(image, 0, 0, 4, 8)), EVC_BAD_ARGUMENT,
                 "4 by 8 pixels, expected 8 by 8");
    assert_fails(evc_clip_close(recording.clip), EVC_BAD_ORDER, "no frames");
    fclose(recording.file);
    evc_image_destroy(&image);
}

static int create_directory(void **) {
    return !mkdtemp(temporary_directory);
}

static int remove_directory(void **) {
    remove(get_temporary_path("clip"));
    return rmdir(temporary_directory);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_png_holds_the_last_frame_exactly),
        cmocka_unit_test(a_gif_preserves_frames_and_duration),
        cmocka_unit_test(an_mp4_preserves_frames_at_odd_sizes),
        cmocka_unit_test(an_mp4_is_encoded_as_h264),
        cmocka_unit_test(a_rare_colour_becomes_exact_when_it_covers_an_area),
        cmocka_unit_test(a_gif_resets_an_exhausted_palette),
        cmocka_unit_test(a_static_one_pixel_gif_preserves_its_duration),
        cmocka_unit_test(memory_does_not_grow_with_a_gifs_length),
        cmocka_unit_test(enospc_is_reported_at_any_offset),
        cmocka_unit_test(a_missing_or_failing_ffmpeg_is_reported),
        cmocka_unit_test(the_format_is_inferred_from_the_extension),
        cmocka_unit_test(any_tick_rate_gives_a_valid_frame_rate),
        cmocka_unit_test(invalid_clip_arguments_are_rejected),
    };
    return cmocka_run_group_tests(tests, create_directory, remove_directory);
}
