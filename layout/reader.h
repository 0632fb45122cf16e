/* What a reader hands to the command: for each target, the types that it could lay out and the
 * reasons why it could not lay out the others. Readers print nothing.
 *
 * A reading belongs to one thread at a time. Running out of memory ends the program with status 2,
 * so nothing here fails. */
#ifndef TYPELAYOUT_READER_H
#define TYPELAYOUT_READER_H

#include <stddef.h>

#include "layout/arena.h"
#include "typelayout.h"

/* `file` is NULL where no file is to blame, and `line` is 0 where no line is. */
struct place {
    const char *file;
    unsigned line;
};

/* The `tag` of every member that a reader gives to the engine points to one of these. */
struct field_source {
    struct place place;
    const char *type_text; /* the field's type for a person, on one line: "[]byte", "char[16]" */
};

/* The same name and file on two targets is the same type. */
struct named_type {
    const char *name; /* "struct foo"; in Go, "Type" for a file, "import/path.Type" for a package */
    struct place place;
    const typelayout_type_t *type; /* a struct or a union */
};

/* Another name for a named type, such as a typedef, that --type and --atomic accept. */
struct alias {
    const char *name, *type_name;
};

enum problem_kind {
    PROBLEM_ERROR,
    PROBLEM_NO_HEADERS, /* an error only on a target that the user chose */
    PROBLEM_NOTE,       /* nobody's fault; an error only for a type that the user named */
};

/* The command prints a problem that several targets share once. */
struct problem {
    enum problem_kind kind;
    struct place place;
    const char *type_name; /* the type that is left out; NULL for a whole file, input or target */
    const char *cause;     /* lower case, no full stop, without the place, the type or the target */
};

/* Everything read for one target. Atomics that a reader finds are marked in `layout`, with
 * typelayout_mark_atomic; those named with --atomic are the command's business. */
struct reading {
    const typelayout_target_t *target;
    typelayout_rules_t rules;
    typelayout_t *layout;
    struct named_type *types; /* in the order of the inputs, then of the source */
    size_t type_count;
    struct alias *aliases;
    size_t alias_count;
    struct problem *problems;
    size_t problem_count;
    struct arena arena;
};

/* `target` has the language of `rules`. */
void reading_init(struct reading *reading, const typelayout_target_t *target,
                  typelayout_rules_t rules);
void reading_free(struct reading *reading);

/* The `file` of every place given below must last as long as the reading: copy it into the
 * reading's arena once for each file. Other strings are copied. */

/* A member's tag. */
const struct field_source *reading_field_source(struct reading *reading, struct place place,
                                                const char *type_text);

void reading_add_type(struct reading *reading, const char *name, struct place place,
                      const typelayout_type_t *type);

/* Returns the problem, which is an error, so that the caller can change its kind at once. */
__attribute__((format(printf, 4, 5))) struct problem *reading_add_problem(struct reading *reading,
                                                                          struct place place,
                                                                          const char *type_name,
                                                                          const char *format, ...);

_Noreturn void out_of_memory(void);

/* Returns `memory`, the result of an allocation, or ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *must(void *memory);

/* Zeroed room for `count` objects. */
#define NEW(arena, type, count) ((type *)must(typelayout_arena_alloc(arena, count, sizeof(type))))

/* A terminated copy of `length` bytes. */
char *arena_copy(struct arena *arena, const char *text, size_t length);

/* A copy of a string. NULL passes through. */
char *arena_string(struct arena *arena, const char *text);

__attribute__((format(printf, 2, 3))) const char *arena_printf(struct arena *arena,
                                                               const char *format, ...);

/* Makes room for one more in an array of `count` items that only this function has allocated. */
__attribute__((returns_nonnull)) void *grow(void *items, size_t count, size_t item_size);

/* The Go reader. Each input is a .go file or a package pattern; each reading is freshly initialized
 * with TYPELAYOUT_GO and a target of its own. Adds every named struct type of the inputs, or a
 * problem in its place, to every reading. */
void go_read(const char *const *inputs, size_t input_count, struct reading *readings,
             size_t reading_count);

#endif
