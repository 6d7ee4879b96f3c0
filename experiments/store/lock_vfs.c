/* SQLite's unix VFS uses POSIX locks, which belong to a process. It tracks them per inode, but a
 * second copy of SQLite in the process (apsw, or a Python with SQLite built in) has its own table.
 * The copies then do not exclude each other, and closing any descriptor of the file releases the
 * other copy's locks. Either corrupts the file.
 *
 * This VFS delegates I/O to the unix VFS, and differs in two ways for a main database file:
 *   - It takes OFD locks on SQLite's lock bytes. They conflict with every other lock, including
 *     POSIX locks of this process.
 *   - It defers closing the file while any other connection holds a lock on it. */
#include "experiments/store/lock_vfs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The lock-byte page of SQLite's file format. */
static constexpr off_t PENDING_BYTE = 0x40000000;
static constexpr off_t RESERVED_BYTE = PENDING_BYTE + 1;
static constexpr off_t SHARED_FIRST = PENDING_BYTE + 2;
static constexpr off_t SHARED_SIZE = 510;
static constexpr off_t LOCK_RANGE_SIZE = SHARED_SIZE + 2;

/* The descriptors of one database file. They can outlive their connection. */
typedef struct database_handle {
    struct database_handle *next; /* in `deferred_handles` */
    const char *path;             /* from sqlite3_create_filename */
    int requested_flags, granted_flags;
    pid_t owner; /* a forked child shares the open file descriptions, so must not reuse them */
    int lock_descriptor;
    sqlite3_file *unix_file;
} database_handle;

typedef struct locking_file {
    sqlite3_file base;
    database_handle *handle;
    int lock_level; /* SQLITE_LOCK_NONE to SQLITE_LOCK_EXCLUSIVE */
    bool has_shared_memory;
} locking_file;

static sqlite3_vfs *unix_vfs;
static sqlite3_vfs lock_vfs;
static pthread_mutex_t deferred_mutex = PTHREAD_MUTEX_INITIALIZER;
static database_handle *deferred_handles;

static int set_lock(const database_handle *handle, short type, off_t start, off_t size) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    if (fcntl(handle->lock_descriptor, F_OFD_SETLK, &lock) == 0) {
        return SQLITE_OK;
    }
    return errno == EAGAIN || errno == EACCES || errno == EINTR ? SQLITE_BUSY : SQLITE_IOERR_LOCK;
}

/* Returns another holder's lock on the range. Its type is F_UNLCK if there is none. */
static struct flock find_other_lock(const database_handle *handle, off_t start, off_t size) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
    return fcntl(handle->lock_descriptor, F_OFD_GETLK, &lock) == 0
               ? lock
               : (struct flock){.l_type = F_UNLCK};
}

static void destroy_handle(database_handle *handle) {
    if (handle->unix_file && handle->unix_file->pMethods) {
        handle->unix_file->pMethods->xClose(handle->unix_file);
    }
    if (handle->lock_descriptor >= 0) {
        close(handle->lock_descriptor);
    }
    sqlite3_free_filename((char *)handle->path);
    free(handle->unix_file);
    free(handle);
}

static void lock_deferred_handles(void) {
    pthread_mutex_lock(&deferred_mutex);
}

static void unlock_deferred_handles(void) {
    pthread_mutex_unlock(&deferred_mutex);
}

/* Adds `handle` to the deferred handles, and destroys all of those whose files are unlocked. */
static void release_handle(database_handle *handle) {
    lock_deferred_handles();
    handle->next = deferred_handles;
    deferred_handles = handle;
    for (database_handle **link = &deferred_handles; *link;) {
        database_handle *candidate = *link;
        if (find_other_lock(candidate, PENDING_BYTE, LOCK_RANGE_SIZE).l_type == F_UNLCK) {
            *link = candidate->next;
            destroy_handle(candidate);
        } else {
            link = &candidate->next;
        }
    }
    unlock_deferred_handles();
}

static bool is_reusable(const database_handle *handle, const char *path, int flags) {
    if (handle->owner != getpid() || handle->requested_flags != flags ||
        strcmp(handle->path, path) != 0) {
        return false;
    }
    int has_moved = true;
    handle->unix_file->pMethods->xFileControl(handle->unix_file, SQLITE_FCNTL_HAS_MOVED,
                                              &has_moved);
    return !has_moved;
}

