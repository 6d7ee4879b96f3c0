#include "experiments/plot/gnuplot.h"

#include "base/subprocess.h"

evc_status evc_run_gnuplot(const char *script, char **output, size_t *output_size) {
    const char *const arguments[] = {"gnuplot", "-d", "/dev/stdin", nullptr};
    evc_status status = evc_run_subprocess(arguments, script, output, output_size);
    if (status == EVC_NOT_FOUND) {
        return evc_fail(EVC_SYSTEM, "plots need gnuplot, which is not on the PATH; on Debian and "
                                    "Ubuntu, install gnuplot-nox");
    }
    return status;
}
