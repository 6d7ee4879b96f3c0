/* Grid observations: arrays of rows × columns × channels elements of one type.
 *
 * A game writes a grid to an array of evc_words, packed. With k elements per word (32 bools, 4
 * bytes or 1 float), element i of a lane is field i % k of cells[i / k][lane], counted from the
 * least significant bit. So a boolean grid is a bit set in index order. */
#ifndef EVOCADE_GRID_H
#define EVOCADE_GRID_H

#include <evocade/maths.h>

#include <stddef.h>

enum { EVC_MAX_GRID_SIZE = 1 << 16 };

/* The type of an observation's elements: float, bool or uint8_t. */
typedef enum evc_element { EVC_ELEMENT_FLOAT, EVC_ELEMENT_BOOL, EVC_ELEMENT_UINT8 } evc_element;

/* Returns the size of an unpacked element, in bytes. */
EVC_INLINE size_t evc_get_element_size(evc_element element) {
    return element == EVC_ELEMENT_FLOAT ? sizeof(float) : 1;
}

/* All zero for an observation that is a vector of floats. */
typedef struct evc_grid_format {
    int rows, columns, channels;
    evc_element element;
} evc_grid_format;

/* Returns the index of an element in the observation. */
EVC_INLINE int evc_get_cell_index(evc_grid_format grid, int row, int column, int channel) {
    return (row * grid.columns + column) * grid.channels + channel;
}

/* Each sets element `index` of one lane, which must be zero or already have this value. */

EVC_INLINE void evc_set_bool_cell(evc_words *cells, int lane, int index) {
    cells[(unsigned)index / 32][lane] |= 1u << ((unsigned)index % 32);
}

EVC_INLINE void evc_set_uint8_cell(evc_words *cells, int lane, int index, uint8_t value) {
    cells[(unsigned)index / 4][lane] |= (uint32_t)value << ((unsigned)index % 4 * 8);
}

EVC_INLINE void evc_set_float_cell(evc_words *cells, int lane, int index, float value) {
    cells[index][lane] = evc_float_bits(value);
}

#endif
