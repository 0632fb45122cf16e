/* The table of offsets. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "layout/command/print.h"

enum { MAX_TYPE_WIDTH = 36 };

/* Each row is a letter, a name and a type, and then three cells for each target. */
enum { LETTER, NAME, TYPE, FIRST_TARGET };
enum { OFFSET, SIZE, PADDING, CELLS_PER_TARGET };

struct sheet {
    struct arena *arena;
    size_t target_count, column_count;
    const char ***rows;
    size_t row_count;
};

/* A record and where it starts, on one target. */
struct span {
    const typelayout_type_t *record;
    uint64_t offset;
};

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* In UTF-8 characters. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

static const char *shortened(struct arena *arena, const char *text)
{
    if (width_of(text) <= MAX_TYPE_WIDTH)
        return text;
    int length = MAX_TYPE_WIDTH - (int)strlen("...");
    while (length > 0 && !starts_character(text[length]))
        length--;
    return arena_printf(arena, "%.*s...", length, text);
}

static const char **add_row(struct sheet *sheet)
{
    sheet->rows = grow(sheet->rows, sheet->row_count, sizeof *sheet->rows);
    return sheet->rows[sheet->row_count++] = NEW(sheet->arena, const char *, sheet->column_count);
}

/* A bit-field starts at BYTE.BIT, and its size is its :WIDTH. */
static void fill_cells(struct arena *arena, const char **cells, const typelayout_field_t *field,
                       uint64_t offset)
{
    const bool bits = field->member.is_bit_field;
    cells[OFFSET] = bits ? arena_printf(arena, "%" PRIu64 ".%u", offset, field->bit)
                         : arena_printf(arena, "%" PRIu64, offset);
    cells[SIZE] = bits ? arena_printf(arena, ":%u", field->member.bit_width)
                       : arena_printf(arena, "%" PRIu64, field->size);
    cells[PADDING] = field->padding ? arena_printf(arena, "+%" PRIu64, field->padding) : "";
}

/* The fields of an anonymous member follow it, indented. */
static void add_fields(struct sheet *sheet, const struct span *spans, int depth)
{
    struct span *inner = NEW(sheet->arena, struct span, sheet->target_count);
    for (size_t i = 0; i < spans->record->field_count; i++) {
        const typelayout_field_t *first = &spans->record->fields[i];
        const char *name = first->member.name ? first->member.name : "(unnamed)";
        const char **row = add_row(sheet);
        row[LETTER] = depth == 0 ? arena_printf(sheet->arena, "%c", field_letter(i)) : "";
        row[NAME] = depth == 0 ? name : arena_printf(sheet->arena, "%*s%s", 2 * depth, "", name);
        row[TYPE] = shortened(sheet->arena, source_of(first)->type_text);
        for (size_t t = 0; t < sheet->target_count; t++) {
            const typelayout_field_t *field = &spans[t].record->fields[i];
            inner[t] = (struct span){field->member.type, spans[t].offset + field->offset};
            fill_cells(sheet->arena, &row[FIRST_TARGET + t * CELLS_PER_TARGET], field,
                       inner[t].offset);
        }
        if (is_anonymous(first))
            add_fields(sheet, inner, depth + 1);
    }
}

static void add_heading(struct sheet *sheet)
{
    static const char *const fixed[] = {"", "field", "type"};
    static const char *const repeated[] = {"offset", "size", "pad"};
    const char **row = add_row(sheet);
    for (size_t i = 0; i < sheet->column_count; i++)
        row[i] = i < FIRST_TARGET ? fixed[i] : repeated[(i - FIRST_TARGET) % CELLS_PER_TARGET];
}

/* Each width includes the gap before its column. */
static size_t *measure(const struct sheet *sheet)
{
    size_t *widths = NEW(sheet->arena, size_t, sheet->column_count);
    for (size_t i = 0; i < sheet->row_count; i++) {
        for (size_t j = 0; j < sheet->column_count; j++) {
            const size_t width = width_of(sheet->rows[i][j]) + 2;
            widths[j] = width > widths[j] ? width : widths[j];
        }
    }
    return widths;
}

/* Sets each target's name over its columns, and widens them to fit it. */
static void print_targets(const struct sheet *sheet, const struct view *const *views,
                          size_t *widths)
{
    printf("%*s", (int)(widths[LETTER] + widths[NAME] + widths[TYPE]), "");
    for (size_t t = 0; t < sheet->target_count; t++) {
        size_t *cells = &widths[FIRST_TARGET + t * CELLS_PER_TARGET];
        const size_t have = cells[OFFSET] + cells[SIZE] + cells[PADDING];
        const size_t need = strlen(views[t]->target) + 2;
        cells[OFFSET] += (need > have ? need - have : 0) + 2;
        printf("%*s", (int)(cells[OFFSET] + cells[SIZE] + cells[PADDING]), views[t]->target);
    }
    putchar('\n');
}

/* Words go left and numbers right. Spaces are held back so that no line ends in them. */
static void print_row(const struct sheet *sheet, const char *const *row, const size_t *widths,
                      const struct palette *palette)
{
    size_t spaces = 0;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const size_t slack = widths[i] - width_of(row[i]);
        const size_t before = i < FIRST_TARGET ? 2 : slack;
        for (spaces += before; *row[i] && spaces > 0; spaces--)
            putchar_unlocked(' ');
        if (*row[i] == '+')
            printf("%s%s%s", palette->padding, row[i], palette->plain);
        else
            fputs_unlocked(row[i], stdout);
        spaces += slack - before;
    }
    putchar_unlocked('\n');
}

void print_table(struct arena *arena, const struct view *const *views, size_t count,
                 const struct palette *palette)
{
    struct sheet sheet = {arena, count, FIRST_TARGET + count * CELLS_PER_TARGET, NULL, 0};
    struct span *spans = NEW(arena, struct span, count);
    for (size_t t = 0; t < count; t++)
        spans[t].record = views[t]->type;
    add_heading(&sheet);
    add_fields(&sheet, spans, 0);

    size_t *widths = measure(&sheet);
    print_targets(&sheet, views, widths);
    for (size_t i = 0; i < sheet.row_count; i++)
        print_row(&sheet, sheet.rows[i], widths, palette);
    free(sheet.rows);
}
