#include "cli/cli.h"

#include <evocade/web.h>

typedef struct command_flags {
    const char *out;
} command_flags;

static const evc_option flag_table[] = {
    {EVC_FIELD(command_flags, out, "arcade.html", "FILE: the page to write")},
    {},
};

static evc_status run_command(cli_invocation *invocation) {
    const char *path = ((const command_flags *)invocation->flags)->out;
    if (!evc_is_page_path(path)) {
        return evc_fail(EVC_BAD_ARGUMENT, "%s: the name must end in .html", path);
    }
    EVC_TRY(evc_web_check_available());
    evc_output output;
    EVC_TRY(cli_open_output(invocation, path, &output));
    EVC_TRY(evc_output_close(&output, evc_web_write_arcade(output.file)));
    cli_print(invocation, "wrote %s", path);
    json_object_set_new(invocation->result, "out", cli_encode_text(path));
    return EVC_OK;
}

const cli_command cli_web = {
    .name = "web",
    .summary = "write the arcade as one web page, to play, train and watch",
    .details = "The page needs no server and no network: open the file in a browser, or send it to "
               "a phone. A run that is trained there has the same digest as in this program.",
    .flags = flag_table,
    .flags_size = sizeof(command_flags),
    .examples = EVC_PAIRS("evocade web --out arcade.html"),
    .run = run_command,
};
