#include "cli/main.h"

int main(int count, char **words) {
    return cli_run_program(count, (const char **)words, nullptr);
}
