# base/ is part of evocade::env.
evocade_add_sources(env
  HEADERS
    include/evocade/activations.inc
    include/evocade/lanes.h
    include/evocade/maths.h
    include/evocade/options.h
    include/evocade/pool.h
    include/evocade/random.h
    include/evocade/simd.h
    include/evocade/status.h
  SOURCES
    array.c
    buffer.c
    cpu.c
    files.c
    options.c
    random.c
    serializer.c
    settings.c
    status.c
    subprocess.c
    text.c
    thread_pool.c
  KERNELS
    kernels/random.c)
set_source_files_properties(status.c TARGET_DIRECTORY evocade_env
                            PROPERTIES COMPILE_DEFINITIONS EVC_VERSION="${PROJECT_VERSION}")
