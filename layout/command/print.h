/* The printers. All write to standard output. */
#ifndef TYPELAYOUT_PRINT_H
#define TYPELAYOUT_PRINT_H

#include "layout/command/errors.h"
#include "layout/command/report.h"

/* ---- For a person ---- */

/* Terminal escapes, or empty strings. */
struct palette {
    const char *bold, *padding, *warning, *plain;
};

/* The letter that stands for a field in the picture. */
char field_letter(size_t index);

/* Draws a record's bytes, with a margin for offsets up to `largest`. A run of rows inside one field
 * or one gap takes one line. */
void print_picture(const typelayout_type_t *record, uint64_t largest,
                   const struct palette *palette);

/* Prints the offsets of views that have the same fields, side by side. */
void print_table(struct arena *arena, const struct view *const *views, size_t count,
                 const struct palette *palette);

/* Prints a type's pictures, tables and findings. */
void print_type(struct report *report, const struct palette *palette);

/* Prints a type's findings alone, as diagnostics. */
void print_findings(struct report *report, const struct palette *palette);

/* ---- JSON ---- */

/* The document is written a type at a time, so that it is never held in memory. */
void json_begin(void);
void json_print_view(struct report *report, const struct view *view, bool is_first);
void json_end(const struct errors *errors);

#endif
