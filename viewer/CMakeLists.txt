# SDL2 is loaded when a window opens, so only its headers are used here.
pkg_check_modules(sdl2 REQUIRED sdl2)

evocade_add_library(viewer
  HEADERS
    include/evocade/play.h
    include/evocade/replay.h
    include/evocade/report.h
    include/evocade/watch.h
    include/evocade/web.h
    include/evocade/window.h
  SOURCES
    app/play.c
    app/replay.c
    app/replay_file.c
    app/replay_open.c
    app/replay_session.c
    app/task_replay.c
    app/watch.c
    platform/sdl/audio.c
    platform/sdl/event_loop.c
    platform/sdl/library.c
    platform/sdl/window.c
    playback/bindings.c
    playback/bundle.c
    playback/episode.c
    playback/group.c
    playback/replay_model.c
    web/page.c
    web/replay_bundle.c
    report/gallery.c
    report/page.c
    screens/menu/screen.c
    screens/play/dialogs.c
    screens/play/draw.c
    screens/play/level.c
    screens/play/screen.c
    screens/replay/curve.c
    screens/replay/draw.c
    screens/replay/footer.c
    screens/replay/generations.c
    screens/replay/input_help.c
    screens/replay/screen.c
    ui/controls.c
    ui/controls_help.c
    ui/mixer.c
    ui/network_panel.c
    ui/screen.c
    ui/viewport.c
    ui/widgets.c)
target_include_directories(evocade_viewer SYSTEM PRIVATE ${sdl2_INCLUDE_DIRS})
target_link_libraries(evocade_viewer PUBLIC evocade::experiments evocade::render)
evocade_embed(evocade_viewer evc_report_files report)
evocade_embed(evocade_viewer evc_web_files web)
