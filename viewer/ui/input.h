/* Platform-independent input events. */
#pragma once

/* A printable key's code is its lower-case character, and Return is '\r'. */
enum : int {
    EVC_KEY_ESCAPE = 27,
    EVC_KEY_LEFT = 256,
    EVC_KEY_RIGHT,
    EVC_KEY_UP,
    EVC_KEY_DOWN,
    EVC_KEY_HOME,
    EVC_KEY_END,
    EVC_KEY_PAGE_UP,
    EVC_KEY_PAGE_DOWN,
};

typedef enum evc_input_kind {
    EVC_KEY_PRESSED,
    EVC_KEY_REPEATED,
    EVC_KEY_RELEASED,
    EVC_POINTER_PRESSED, /* a pointer is the mouse or a touch */
    EVC_POINTER_MOVED,
    EVC_POINTER_RELEASED,
    EVC_FOCUS_LOST,
    EVC_WINDOW_CHANGED, /* requires a redraw */
    EVC_WINDOW_CLOSED,
} evc_input_kind;

typedef struct evc_input {
    evc_input_kind kind;
    int key;
    long long pointer_id; /* distinguishes simultaneous touches */
    double x, y;          /* relative to the image's top left corner */
} evc_input;

static inline bool evc_input_is_pointer(const evc_input *input) {
    return input->kind >= EVC_POINTER_PRESSED && input->kind <= EVC_POINTER_RELEASED;
}

static inline bool evc_input_is_press(const evc_input *input) {
    return input->kind == EVC_KEY_PRESSED || input->kind == EVC_POINTER_PRESSED;
}

/* One row of a key legend. `keys` is a space-separated list; a row of zeros ends the table. */
typedef struct evc_key_help {
    const char *keys;
    const char *description;
} evc_key_help;
