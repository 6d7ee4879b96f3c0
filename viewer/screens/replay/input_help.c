/* Shows what an input of the network measures. */
#include "render/diagram/diagram.h"
#include "viewer/screens/replay/screen.h"
#include "viewer/ui/widgets.h"

static int count_inputs(const evc_viewport *viewport) {
    const evc_diagram *diagram = viewport->network_panel.diagram;
    return viewport->show_network && diagram ? diagram->columns[0].visible_count : 0;
}

/* Returns the position in viewport units. */
static evc_diagram_input locate_input(const evc_viewport *viewport, int row) {
    const evc_area area = evc_viewport_get_network_area(viewport);
    const evc_image size = {.width = (int)area.width, .height = (int)area.height};
    evc_diagram_input input = evc_diagram_locate_input(viewport->network_panel.diagram, size, row);
    input.right += area.left;
    input.y += area.top;
    return input;
}

void evc_replay_describe_next_input(evc_replay_screen *screen) {
    screen->described_input =
        (screen->described_input + 1) % (count_inputs(&screen->base.viewport) + 1);
}

void evc_replay_describe_input_at(evc_replay_screen *screen, double x, double y) {
    const evc_viewport *viewport = &screen->base.viewport;
    screen->described_input = 0;
    if (!evc_area_contains(evc_viewport_get_network_area(viewport), x, y)) {
        return;
    }
    double min_distance = INFINITY;
    for (int row = 0; row < count_inputs(viewport); row++) {
        const evc_diagram_input input = locate_input(viewport, row);
        const double distance = fabs(y - input.y);
        const double reach = input.radius + 12;
        if (x < input.right + reach && distance < fmin(min_distance, reach)) {
            min_distance = distance;
            screen->described_input = row + 1;
        }
    }
}

static void draw_tooltip(const evc_replay_screen *screen, evc_context *context, int row) {
    const evc_viewport *viewport = &screen->base.viewport;
    const evc_area area = evc_viewport_get_network_area(viewport);
    const evc_diagram_input input = locate_input(viewport, row);
    const evc_env_info *info = evc_env_describe(screen->model->env);
    const evc_sense *sense = &(info->grid.rows ? info->game->senses : info->senses)[input.index];
    const double size = 9 * evc_viewport_get_panel_zoom(viewport);
    const double left = input.right + size;
    const double width = area.left + area.width - size / 2 - left;
    evc_text_style style = {.size = size, .colour = EVC_INK, .max_width = width - 2 * size};
    const evc_wrapped_text help = evc_wrap_text(style, sense->help ? sense->help : "");
    const double line_height = 1.7 * size;
    const double height = line_height * (help.line_count + 1) + size;
    const double top =
        fmax(area.top + 2, fmin(input.y - height / 2, area.top + area.height - height - 2));
    evc_add_rounded_rectangle(context, left, top, width, height, size / 2);
    EVC_POLYGON(context, input.right, input.y, left + 1, input.y - size / 2, left + 1,
                input.y + size / 2);
    evc_fill_path(context, EVC_PAPER);
    const double title_y = top + (size + line_height) / 2;
    for (int i = 0; i < help.line_count; i++) {
        evc_draw_text(context, left + size, title_y + line_height * (i + 1), style, help.lines[i]);
    }
    style.bold = true;
    evc_draw_text(context, left + size, title_y, style, sense->name);
}

void evc_replay_draw_input_help(const evc_replay_screen *screen, evc_context *context) {
    const evc_viewport *viewport = &screen->base.viewport;
    const int input_count = count_inputs(viewport);
    if (screen->described_input && screen->described_input <= input_count) {
        draw_tooltip(screen, context, screen->described_input - 1);
    } else if (input_count) {
        const evc_area area = evc_viewport_get_hint_area(viewport);
        const double size = 7.5 * evc_viewport_get_panel_zoom(viewport);
        evc_draw_text(
            context, area.left + 2 * size, area.top + 0.7 * area.height,
            (evc_text_style){.size = size, .colour = EVC_MIST, .max_width = area.width - 4 * size},
            "Point at an input to see what it measures");
    }
}
