#include "base/text.h"

#include <evocade/options.h>
#include <evocade/output.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static evc_status fail_to_write(const char *path) {
    return evc_fail(EVC_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

static const char *get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *get_extension(const char *path) {
    const char *dot = strrchr(get_base_name(path), '.');
    return dot ? dot : "";
}

static bool is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char header[sizeof magic] = {};
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return false;
    }
    bool has_header = fread(header, sizeof header, 1, file);
    fclose(file);
    return has_header && memcmp(header, magic, sizeof magic) == 0;
}

static evc_status check_replaceable(const char *path, const struct stat *existing,
                                    const char *const *inputs) {
    for (struct stat input; inputs && *inputs; inputs++) {
        if (stat(*inputs, &input) == 0 && input.st_dev == existing->st_dev &&
            input.st_ino == existing->st_ino) {
            return evc_fail(EVC_BAD_ARGUMENT, "will not replace %s, which is an input", path);
        }
    }
    if (is_database(path)) {
        return evc_fail(EVC_BAD_ARGUMENT, "will not replace %s, which is a database", path);
    }
    return access(path, W_OK) == 0 ? EVC_OK : fail_to_write(path);
}

/* Avoids mkstemps, which creates files with mode 0600. `existing` is the file to replace, or null.
 */
static FILE *open_temporary_file(evc_output *output, const struct stat *existing) {
    int directory_length = (int)(get_base_name(output->path) - output->path);
    int descriptor = -1;
    for (int attempt = 0; descriptor < 0; attempt++) {
        char *temporary_path;
        if (asprintf(&temporary_path, "%.*s.evocade-%d-%d%s", directory_length, output->path,
                     (int)getpid(), attempt, get_extension(output->path)) < 0) {
            return nullptr;
        }
        free(output->draft);
        output->draft = temporary_path;
        descriptor = open(temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != EEXIST) {
            return nullptr;
        }
    }
    if (existing) {
        fchmod(descriptor, existing->st_mode & 0777);
    }
    return fdopen(descriptor, "wb");
}

static void free_output(evc_output *output) {
    free(output->draft);
    free(output->path);
    *output = (evc_output){};
}

evc_status evc_output_open(const char *path, const char *const *inputs, evc_output *output) {
    *output = (evc_output){};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        output->path = strdup(path);
        output->draft = strdup(path);
        if (output->path && output->draft) {
            output->file = fopen(path, "wbe");
        }
    } else {
        if (exists) {
            EVC_TRY(check_replaceable(path, &existing, inputs));
        }
        output->path = exists ? realpath(path, nullptr) : strdup(path);
        if (output->path) {
            output->file = open_temporary_file(output, exists ? &existing : nullptr);
        }
    }
    if (output->file) {
        return EVC_OK;
    }
    const evc_status status = fail_to_write(path);
    free_output(output);
    return status;
}

evc_status evc_output_close(evc_output *output, evc_status status) {
    if (!output->file) {
        return status;
    }
    bool is_temporary = strcmp(output->draft, output->path) != 0;
    if (status == EVC_OK && (fflush(output->file) || ferror(output->file) ||
                             (is_temporary && fsync(fileno(output->file))))) {
        status = fail_to_write(output->path);
    }
    if (fclose(output->file) && status == EVC_OK) {
        status = fail_to_write(output->path);
    }
    if (is_temporary && status == EVC_OK && rename(output->draft, output->path)) {
        status = fail_to_write(output->path);
    }
    if (is_temporary && status != EVC_OK) {
        unlink(output->draft);
    }
    free_output(output);
    return status;
}

evc_status evc_output_format(const char *path, const char *const *extensions, int *index) {
    const char *extension = get_extension(path);
    for (*index = 0; extensions[*index]; ++*index) {
        if (*extension && evc_is_same_name(evc_make_span(extension + 1), extensions[*index])) {
            return EVC_OK;
        }
    }
    char extension_list[EVC_VALUE_SIZE];
    evc_join_names(extensions, extension_list, sizeof extension_list);
    return evc_fail(EVC_BAD_ARGUMENT,
                    "cannot determine the format of %s; its extension must be one of %s", path,
                    extension_list);
}
