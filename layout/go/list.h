/* Runs `go list`, which alone knows about modules, vendoring and build constraints. */
#ifndef TYPELAYOUT_GO_LIST_H
#define TYPELAYOUT_GO_LIST_H

#include <jansson.h>
#include <sys/types.h>

#include "layout/arena.h"

enum go_list_depth { GO_LIST_ALONE, GO_LIST_WITH_DEPENDENCIES };

struct go_query {
    const char *goarch;
    const char *directory; /* NULL for the current one */
    enum go_list_depth depth;
    const char *const *patterns;
    size_t pattern_count;
};

/* A go command that is running. */
struct go_list {
    pid_t child;
    int error; /* an errno value, if it could not be started */
    FILE *out;
    FILE *err;
};

/* Every start is followed by one finish, which reports any failure. */
struct go_list go_list_start(const struct go_query *query);

/* Returns an array with an object for each package, as `go help list` describes it, and a package
 * after all that it depends on. `*complaint` receives NULL, or one line that says why the array is
 * empty or which pattern matched nothing. */
json_t *go_list_finish(struct go_list list, struct arena *arena, const char **complaint);

/* A copy of a message from the go command, with each run of white space as one space. */
const char *go_one_line(struct arena *arena, const char *message);

#endif
