/* A rounded, single-stroke font, so that rendering needs no installed font. */
#include "render/draw/font.h"

#include "render/draw/paths.h"

#include <math.h>
#include <string.h>

/* A glyph is a space-separated list of strokes. A stroke is a list of points, each two hexadecimal
 * digits: x, then y. Capitals span y = 0..a, lower case 3..a, and descenders reach d. A point after
 * '~' is the corner of a curve (see evc_bend_to). */
enum { BASELINE = 10 };

/* clang-format off */
static const char *const glyphs[] = {
    /* space to / */
    "", "0006 0a0a", "0002 3032", "302a 605a 1383 0777", "51~00~0535~65~6a09 303b",
    "20~40~44~04~0020 86~a6~aa~6a~6686 802a", "8a23~11~20~50~5335~06~0a3a~6a76", "0002",
    "30~02~083b", "00~32~380b", "3137 0563 0365", "3339 0666", "1a0c", "0646", "0a0a", "400a",
    /* 0 to ? */
    "30~606367~6a3a~0a0703~0030", "12404a", "02~1030~6063~640a6a",
    "01~1030~60~6535 2535~65~6a3a~1a09", "5a500777", "60100534~64~6a3a~1a09",
    "5040~000507~0a3a~6a67~6434~0407", "00602a", "35~05~0030~60~6535~65~6a3a~0a~0535",
    "1a2a~6a6563~6030~0003~0636~6663", "0404 0a0a", "1414 1a0c", "530659", "0464 0868", "035609",
    "02~0030~50~5435~2526 2a2a",
    /* @ to O */
    "77~74~34~38~7877~79~a9a5~a050~00~0b5b7b", "0a408a 2767", "0a0030~60~6535 0535~75~7a3a0a",
    "82~7040~00~0a4a~7a88", "000a3a~8a~803000", "60000a6a 0555", "60000a 0555",
    "82~7040~00~0a4a~8a8656", "000a 707a 0575", "000a", "5057~5a2a~0a08", "000a 6006 247a",
    "000a6a", "0a0047808a", "0a007a70", "40~80~8a~0a~0040",
    /* P to _ */
    "0a0030~70~763606", "40~80~8a~0a~0040 578b", "0a0030~70~763606 467a",
    "61~5030~00~0435~66~6a3a~1a09", "0080 404a", "0006~0a~7a7670", "004a80", "003a639ac0",
    "007a 700a", "004580 454a", "00700a7a", "30000b3b", "004a", "00303b0b", "033063", "0c6c",
    /* ` to o */
    "0021", "66~63~03~0a~6a66 636a", "000a 06~03~63~6a~0a06", "54~4333~03~0a3a~4a59",
    "66~63~03~0a~6a66 606a", "0666~63~03~0a3a~5a69", "40~10131a 0444",
    "66~63~03~09~6966 636a~6d3d~2d1c", "000a 06~03~63666a", "030a 0000", "232b~2d0d 2020",
    "000a 5307 265a", "0008~0a2a", "030a 06~03~53565a 56~53~a3a6aa", "030a 06~03~63666a",
    "33~63~6a~0a~0333",
    /* p to ~ */
    "030d 06~03~63~6a~0a06", "66~63~03~0a~6a66 636d", "030a 07~0343",
    "54~43~03~06~57~5a~1a09", "1118~1a4a 0343", "0307~0a~6a67 636a", "033a63", "032a558aa3",
    "036a 630a", "033a 632c~1d0d", "03530a5a", "40~20~2505~25~2b4b", "000c", "00~20~2545~25~2b0b",
    "06~24~4866",
};
/* clang-format on */
static_assert(EVC_COUNT_OF(glyphs) == '~' - ' ' + 1, "one glyph per printable ASCII character");

/* U+00C0 to U+00FF, decomposed into a base letter and a diacritical mark. */
static const char latin_letters[] =
    "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPBaaaaaaaceeeeiiiidnooooo:ouuuuypy";
static const char latin_marks[] =
    "`'^~:o ,`'^:`'^: ~`'^~: /`'^:'  `'^~:o ,`'^:`'^: ~`'^~: /`'^:' :";
static const char mark_names[] = "`'^~:o,/";
/* Centred on x = 3. All but the last two are above the letter. */
static const char *const marks[] = {
    "2041", "4021", "113051", "11~20~4150", "1111 5151", "3131", "3a3c2d", "620b",
};

typedef struct glyph {
    const char *strokes, *mark;
    int mark_y;
} glyph;

static glyph get_latin_glyph(unsigned index) {
    char base = latin_letters[index];
    glyph result = {.strokes = base == 'i' ? "030a" : glyphs[base - ' ']};
    const char *name = strchr(mark_names, latin_marks[index]);
    if (name) {
        result.mark = marks[name - mark_names];
    }
    if (name && base < 'a' && !strchr(",/", *name)) {
        result.mark_y = -3;
    }
    return result;
}

