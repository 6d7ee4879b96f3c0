#include "base/subprocess.h"
#include "tests/support/check.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define SHELL_COMMAND(script) ((const char *[]){"sh", "-c", script, nullptr})

static evc_status run_discarding_output(const char *const *arguments, const char *input) {
    char *output;
    size_t output_size;
    evc_status status = evc_run_subprocess(arguments, input, &output, &output_size);
    free(output);
    return status;
}

static void assert_output_equal(const char *const *arguments, const char *input,
                                const char *expected) {
    char *output;
    size_t output_size;
    assert_ok(evc_run_subprocess(arguments, input, &output, &output_size));
    assert_int_equal(output_size, strlen(expected));
    assert_string_equal(output, expected);
    free(output);
}

static int count_open_descriptors() {
    DIR *directory = opendir("/proc/self/fd");
    if (!directory) {
        fail_test("cannot open /proc/self/fd");
    }
    int count = 0;
    while (readdir(directory)) {
        count++;
    }
    closedir(directory);
    return count;
}

TEST(input_and_output_may_exceed_a_pipe_buffer) {
    static char input[1 << 20];
    memset(input, 'x', sizeof input - 1);
    assert_output_equal((const char *[]){"cat", nullptr}, input, input);
    assert_output_equal((const char *[]){"true", nullptr}, input, "");
}

TEST(input_can_be_opened_by_path) {
    assert_output_equal((const char *[]){"cat", "/dev/stdin", nullptr}, "text", "text");
}

TEST(arguments_are_not_expanded_by_a_shell) {
    assert_output_equal((const char *[]){"echo", "$HOME; *", nullptr}, "", "$HOME; *\n");
}

TEST(stderr_is_not_a_failure_by_default) {
    assert_output_equal(SHELL_COMMAND("echo warning >&2; echo result"), "", "result\n");
}

TEST(a_failure_reports_the_last_stderr_line_or_the_wait_status) {
    assert_fails(
        run_discarding_output(SHELL_COMMAND("printf 'first\\nlast\\n\\n' >&2; exit 1"), ""),
        EVC_SYSTEM, "sh failed: last");
    assert_fails(run_discarding_output(SHELL_COMMAND("exit 3"), ""), EVC_SYSTEM,
                 "sh failed: exit status 3");
    assert_fails(run_discarding_output(SHELL_COMMAND("kill -KILL $$"), ""), EVC_SYSTEM,
                 "sh failed: terminated by signal 9");
}

TEST(fail_on_stderr_reports_the_first_line_despite_exit_status_zero) {
    int null_device = open("/dev/null", O_RDWR);
    evc_subprocess_config config = {
        .arguments = SHELL_COMMAND("printf 'first\\nlast\\n' >&2"),
        .input_descriptor = null_device,
        .output_descriptor = null_device,
        .fail_on_stderr = true,
    };
    evc_subprocess process;
    assert_ok(evc_start_subprocess(config, &process));
    assert_fails(evc_wait_for_subprocess(&process), EVC_SYSTEM, "sh failed: first");
    assert_int_equal(process.pid, 0);
    close(null_device);
}

TEST(a_missing_program_is_not_found) {
    assert_fails(run_discarding_output((const char *[]){"/no/such/program", nullptr}, ""),
                 EVC_NOT_FOUND, "cannot run /no/such/program");
}

TEST(no_outcome_leaks_a_descriptor) {
    int initial_count = count_open_descriptors();
    assert_ok(run_discarding_output(SHELL_COMMAND("exit 0"), ""));
    assert_int_equal(run_discarding_output(SHELL_COMMAND("exit 1"), ""), EVC_SYSTEM);
    assert_int_equal(run_discarding_output((const char *[]){"/no/such/program", nullptr}, ""),
                     EVC_NOT_FOUND);
    assert_int_equal(count_open_descriptors(), initial_count);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_and_output_may_exceed_a_pipe_buffer),
        cmocka_unit_test(input_can_be_opened_by_path),
        cmocka_unit_test(arguments_are_not_expanded_by_a_shell),
        cmocka_unit_test(stderr_is_not_a_failure_by_default),
        cmocka_unit_test(a_failure_reports_the_last_stderr_line_or_the_wait_status),
        cmocka_unit_test(fail_on_stderr_reports_the_first_line_despite_exit_status_zero),
        cmocka_unit_test(a_missing_program_is_not_found),
        cmocka_unit_test(no_outcome_leaks_a_descriptor),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
