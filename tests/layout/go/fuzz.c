/* libFuzzer's entry: any bytes go through the parser, the resolver and the engine. */
#include <stdlib.h>
#include <string.h>

#include "tests/layout/go/read_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool promise)
{
    if (!promise)
        abort();
}

static void check_type(const typelayout_type_t *type)
{
    uint64_t end = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const typelayout_field_t *field = &type->fields[i];
        const struct field_source *source = field->member.tag;
        require(field->member.name && field->offset >= end && source->place.line > 0);
        require(*source->type_text && !strchr(source->type_text, '\n'));
        end = field->offset + field->size;
    }
    require(type->kind == TYPELAYOUT_STRUCT && end <= type->size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = must(calloc(size + 1, 1));
    memcpy(text, data, size);
    struct reading reading;
    read_text(&reading, size % 2 ? "amd64" : "386", text, size);
    free(text);

    for (size_t i = 0; i < reading.type_count; i++)
        check_type(reading.types[i].type);
    for (size_t i = 0; i < reading.problem_count; i++) {
        const struct problem *problem = &reading.problems[i];
        require(problem->place.file && problem->place.line > 0 && *problem->cause);
    }
    reading_free(&reading);
    return 0;
}
