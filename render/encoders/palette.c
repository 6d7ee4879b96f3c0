#include "render/encoders/palette.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    VISIBLE_ERROR = 300, /* thresholds on compute_colour_error */
    SEVERE_ERROR = 1500,
    SEVERE_PIXEL_COUNT = 400, /* a severe error over more pixels than this requires a new entry */
};

void evc_count_unmapped_pixel(evc_palette *palette, uint32_t pixel) {
    uint32_t *slot = &palette->cell_to_unmapped[evc_get_palette_cell(pixel)];
    if (!*slot) {
        palette->unmapped[palette->unmapped_count] =
            (evc_unmapped_colour){.colour = pixel & 0xFFFFFF};
        *slot = ++palette->unmapped_count;
    }
    palette->unmapped[*slot - 1].count++;
}

static int compare_by_descending_count(const void *first, const void *second) {
    const evc_unmapped_colour *a = first, *b = second;
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    return a->colour < b->colour ? -1 : a->colour > b->colour;
}

/* Squared distance, with perceptual channel weights. */
static int compute_colour_error(uint32_t colour, const uint8_t rgb[3]) {
    int red = (int)(colour >> 16 & 255) - rgb[0], green = (int)(colour >> 8 & 255) - rgb[1];
    int blue = (int)(colour & 255) - rgb[2];
    return 3 * red * red + 4 * green * green + 2 * blue * blue;
}

void evc_invalidate_poor_match(evc_palette *palette, uint32_t pixel) {
    uint8_t *entry = &palette->cell_to_entry[evc_get_palette_cell(pixel)];
    if (*entry && compute_colour_error(pixel, palette->rgb[*entry]) > VISIBLE_ERROR) {
        *entry = 0;
    }
}

static int find_nearest_entry(const evc_palette *palette, uint32_t colour, int *error) {
    int nearest = 0;
    *error = INT_MAX;
    for (int entry = 1; entry <= palette->last_entry; entry++) {
        int distance = compute_colour_error(colour, palette->rgb[entry]);
        if (distance < *error) {
            *error = distance;
            nearest = entry;
        }
    }
    return nearest;
}

/* The total error that justifies a new entry. It rises as the palette fills, reserving entries for
 * later frames. */
static double get_entry_cost(const evc_palette *palette) {
    double occupancy =
        (double)palette->last_entry / (EVC_PALETTE_ENTRIES + 8 - palette->last_entry);
    return 12000 * (1 + occupancy * occupancy);
}

bool evc_map_pending_colours(evc_palette *palette) {
    bool has_capacity = true;
    qsort(palette->unmapped, palette->unmapped_count, sizeof(evc_unmapped_colour),
          compare_by_descending_count);
    for (uint32_t i = 0; i < palette->unmapped_count; i++) {
        evc_unmapped_colour pending = palette->unmapped[i];
        uint8_t rgb[3] = {pending.colour >> 16, pending.colour >> 8 & 255, pending.colour & 255};
        int error, entry = find_nearest_entry(palette, pending.colour, &error);
        bool needs_entry = error > SEVERE_ERROR && pending.count > SEVERE_PIXEL_COUNT;
        if (palette->last_entry == EVC_PALETTE_ENTRIES - 1) {
            has_capacity &= !needs_entry;
        } else if (needs_entry || (double)error * pending.count > get_entry_cost(palette)) {
            entry = ++palette->last_entry;
            memcpy(palette->rgb[entry], rgb, sizeof rgb);
        }
        palette->cell_to_entry[evc_get_palette_cell(pending.colour)] = (uint8_t)entry;
        palette->cell_to_unmapped[evc_get_palette_cell(pending.colour)] = 0;
    }
    palette->unmapped_count = 0;
    return has_capacity;
}

void evc_clear_palette(evc_palette *palette) {
    palette->last_entry = 0;
    memset(palette->cell_to_entry, 0, sizeof palette->cell_to_entry);
}
