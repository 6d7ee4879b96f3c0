#include "viewer/report/gallery.h"
#include "experiments/formats/escape.h"
#include "viewer/app/task_replay.h"
#include "viewer/web/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct gallery_entry {
    const evc_group *group;
    const evc_run *run;
    char *content; /* an HTML element if `is_interactive`, and otherwise a GIF */
    size_t size;
    bool is_interactive;
    char error_message[512]; /* empty if `content` is valid */
} gallery_entry;

typedef struct replay_gallery {
    const char *database_path;
    const evc_game *game;
    struct evc_task *task;
    gallery_entry entries[EVC_REPORT_REPLAYS];
    size_t count;
} replay_gallery;

static const evc_run *find_best_run(const evc_group *group) {
    const evc_run *best = nullptr;
    for (size_t i = 0; i < group->count; i++) {
        const evc_run *run = group->runs[i];
        if (run->state != EVC_RUN_OUTSIDE && (!best || run->test_score > best->test_score)) {
            best = run;
        }
    }
    return best;
}

/* Selects the leading group of every task before the second of any. */
static void select_entries(replay_gallery *gallery, const evc_comparison *comparison) {
    for (size_t rank = 1; rank <= comparison->groups.count; rank++) {
        for (size_t i = 0; i < comparison->groups.count; i++) {
            if (gallery->count == EVC_REPORT_REPLAYS) {
                return;
            }
            const evc_group *group = &comparison->groups.items[i];
            if (comparison->results[i].rank == rank && find_best_run(group)) {
                gallery->entries[gallery->count++] =
                    (gallery_entry){.group = group, .run = find_best_run(group)};
            }
        }
    }
}

static evc_status write_task_replay(const evc_source *source, FILE *file) {
    evc_player player;
    evc_played result;
    EVC_TRY(evc_player_open(source, &player));
    const evc_status status = evc_write_task_replay(
        &player, nullptr, &(evc_replay_look){.length = 5}, EVC_GIF, file, &result);
    evc_player_free(&player);
    return status;
}

static evc_status write_replay(const replay_gallery *gallery, gallery_entry *entry, FILE *file) {
    const evc_run *run = entry->run;
    static const evc_replay_look appearance = {.network = true, .scale = 0.75, .length = 5};
    char id[EVC_VALUE_SIZE];
    snprintf(id, sizeof id, "%" PRId64, run->id);
    evc_replay_request request = {.source = {.db = gallery->database_path, .which = id}};
    if (gallery->task && run->task_kind == EVC_TASK_EXTERNAL) {
        request.source.task = gallery->task;
        return write_task_replay(&request.source, file);
    }
    if (gallery->game && strcmp(gallery->game->name, run->game) == 0) {
        request.source.game = gallery->game;
    }
    evc_replay *replay;
    EVC_TRY(evc_replay_open(&request, &replay));
    entry->is_interactive = evc_replay_has_page(replay);
    const evc_status status = entry->is_interactive
                                  ? evc_write_replay_element(file, replay, &appearance)
                                  : evc_replay_write(replay, &appearance, EVC_GIF, file);
    evc_replay_close(replay);
    return status;
}

static evc_status encode_replay(const replay_gallery *gallery, gallery_entry *entry) {
    FILE *file = open_memstream(&entry->content, &entry->size);
    if (!file) {
        return evc_out_of_memory();
    }
    const evc_status status = write_replay(gallery, entry, file);
    return fclose(file) == 0 ? status : evc_out_of_memory();
}

static void encode_replay_task(void *context, size_t index) {
    replay_gallery *gallery = context;
    gallery_entry *entry = &gallery->entries[index];
    if (encode_replay(gallery, entry) != EVC_OK) {
        snprintf(entry->error_message, sizeof entry->error_message, "No replay: %s", evc_error());
    }
}

static void write_entry(FILE *out, const gallery_entry *entry) {
    fputs("<figure>", out);
    if (*entry->error_message) {
        evc_write_html(out, entry->error_message);
    } else if (entry->is_interactive) {
        fputs(entry->content, out);
    } else {
        fputs("<img alt='A replay, with the network beside it' src='data:image/gif;base64,", out);
        evc_write_base64(out, entry->content, entry->size);
        fputs("'>", out);
    }
    fputs("<figcaption><b>", out);
    evc_write_html(out, entry->group->label);
    fprintf(out, "</b>: run %" PRId64 ", test score %.4g", entry->run->id, entry->run->test_score);
    if (entry->group->count > 1) {
        fprintf(out, ", the best of %zu", entry->group->count);
    }
    fputs("</figcaption></figure>\n", out);
}

void evc_write_gallery(FILE *out, const char *database_path, const evc_comparison *comparison,
                       const evc_report_request *request) {
    replay_gallery gallery = {
        .database_path = database_path, .game = request->game, .task = request->task};
    select_entries(&gallery, comparison);
    if (!gallery.count) {
        return;
    }
    /* An external task runs on the calling thread only. */
    evc_pool_run(request->task ? nullptr : request->pool, gallery.count, encode_replay_task,
                 &gallery);
    fputs("<h2>Replays</h2>\n<p>The best run of each leading group on a test level, with its "
          "network.</p>\n<div class=replays>\n",
          out);
    bool needs_scripts = false;
    for (size_t i = 0; i < gallery.count; i++) {
        write_entry(out, &gallery.entries[i]);
        needs_scripts |= gallery.entries[i].is_interactive;
        free(gallery.entries[i].content);
    }
    fputs("</div>\n", out);
    if (needs_scripts) {
        evc_write_replay_scripts(out);
    }
}
