#include "viewer/web/page.h"
#include "base/files.h"
#include "base/text.h"
#include "experiments/formats/escape.h"
#include "viewer/app/replay.h"
#include "viewer/screens/replay/screen.h"

/* The total size of the champions' genomes that keeps the arcade under 2 MB. */
constexpr size_t MAX_CHAMPION_BYTES = 1'080'000;

extern const evc_embedded_file evc_web_files[];
/* cmake/Web.cmake generates these. The module is compressed with gzip, and is empty in a build
 * without the toolchain. Each digest is the SHA-256 of one script. */
extern const evc_embedded_file evc_web_module;
extern const evc_embedded_file evc_web_script_digests[];

evc_status evc_web_check_available(void) {
    if (evc_web_module.size) {
        return EVC_OK;
    }
    return evc_fail(EVC_NOT_FOUND,
                    "this build has no WebAssembly module: install clang-22, lld-22, wasi-libc "
                    "and libclang-rt-22-dev-wasm32, and build again with EVOCADE_WEB on");
}

bool evc_is_page_path(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && evc_is_same_name(evc_make_span(extension), ".html");
}

static evc_status check_replay(const evc_replay *replay) {
    const evc_game *game = evc_replay_describe(replay).game;
    const evc_game *builtin_game;
    if (evc_game_find(game->name, &builtin_game) != EVC_OK || builtin_game != game) {
        return evc_fail(EVC_BAD_ARGUMENT,
                        "a page has only the built-in games, and %s is a plug-in: write a .gif or "
                        "an .mp4",
                        game->name);
    }
    return evc_web_check_available();
}

bool evc_replay_has_page(const evc_replay *replay) {
    return check_replay(replay) == EVC_OK;
}

static const char *get_file_text(const char *name) {
    return evc_find_embedded_file(evc_web_files, name)->text;
}

void evc_write_document_start(FILE *out, const char *title, bool has_scripts) {
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
          "<meta http-equiv=Content-Security-Policy "
          "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'",
          out);
    if (has_scripts) {
        fputs("; worker-src blob:; script-src 'wasm-unsafe-eval'", out);
        for (const evc_embedded_file *digest = evc_web_script_digests; digest->name; digest++) {
            fputs(" 'sha256-", out);
            evc_write_base64(out, digest->text, digest->size);
            fputc('\'', out);
        }
    }
    fputs("\">\n<meta name=viewport content='width=device-width, initial-scale=1'>\n"
          "<link rel=icon href='data:,'>\n<title>",
          out);
    evc_write_html(out, title);
    fputs("</title>\n", out);
    if (has_scripts) {
        fprintf(out, "<style>\n%s</style>\n", get_file_text("stage_style"));
    }
}

static void write_page_start(FILE *out, const char *title) {
    evc_write_document_start(out, title, true);
    fprintf(out,
            "<style>\n%s</style>\n<body>\n"
            "<noscript><p role=alert>This page needs JavaScript.</p></noscript>\n",
            get_file_text("page_style"));
}

static void write_scripts(FILE *out, const char *entry_point) {
    fputs("<script id=module type=application/gzip>", out);
    evc_write_base64(out, evc_web_module.text, evc_web_module.size);
    fputs("</script>\n", out);
    const char *const names[] = {"runtime", "canvas", "workers", "viewer", entry_point};
    for (size_t i = 0; i < EVC_COUNT_OF(names); i++) {
        fprintf(out, "<script>%s</script>\n", get_file_text(names[i]));
    }
}

void evc_write_replay_scripts(FILE *out) {
    write_scripts(out, "replays");
}

/* Frees the bundle. Writes nothing unless `status` is EVC_OK. */
static evc_status write_bundle(FILE *out, evc_bundle *bundle, evc_status status) {
    void *bytes = nullptr;
    size_t size = 0;
    if (status == EVC_OK) {
        status = evc_bundle_save(bundle, &bytes, &size);
    }
    evc_write_base64(out, bytes, status == EVC_OK ? size : 0);
    evc_bundle_free(bundle);
    free(bytes);
    return status;
}

/* Champions are not in the module, so that replay pages do not carry them. */
static evc_status write_champion(FILE *out, const evc_game *game, size_t *byte_budget) {
    evc_player player;
    evc_status status = evc_player_open(&(evc_source){.champion = game->name}, &player);
    if (status != EVC_OK) {
        return status == EVC_NOT_FOUND ? EVC_OK : status;
    }
    if (player.size <= *byte_budget) {
        *byte_budget -= player.size;
        fprintf(out, "<script id=champion-%s type=application/octet-stream>", game->name);
        evc_bundle bundle;
        status = write_bundle(out, &bundle, evc_bundle_player(&player, &bundle));
        fputs("</script>\n", out);
    }
    evc_player_free(&player);
    return status;
}

evc_status evc_web_write_arcade(FILE *file) {
    EVC_TRY(evc_web_check_available());
    write_page_start(file, "Evocade");
    fputs(get_file_text("arcade_body"), file);
    size_t byte_budget = MAX_CHAMPION_BYTES;
    for (int i = 0; evc_game_at(i); i++) {
        EVC_TRY(write_champion(file, evc_game_at(i), &byte_budget));
    }
    write_scripts(file, "arcade");
    fputs("</html>\n", file);
    return EVC_OK;
}

evc_status evc_write_replay_element(FILE *out, const evc_replay *replay,
                                    const evc_replay_look *look) {
    evc_viewport *viewport = calloc(1, sizeof *viewport);
    if (!viewport) {
        return evc_out_of_memory();
    }
    const evc_replay_config config = {.model = (evc_replay_model *)&replay->model,
                                      .show_network = look->network};
    evc_replay_configure_viewport(viewport, &config);
    fprintf(out,
            "<div class=stage role=application tabindex=0 style='--aspect-ratio: %d / %d' "
            "data-replay='",
            (int)evc_viewport_get_width(viewport), (int)evc_viewport_get_height(viewport));
    free(viewport);
    evc_bundle bundle;
    EVC_TRY(write_bundle(out, &bundle, evc_bundle_replay(replay, look, &bundle)));
    fputs("'></div>\n", out);
    return EVC_OK;
}

evc_status evc_replay_write_page(const evc_replay *replay, const evc_replay_look *look,
                                 FILE *file) {
    EVC_TRY(check_replay(replay));
    write_page_start(file, evc_replay_describe(replay).label);
    EVC_TRY(evc_write_replay_element(file, replay, look));
    evc_write_replay_scripts(file);
    fputs("</html>\n", file);
    return EVC_OK;
}
