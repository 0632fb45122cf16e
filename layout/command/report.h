/* Everything that there is to say about one type, ready for a printer. */
#ifndef TYPELAYOUT_REPORT_H
#define TYPELAYOUT_REPORT_H

#include "layout/command/survey.h"

enum { MAX_HAZARDS = 4096 };

/* The type on one target. */
struct view {
    const char *target;
    struct place place;
    const typelayout_type_t *type;
    typelayout_t *layout;

    typelayout_hazard_t *hazards;
    size_t hazard_count;
    bool has_more_hazards; /* than MAX_HAZARDS */

    typelayout_order_t best;
    size_t *order;
    bool *moved;
};

struct report {
    const char *name;
    bool is_go;
    struct view *views; /* one for each target that has the type */
    size_t view_count;
    bool fields_differ; /* between the targets; then no order is proposed */
    struct arena arena;
};

void report_init(struct report *report, const struct survey *survey, const struct entry *entry);
void report_free(struct report *report);

bool view_has_findings(const struct view *view);

/* The size on a view's target with the fields in `order`. */
uint64_t view_size_in(const struct view *view, const size_t *order);

/* Whether two records declare the same fields. */
bool same_fields(const typelayout_type_t *a, const typelayout_type_t *b);

/* A field's name; for one without, a description such as "union {first, ...}" or "int:3". */
const char *field_label(struct arena *arena, const typelayout_field_t *field);

static inline const struct field_source *source_of(const typelayout_field_t *field)
{
    return field->member.tag;
}

static inline bool is_anonymous(const typelayout_field_t *field)
{
    return !field->member.name && !field->member.is_bit_field;
}

#endif
