pkg_check_modules(cairo REQUIRED IMPORTED_TARGET GLOBAL cairo)
pkg_check_modules(cgif REQUIRED IMPORTED_TARGET GLOBAL cgif)

evocade_add_library(render
  HEADERS
    include/evocade/render.h
  SOURCES
    art/cannon.c
    art/cartpole.c
    art/flappy.c
    art/flutter.c
    art/minatar_asterix.c
    art/minatar_breakout.c
    art/minatar_freeway.c
    art/minatar_seaquest.c
    art/minatar_space_invaders.c
    art/links.c
    art/mountain_car.c
    art/platformer.c
    art/runner.c
    art/scenery.c
    art/shapes.c
    art/sprite_cache.c
    art/target.c
    diagram/diagram.c
    diagram/layout.c
    diagram/planes.c
    draw/cairo/context.c
    draw/colour.c
    draw/font.c
    draw/image.c
    draw/paths.c
    draw/widgets.c
    encoders/clip.c
    encoders/gif.c
    encoders/mp4.c
    encoders/palette.c
    encoders/png.c
    renderer.c
  KERNELS
    kernels/pack.c)
target_link_libraries(evocade_render PUBLIC evocade::env PRIVATE PkgConfig::cairo PkgConfig::cgif)
