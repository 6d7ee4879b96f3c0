/* Error handling. A function that can fail returns a status, and sets a thread-local message. The
 * libraries never print, exit or abort because of their input. */
#ifndef EVOCADE_STATUS_H
#define EVOCADE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum [[nodiscard]] evc_status {
    EVC_OK = 0,
    EVC_BAD_ARGUMENT, /* an unknown name, or a value outside its range */
    EVC_BAD_ORDER,    /* a call in the wrong state, such as a step before a reset */
    EVC_BAD_DATA,     /* data that is corrupt, of another format or of a newer version */
    EVC_NOT_FOUND,    /* no such file, run or generation */
    EVC_NO_MEMORY,
    EVC_SYSTEM, /* a system call or subprocess failed: a full disk, no gnuplot */
    EVC_INTERRUPTED,
} evc_status;

/* Returns the message of this thread's last error, valid until its next error. */
const char *evc_error(void);

/* Sets this thread's message and returns `status`. To add context, pass evc_error() as an
 * argument: evc_fail(status, "%s: %s", path, evc_error()). */
evc_status evc_fail(evc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#ifdef __clang_analyzer__
/* Tells the static analyser, which sees one file at a time, that the status is returned. */
#define evc_fail(status, ...) ((void)evc_fail(status, __VA_ARGS__), (evc_status)(status))
#endif

static inline evc_status evc_out_of_memory(void) {
    (void)evc_fail(EVC_NO_MEMORY, "out of memory");
    return EVC_NO_MEMORY;
}

/* Returns the status of `call` from the calling function, unless it is EVC_OK. */
#define EVC_TRY(call) \
    do { \
        evc_status evc_try_status = (call); \
        if (evc_try_status != EVC_OK) { \
            return evc_try_status; \
        } \
    } while (0)

/* Returns the library version, such as "0.1.0". */
const char *evc_version(void);

#ifdef __cplusplus
}
#endif
#endif
