/* The level file format, tested through the platformer. */
#include "env/core/level.h"
#include "tests/support/env_fixture.h"

#include <stdio.h>
#include <unistd.h>

static const char canonical_text[] = "gravity = 0.25\n"
                                     "difficulty = hard\n"
                                     "...o..\n"
                                     "......\n"
                                     "S.^..F\n"
                                     "##-.~~\n";

static char path[] = "/tmp/evocade l\xC3\xA9vel XXXXXX", level_pair[64];

static int create_level_file(void **) {
    int file = mkstemp(path);
    snprintf(level_pair, sizeof level_pair, "level=%s", path);
    return file < 0 ? -1 : close(file);
}

static int remove_level_file(void **) {
    return unlink(path);
}

static void write_level_bytes(const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) {
        fail_test("cannot open %s for writing", path);
    }
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void write_level_text(const char *text) {
    write_level_bytes(text, strlen(text));
}

static evc_status open_with_options(evc_pairs options) {
    evc_env *env;
    evc_status status = evc_env_open("platformer", options, &env);
    evc_env_destroy(env);
    return status;
}

static evc_status open_level_text(const char *text) {
    write_level_text(text);
    return open_with_options(EVC_PAIRS(level_pair));
}

static void assert_setting(const env_fixture *fixture, const char *key, const char *value) {
    assert_string_equal(evc_pairs_get(fixture->info->settings, key), value);
}

static void assert_option_gives_canonical_level(const char *pair) {
    env_fixture fixture = open_fixture("platformer", EVC_PAIRS(pair), 0);
    assert_setting(&fixture, "gravity", "0.25");
    assert_setting(&fixture, "difficulty", "hard");
    evc_level level = {};
    assert_ok(evc_level_open(fixture.info->game, EVC_PAIRS(pair), &level));
    assert_int_equal(level.grid.width, 6);
    assert_int_equal(level.grid.height, 4);
    assert_memory_equal(level.grid.cells, "...o........S.^..F##-.~~", 24);
    evc_level_free(&level);
    close_fixture(&fixture);
}

/* Checks `text` both as a file and as the option level_text. */
static void assert_parses_as_canonical(const char *text) {
    char pair[512];
    write_level_text(text);
    assert_option_gives_canonical_level(level_pair);
    snprintf(pair, sizeof pair, "level_text=%s", text);
    assert_option_gives_canonical_level(pair);
}

TEST(all_line_endings_are_equivalent) {
    assert_parses_as_canonical(canonical_text);
    assert_parses_as_canonical(
        "gravity=0.25\r\ndifficulty=hard\r\n...o..\r\n.\r\nS.^..F\r\n##-.~~\r\n");
    assert_parses_as_canonical("gravity=0.25\rdifficulty=hard\r...o..\r.\rS.^..F\r##-.~~\r");
    assert_parses_as_canonical("gravity=0.25\r\ndifficulty=hard\n...o..\r.\nS.^..F\r\n##-.~~");
}

TEST(byte_order_mark_is_skipped) {
    assert_parses_as_canonical(
        "\xEF\xBB\xBFgravity=0.25\ndifficulty=hard\n...o\n.\nS.^..F\n##-.~~\n");
}

TEST(whitespace_and_comments_are_ignored) {
    assert_parses_as_canonical(
        "  gravity\t=  0.25 \t\ndifficulty = hard  \n...o..   \n.\t\nS.^..F  \n##-.~~        \n");
    assert_parses_as_canonical(
        "\n\ngravity=0.25\n \ndifficulty=hard\n\n...o..\n\n.\n\t\nS.^..F\n\n##-.~~\n\n\n");
    assert_parses_as_canonical("; a = b\nname = A = B\ngravity=0.25 ; the moon\ndifficulty=hard\n"
                               "...o..\n  ; note\n.\nS.^..F ; x = 1\n##-.~~\n");
}

TEST(short_rows_are_padded_and_spaces_are_empty) {
    assert_parses_as_canonical("gravity=0.25\ndifficulty=hard\n   o\n.\nS ^  F\n##- ~~\n");
}

#define NO_BREAK "\xC2\xA0"

TEST(no_break_space_equals_space) {
    assert_parses_as_canonical("gravity" NO_BREAK "=0.25\ndifficulty=hard\n" NO_BREAK NO_BREAK
                               " o\n"
                               ".\nS.^..F\n##-.~~" NO_BREAK);
}

TEST(parsing_is_case_insensitive) {
    assert_parses_as_canonical(
        "NAME=x\nGRAVITY=0.25\nDifficulty=HARD\n...O..\n.\ns.^..f\n##-.~~\n");
}

TEST(precedence_is_caller_then_file_then_difficulty) {
    write_level_text("difficulty = hard\nrise = 7\ngravity = 0.25\nSF\n##\n");
    env_fixture fixture = open_fixture("platformer", EVC_PAIRS("gravity=2", level_pair), 0);
    assert_setting(&fixture, "gravity", "2");
    assert_setting(&fixture, "rise", "7");
    assert_setting(&fixture, "jumps", "12");
    close_fixture(&fixture);
}

