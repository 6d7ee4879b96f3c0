#include "experiments/store/run_lock.h"
#include "experiments/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static char *build_lock_path(evc_store *store, int64_t run_id) {
    return sqlite3_mprintf("%s-run%lld.lock", sqlite3_db_filename(store->db, "main"),
                           (long long)run_id);
}

static bool is_unlinked(int descriptor) {
    struct stat file;
    return fstat(descriptor, &file) == 0 && file.st_nlink == 0;
}

/* Returns the locked descriptor, or -1 with errno set. */
static int open_locked_file(const char *path) {
    for (;;) {
        const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) {
            return -1;
        }
        const bool locked = fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
        /* The previous holder may have deleted the file between open and fcntl. */
        if (locked && !is_unlinked(descriptor)) {
            return descriptor;
        }
        const int error_number = errno;
        close(descriptor);
        errno = error_number;
        if (!locked) {
            return -1;
        }
    }
}

evc_status evc_run_lock_acquire(evc_store *store, int64_t run_id, evc_run_lock *lock) {
    char *path = build_lock_path(store, run_id);
    if (!path) {
        return evc_out_of_memory();
    }
    const int descriptor = open_locked_file(path);
    const int error_number = errno;
    if (descriptor >= 0) {
        *lock = (evc_run_lock){.path = path, .descriptor = descriptor};
        return EVC_OK;
    }
    sqlite3_free(path);
    if (error_number == EAGAIN) {
        return evc_fail(EVC_BAD_ORDER, "run %" PRId64 " is being trained by another process",
                        run_id);
    }
    return evc_fail(EVC_SYSTEM, "cannot create a lock file in the directory of %s: %s", store->path,
                    strerror(error_number));
}

bool evc_is_lock_file_removed(const evc_run_lock *lock) {
    return lock->path && is_unlinked(lock->descriptor);
}

void evc_run_lock_release(evc_run_lock *lock) {
    if (!lock->path) {
        return;
    }
    /* After a removal, the path may name another holder's file. */
    if (!evc_is_lock_file_removed(lock)) {
        unlink(lock->path);
    }
    close(lock->descriptor);
    sqlite3_free(lock->path);
    *lock = (evc_run_lock){};
}

bool evc_is_run_locked(evc_store *store, int64_t run_id) {
    char *path = build_lock_path(store, run_id);
    const int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    sqlite3_free(path);
    if (descriptor < 0) {
        return false;
    }
    struct flock holder = {.l_type = F_WRLCK};
    const bool locked = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}
