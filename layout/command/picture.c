/* A record's bytes, one character each. */
#include <inttypes.h>

#include "layout/command/print.h"

enum { ROW = 32, GROUP = 8, PADDING = '.', SHARED = '*' };

char field_letter(size_t index)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return letters[index % (sizeof letters - 1)];
}

/* The fields to draw, which are in the order of their offsets, and how far drawing has got. */
struct brush {
    const typelayout_type_t *record;
    size_t next, end;
};

/* A union is drawn as its largest field. */
static struct brush brush_for(const typelayout_type_t *record)
{
    if (record->kind == TYPELAYOUT_STRUCT || record->field_count == 0)
        return (struct brush){record, 0, record->field_count};
    size_t largest = 0;
    for (size_t i = 1; i < record->field_count; i++)
        if (record->fields[i].size > record->fields[largest].size)
            largest = i;
    return (struct brush){record, largest, largest + 1};
}

/* A stretch of bytes that look alike. */
struct run {
    char symbol;
    uint64_t end;
};

/* The run that starts at `offset`, which is never less than in the call before. */
static struct run run_at(struct brush *brush, uint64_t offset)
{
    const typelayout_field_t *fields = brush->record->fields;
    while (brush->next < brush->end &&
           fields[brush->next].offset + fields[brush->next].size <= offset)
        brush->next++;
    if (brush->next == brush->end)
        return (struct run){PADDING, brush->record->size};

    const typelayout_field_t *field = &fields[brush->next];
    if (field->offset > offset)
        return (struct run){PADDING, field->offset};
    if (!field->member.is_bit_field)
        return (struct run){field_letter(brush->next), field->offset + field->size};
    const bool shared = brush->next + 1 < brush->end && field[1].offset <= offset;
    return (struct run){(char)(shared ? SHARED : field_letter(brush->next)), offset + 1};
}

static void print_row(struct brush *brush, uint64_t start, int width, const struct palette *palette)
{
    printf("    %*" PRIu64 " ", width, start);
    for (uint64_t offset = start; offset < start + ROW && offset < brush->record->size; offset++) {
        const char symbol = run_at(brush, offset).symbol;
        if (offset % GROUP == 0)
            putchar_unlocked(' ');
        if (symbol == PADDING && *palette->padding)
            printf("%s%c%s", palette->padding, symbol, palette->plain);
        else
            putchar_unlocked(symbol);
    }
    putchar_unlocked('\n');
}

void print_picture(const typelayout_type_t *record, uint64_t largest, const struct palette *palette)
{
    const int width = snprintf(NULL, 0, "%" PRIu64, largest);
    struct brush brush = brush_for(record);
    for (uint64_t offset = 0; offset < record->size;) {
        const struct run run = run_at(&brush, offset);
        const uint64_t whole_rows = (run.end - offset) / ROW;
        if (whole_rows < 2) {
            print_row(&brush, offset, width, palette);
            offset += ROW;
            continue;
        }
        printf("    %*" PRIu64 "  (%" PRIu64 " bytes of ", width, offset, whole_rows * ROW);
        if (run.symbol == PADDING)
            puts("padding)");
        else
            printf("%c)\n", run.symbol);
        offset += whole_rows * ROW;
    }
}