TEST(settings_recreate_the_level_without_its_file) {
    write_level_text(canonical_text);
    env_fixture fixture = open_fixture("platformer", EVC_PAIRS(level_pair), 0);
    write_level_text("no longer a level");
    evc_env *recreated;
    assert_ok(evc_env_recreate(fixture.info->game, fixture.info->settings, &recreated));
    assert_string_equal(evc_pairs_get(evc_env_describe(recreated)->settings, "level_text"),
                        canonical_text);
    evc_env_destroy(recreated);
    assert_fails(evc_env_recreate(fixture.info->game, EVC_PAIRS(level_pair), &recreated),
                 EVC_BAD_DATA, "lack its text");
    close_fixture(&fixture);
}

TEST(errors_name_the_file_and_line) {
    static const char *const cases[][2] = {
        {"\r\n; x\r\nSF\r\n#x\r\n",
         ", line 4: 'x' in column 2 is not a tile; platformer has . # -"},
        {"S\tF\n###\n", ", line 1: a tab in column 2"},
        {"SF\n#\xE2\x96\x88\n", ", line 2: a character in column 2"},
        {"\ngravty = 1\nSF\n##\n", ", line 2: unknown platformer option 'gravty'; did you mean 'g"},
        {"gravity = 0,5\nSF\n##\n", ", line 1: gravity must be a number in 0.01..200, not '0,5'"},
        {"gravity =\nSF\n##\n", ", line 1: gravity must be a number"},
        {"jump = 9\n\nJUMP = 8\nSF\n##\n", ", line 3: JUMP was already set on line 1"},
        {"= 1\nSF\n##\n", ", line 1: no key before '='"},
        {"SF\n##\njump = 9\n", ", line 3: '=' is not a tile, and keys must come before the grid"},
        {"level = 1\nSF\n##\n", ", line 1: a level cannot name another level"},
        {"jump = 9\n\nSF\n\nS.\n##\n", ", line 5: a second start"},
        {"F.\n##\n", ": the grid has no start"},
        {"jump = 9\n", " has no grid"},
        {"", " has no grid"},
    };
    for (size_t i = 0; i < EVC_COUNT_OF(cases); i++) {
        char message[256];
        snprintf(message, sizeof message, "%s%s", path, cases[i][1]);
        assert_fails(open_level_text(cases[i][0]), EVC_BAD_DATA, message);
    }
}

TEST(unreadable_level_files_are_rejected) {
    write_level_bytes("\xFF\xFES\0F\0\n\0#\0#\0", 12);
    assert_fails(open_with_options(EVC_PAIRS(level_pair)), EVC_BAD_DATA, "save it as UTF-8");
    assert_fails(open_with_options(EVC_PAIRS("level=no/such.txt")), EVC_NOT_FOUND, "no/such.txt");
    assert_fails(open_with_options(EVC_PAIRS("level=99")), EVC_BAD_ARGUMENT, "unknown level '99'");
    assert_fails(open_with_options(EVC_PAIRS("level=" SOURCE_DIR)), EVC_BAD_DATA, "cannot read");
}

static evc_status open_grid_of_size(size_t columns, size_t rows) {
    char *text = malloc((columns + 1) * rows + 1), *next = text;
    assert_non_null(text);
    for (size_t row = 0; row < rows; row++) {
        memset(next, row == 1 ? '#' : '.', columns);
        next[columns] = '\n';
        next += columns + 1;
    }
    text[0] = 'S';
    text[1] = 'F';
    *next = '\0';
    evc_status status = open_level_text(text);
    free(text);
    return status;
}

TEST(size_limits_are_exact) {
    assert_ok(open_grid_of_size(4096, 255));
    assert_ok(open_grid_of_size(2, 256));
    assert_fails(open_grid_of_size(4097, 2), EVC_BAD_DATA,
                 "line 1: a grid has at most 256 rows of 4096");
    assert_fails(open_grid_of_size(2, 257), EVC_BAD_DATA, "line 257: a grid has at most");
    assert_fails(open_grid_of_size(4096, 256), EVC_BAD_DATA,
                 "larger than the limit of 1048576 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_line_endings_are_equivalent),
        cmocka_unit_test(byte_order_mark_is_skipped),
        cmocka_unit_test(whitespace_and_comments_are_ignored),
        cmocka_unit_test(short_rows_are_padded_and_spaces_are_empty),
        cmocka_unit_test(no_break_space_equals_space),
        cmocka_unit_test(parsing_is_case_insensitive),
        cmocka_unit_test(precedence_is_caller_then_file_then_difficulty),
        cmocka_unit_test(settings_recreate_the_level_without_its_file),
        cmocka_unit_test(errors_name_the_file_and_line),
        cmocka_unit_test(unreadable_level_files_are_rejected),
        cmocka_unit_test(size_limits_are_exact),
    };
    return cmocka_run_group_tests(tests, create_level_file, remove_level_file);
}
