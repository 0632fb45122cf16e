#include "layout/go/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct go_file *unreadable(struct arena *arena, int error)
{
    struct go_file *file = NEW(arena, struct go_file, 1);
    file->errors = NEW(arena, struct go_error, 1);
    file->errors->cause = arena_printf(arena, "cannot read the file: %s", strerror(error));
    return file;
}

static struct go_file *read_file(struct go_sources *sources, const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return unreadable(&sources->arena, errno);

    /* Go allows no NUL, so this reads either the whole file or as far as an error. */
    const ssize_t size = getdelim(&sources->text, &sources->capacity, '\0', stream);
    const int error = ferror(stream) || (size < 0 && !feof(stream)) ? errno : 0;
    fclose(stream);
    if (error)
        return unreadable(&sources->arena, error);
    return size < 0 ? go_parse(&sources->arena, "", 0)
                    : go_parse(&sources->arena, sources->text, (size_t)size);
}

const struct go_file *go_sources_get(struct go_sources *sources, const char *path)
{
    struct go_file *file = map_get(&sources->files, NULL, path);
    if (!file) {
        file = read_file(sources, path);
        map_add(&sources->files, NULL, arena_string(&sources->arena, path), file);
    }
    return file;
}

void go_sources_free(struct go_sources *sources)
{
    free(sources->text);
    map_free(&sources->files);
    typelayout_arena_free(&sources->arena);
}