/* Reuse bounds the number of descriptors while another connection holds a lock for long. */
static database_handle *take_deferred_handle(const char *path, int flags) {
    lock_deferred_handles();
    database_handle **link = &deferred_handles;
    while (*link && !is_reusable(*link, path, flags)) {
        link = &(*link)->next;
    }
    database_handle *handle = *link;
    if (handle) {
        *link = handle->next;
    }
    unlock_deferred_handles();
    return handle;
}

static int open_descriptors(database_handle *handle) {
    if (!handle->path || !handle->unix_file) {
        return SQLITE_NOMEM;
    }
    const int code = unix_vfs->xOpen(unix_vfs, handle->path, handle->unix_file,
                                     handle->requested_flags, &handle->granted_flags);
    if (code != SQLITE_OK) {
        return code;
    }
    const int access_mode = handle->granted_flags & SQLITE_OPEN_READONLY ? O_RDONLY : O_RDWR;
    handle->lock_descriptor = open(handle->path, access_mode | O_CLOEXEC);
    /* Output to a closed standard stream must not reach the database. */
    if (handle->lock_descriptor >= 0 && handle->lock_descriptor <= STDERR_FILENO) {
        const int low_descriptor = handle->lock_descriptor;
        handle->lock_descriptor = fcntl(low_descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low_descriptor);
    }
    return handle->lock_descriptor < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int create_handle(const char *path, int flags, database_handle **result) {
    database_handle *handle = malloc(sizeof *handle);
    if (!handle) {
        return SQLITE_NOMEM;
    }
    *handle = (database_handle){.path = sqlite3_create_filename(path, "", "", 0, nullptr),
                                .requested_flags = flags,
                                .owner = getpid(),
                                .lock_descriptor = -1,
                                .unix_file = calloc(1, (size_t)unix_vfs->szOsFile)};
    const int code = open_descriptors(handle);
    if (code != SQLITE_OK) {
        const int error_number = errno;
        destroy_handle(handle);
        errno = error_number;
        return code;
    }
    *result = handle;
    return SQLITE_OK;
}

/* ---- SQLite's locking protocol ---- */

static int acquire_shared_lock(const database_handle *handle) {
    /* A writer that holds the pending byte admits no new readers. */
    int code = set_lock(handle, F_RDLCK, PENDING_BYTE, 1);
    if (code == SQLITE_OK) {
        code = set_lock(handle, F_RDLCK, SHARED_FIRST, SHARED_SIZE);
        set_lock(handle, F_UNLCK, PENDING_BYTE, 1);
    }
    return code;
}

static int raise_lock(sqlite3_file *base, int level) {
    locking_file *file = (locking_file *)base;
    if (file->lock_level >= level) {
        return SQLITE_OK;
    }
    int code;
    if (level == SQLITE_LOCK_SHARED) {
        code = acquire_shared_lock(file->handle);
    } else if (level == SQLITE_LOCK_RESERVED) {
        code = set_lock(file->handle, F_WRLCK, RESERVED_BYTE, 1);
    } else {
        code = set_lock(file->handle, F_WRLCK, PENDING_BYTE, 1);
        if (code == SQLITE_OK) {
            file->lock_level = SQLITE_LOCK_PENDING;
            code = set_lock(file->handle, F_WRLCK, SHARED_FIRST, SHARED_SIZE);
        }
    }
    if (code == SQLITE_OK) {
        file->lock_level = level;
    }
    return code;
}

static int lower_lock(sqlite3_file *base, int level) {
    locking_file *file = (locking_file *)base;
    if (file->lock_level <= level) {
        return SQLITE_OK;
    }
    file->lock_level = level;
    if (level == SQLITE_LOCK_NONE) {
        return set_lock(file->handle, F_UNLCK, PENDING_BYTE, LOCK_RANGE_SIZE);
    }
    const int code = set_lock(file->handle, F_RDLCK, SHARED_FIRST, SHARED_SIZE);
    return code == SQLITE_OK ? set_lock(file->handle, F_UNLCK, PENDING_BYTE, 2) : code;
}

static int check_reserved_lock(sqlite3_file *base, int *is_reserved) {
    const locking_file *file = (locking_file *)base;
    *is_reserved = file->lock_level > SQLITE_LOCK_SHARED ||
                   find_other_lock(file->handle, RESERVED_BYTE, 1).l_type != F_UNLCK;
    return SQLITE_OK;
}

static int close_file(sqlite3_file *base) {
    const int code = lower_lock(base, SQLITE_LOCK_NONE);
    release_handle(((locking_file *)base)->handle);
    return code;
}

/* ---- Methods of the unix VFS ---- */

#define CALL_UNIX_METHOD(base, method, ...) \
    ((locking_file *)(base)) \
        ->handle->unix_file->pMethods->method( \
            ((locking_file *)(base))->handle->unix_file __VA_OPT__(, ) __VA_ARGS__)

static int read_file(sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset) {
    return CALL_UNIX_METHOD(base, xRead, bytes, size, offset);
}

static int write_file(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset) {
    return CALL_UNIX_METHOD(base, xWrite, bytes, size, offset);
}

static int truncate_file(sqlite3_file *base, sqlite3_int64 size) {
    return CALL_UNIX_METHOD(base, xTruncate, size);
}

static int sync_file(sqlite3_file *base, int flags) {
    return CALL_UNIX_METHOD(base, xSync, flags);
}

static int get_file_size(sqlite3_file *base, sqlite3_int64 *size) {
    return CALL_UNIX_METHOD(base, xFileSize, size);
}

static int control_file(sqlite3_file *base, int operation, void *argument) {
    return CALL_UNIX_METHOD(base, xFileControl, operation, argument);
}

static int get_sector_size(sqlite3_file *base) {
    return CALL_UNIX_METHOD(base, xSectorSize);
}

static int get_device_characteristics(sqlite3_file *base) {
    return CALL_UNIX_METHOD(base, xDeviceCharacteristics);
}

/* The write-ahead log's index has POSIX locks of its own, and a second copy of SQLite would
 * reinitialise it. A connection in WAL mode always holds the shared lock, which reveals it. */
static int map_shared_memory(sqlite3_file *base, int region, int size, int extend,
                             void volatile **address) {
    locking_file *file = (locking_file *)base;
    if (!file->has_shared_memory) {
        const struct flock lock = find_other_lock(file->handle, SHARED_FIRST, SHARED_SIZE);
        if (lock.l_type != F_UNLCK && lock.l_pid == getpid()) {
            return EVC_SQLITE_WAL_CONFLICT;
        }
    }
    file->has_shared_memory = true;
    return CALL_UNIX_METHOD(base, xShmMap, region, size, extend, address);
}

static int lock_shared_memory(sqlite3_file *base, int offset, int count, int flags) {
    return CALL_UNIX_METHOD(base, xShmLock, offset, count, flags);
}

static void fence_shared_memory(sqlite3_file *base) {
    CALL_UNIX_METHOD(base, xShmBarrier);
}

static int unmap_shared_memory(sqlite3_file *base, int should_delete) {
    ((locking_file *)base)->has_shared_memory = false;
    return CALL_UNIX_METHOD(base, xShmUnmap, should_delete);
}

static const sqlite3_io_methods locking_methods = {
    .iVersion = 2,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = get_file_size,
    .xLock = raise_lock,
    .xUnlock = lower_lock,
    .xCheckReservedLock = check_reserved_lock,
    .xFileControl = control_file,
    .xSectorSize = get_sector_size,
    .xDeviceCharacteristics = get_device_characteristics,
    .xShmMap = map_shared_memory,
    .xShmLock = lock_shared_memory,
    .xShmBarrier = fence_shared_memory,
    .xShmUnmap = unmap_shared_memory,
};

static int open_file(sqlite3_vfs *, const char *path, sqlite3_file *base, int flags,
                     int *granted_flags) {
    if (!path || !(flags & SQLITE_OPEN_MAIN_DB)) {
        return unix_vfs->xOpen(unix_vfs, path, base, flags, granted_flags);
    }
    locking_file *file = (locking_file *)base;
    *file = (locking_file){.handle = take_deferred_handle(path, flags)};
    const int code = file->handle ? SQLITE_OK : create_handle(path, flags, &file->handle);
    if (code != SQLITE_OK) {
        return code;
    }
    file->base.pMethods = &locking_methods;
    if (granted_flags) {
        *granted_flags = file->handle->granted_flags;
    }
    return SQLITE_OK;
}

static void register_vfs(void) {
    unix_vfs = sqlite3_vfs_find("unix");
    lock_vfs = *unix_vfs;
    lock_vfs.zName = "evocade-ofd";
    lock_vfs.szOsFile += (int)sizeof(locking_file);
    lock_vfs.xOpen = open_file;
    pthread_atfork(lock_deferred_handles, unlock_deferred_handles, unlock_deferred_handles);
    sqlite3_vfs_register(&lock_vfs, false);
}

const char *evc_register_lock_vfs(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return lock_vfs.zName;
}