/* Advances `*text` by one character. Invalid UTF-8 is treated as an unsupported character. */
static glyph decode_next_glyph(const char **text) {
    unsigned lead_byte = (unsigned char)*(*text)++;
    unsigned code_point = lead_byte & (lead_byte < 0xE0 ? 0x1F : 0x0F);
    if (lead_byte < 0x7F) {
        return (glyph){.strokes = glyphs[lead_byte < ' ' ? 0 : lead_byte - ' ']};
    }
    for (int i = 0; i < 3 && (**text & 0xC0) == 0x80; i++) {
        code_point = code_point << 6 | (*(*text)++ & 0x3F);
    }
    if (code_point >= 0xC0 && code_point <= 0xFF) {
        return get_latin_glyph(code_point - 0xC0);
    }
    switch (code_point) {
    case 0xB0:
        return (glyph){.strokes = "20~40~44~04~0020"};
    case 0xB7:
        return (glyph){.strokes = "0606"};
    case 0x2013:
    case 0x2014:
    case 0x2212:
        return (glyph){.strokes = "0666"};
    case 0x2019:
        return (glyph){.strokes = "1003"};
    case 0x2026:
        return (glyph){.strokes = "0a0a 4a4a 8a8a"};
    case 0x2190:
        return (glyph){.strokes = "950541 0549"};
    case 0x2191:
        return (glyph){.strokes = "4a4004 4084"};
    case 0x2192:
        return (glyph){.strokes = "059551 9559"};
    case 0x2193:
        return (glyph){.strokes = "404a06 4a86"};
    default:
        return (glyph){.strokes = "01616a0a01"};
    }
}

static int parse_hex_digit(char symbol) {
    return symbol <= '9' ? symbol - '0' : symbol - 'a' + 10;
}

static int get_glyph_width(const char *strokes) {
    int width = *strokes ? 0 : 2;
    for (const char *cursor = strokes; *cursor; cursor += 2) {
        cursor += strspn(cursor, " ~");
        if (parse_hex_digit(*cursor) > width) {
            width = parse_hex_digit(*cursor);
        }
    }
    return strokes == glyphs['1' - ' '] ? 5 : width;
}

static void add_strokes(evc_context *context, const char *cursor, double left, double top) {
    evc_begin_subpath(context);
    for (; *cursor; cursor += 2) {
        if (*cursor == ' ') {
            evc_begin_subpath(context);
            cursor++;
        }
        bool corner = *cursor == '~';
        cursor += corner;
        double x = left + parse_hex_digit(cursor[0]), y = top + parse_hex_digit(cursor[1]);
        if (!corner) {
            evc_line_to(context, x, y);
            continue;
        }
        /* Between two consecutive corners, the stroke passes through their midpoint. */
        bool next_is_corner = cursor[2] == '~';
        double to_x = left + parse_hex_digit(cursor[2 + next_is_corner]);
        double to_y = top + parse_hex_digit(cursor[3 + next_is_corner]);
        evc_bend_to(context, x, y, next_is_corner ? (x + to_x) / 2 : to_x,
                    next_is_corner ? (y + to_y) / 2 : to_y);
    }
}

static double get_stroke_width(evc_text_style style) {
    return style.bold ? 2.2 : 1.45;
}
static double get_letter_spacing(evc_text_style style) {
    return style.outlined ? 1.7 : 1.35;
}

/* Returns the width in grid units. Also appends the strokes to the path, unless `context` is null.
 */
static double lay_out_text(evc_context *context, evc_text_style style, const char *text) {
    double x = 0;
    while (*text) {
        glyph next = decode_next_glyph(&text);
        double width = get_glyph_width(next.strokes), left = x + get_stroke_width(style) / 2;
        if (context) {
            add_strokes(context, next.strokes, left, 0);
        }
        if (context && next.mark) {
            add_strokes(context, next.mark, left + width / 2 - 3, next.mark_y);
        }
        x += width + get_stroke_width(style) + get_letter_spacing(style);
    }
    return fmax(x - get_letter_spacing(style), 0);
}

static double get_grid_scale(evc_text_style style, double grid_width) {
    double grid_scale = style.size / (BASELINE + get_stroke_width(style));
    return style.max_width > 0 ? fmin(grid_scale, style.max_width / grid_width) : grid_scale;
}

double evc_measure_text_width(evc_text_style style, const char *text) {
    double width = lay_out_text(nullptr, style, text);
    return width * get_grid_scale(style, width);
}

static void stroke_text(evc_context *context, evc_text_style style, const char *text,
                        evc_colour colour, double extra_width) {
    lay_out_text(context, style, text);
    evc_stroke_path(context, colour, get_stroke_width(style) + extra_width);
}

void evc_draw_text(evc_context *context, double x, double y, evc_text_style style,
                   const char *text) {
    double width = lay_out_text(nullptr, style, text), grid_scale = get_grid_scale(style, width);
    if (!(width * grid_scale > 0)) {
        return;
    }
    evc_save_context(context);
    evc_clear_path(context);
    evc_translate(context, x - width * grid_scale * style.align / 2, y - grid_scale * BASELINE / 2);
    evc_scale(context, grid_scale, grid_scale);
    if (style.outlined) {
        const double shadow_offset = 0.7, outline_width = 2;
        evc_colour outline_colour = EVC_INK | (style.colour & 0xFF000000);
        evc_translate(context, 0, shadow_offset);
        stroke_text(context, style, text, outline_colour, outline_width);
        evc_translate(context, 0, -shadow_offset);
        stroke_text(context, style, text, outline_colour, outline_width);
    }
    stroke_text(context, style, text, style.colour, 0);
    evc_restore_context(context);
}
