/* An incremental palette for streamed frames. An entry's colour never changes, which prevents
 * flicker. Frequent colours get their own entries, so flat areas are exact; other colours map to
 * the nearest entry. */
#pragma once

#include <stdint.h>

/* A cell is the set of colours that share the top 6 bits of each channel. */
enum { EVC_PALETTE_CELLS = 1 << 18, EVC_PALETTE_ENTRIES = 256 };

typedef struct evc_unmapped_colour {
    uint32_t colour, count;
} evc_unmapped_colour;

/* Zero-initialise for an empty palette. Entry 0 is reserved. */
typedef struct evc_palette {
    int last_entry;
    uint8_t rgb[EVC_PALETTE_ENTRIES][3];
    uint8_t cell_to_entry[EVC_PALETTE_CELLS];                     /* 0 while unmapped */
    uint32_t unmapped_count, cell_to_unmapped[EVC_PALETTE_CELLS]; /* index plus 1, or 0 */
    evc_unmapped_colour unmapped[EVC_PALETTE_CELLS];
} evc_palette;

static inline uint32_t evc_get_palette_cell(uint32_t pixel) {
    return (pixel >> 6 & 0x3F000) | (pixel >> 4 & 0xFC0) | (pixel >> 2 & 0x3F);
}

/* Call for a pixel in a flat area. A colour that first covered few pixels was mapped to the nearest
 * entry; if the error is visible, its cell is unmapped again. */
void evc_invalidate_poor_match(evc_palette *palette, uint32_t pixel);
/* Counts a pixel whose cell has no entry yet. */
void evc_count_unmapped_pixel(evc_palette *palette, uint32_t pixel);
/* Maps each counted cell to an entry. Returns false if one needed a new entry and the palette was
 * full. */
bool evc_map_pending_colours(evc_palette *palette);
void evc_clear_palette(evc_palette *palette);
