/* inih's stream parser, for the WebAssembly build. It accepts only what experiments/formats/ini.c
 * passes: an empty line, a heading, or a key that ends with its separator. */
#pragma once

/* Returns 0, or the number of the first invalid line. */
int ini_parse_stream(char *(*read_line)(char *buffer, int capacity, void *stream), void *stream,
                     int (*handle_entry)(void *user, const char *section, const char *key,
                                         const char *value),
                     void *user);
