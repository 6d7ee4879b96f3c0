/* Python defers signal handlers until the main thread returns to the interpreter. A handler chained
 * before Python's also sets a flag that makes long C calls return. */
#include "python/binding/binding.h"

#include <unistd.h>

static interrupt_scope *volatile innermost_scope;
static void (*volatile python_handler)(int);

static void handle_interrupt(int signal_number) {
    python_handler(signal_number);
    interrupt_scope *scope = innermost_scope;
    if (scope) {
        scope->interrupted = 1;
    }
}

void begin_interrupt_scope(interrupt_scope *scope) {
    *scope = (interrupt_scope){0};
    if (gettid() != getpid() || sigaction(SIGINT, nullptr, &scope->previous) != 0) {
        return;
    }
    void (*handler)(int) = scope->previous.sa_handler;
    if (handler == SIG_DFL || handler == SIG_IGN || scope->previous.sa_flags & SA_SIGINFO) {
        return;
    }
    if (handler != handle_interrupt) {
        python_handler = handler;
    }
    struct sigaction action = scope->previous;
    action.sa_handler = handle_interrupt;
    scope->outer = innermost_scope;
    innermost_scope = scope;
    scope->installed = true;
    sigaction(SIGINT, &action, nullptr);
}

void end_interrupt_scope(interrupt_scope *scope) {
    if (!scope->installed) {
        return;
    }
    sigaction(SIGINT, &scope->previous, nullptr);
    innermost_scope = scope->outer;
}
