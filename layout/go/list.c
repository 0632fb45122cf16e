#include "layout/go/list.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layout/reader.h"

const char *go_one_line(struct arena *arena, const char *message)
{
    char *line = NEW(arena, char, strlen(message) + 1);
    size_t length = 0;
    for (const char *p = message; *p; p++) {
        if (isspace((unsigned char)*p))
            continue;
        if (length > 0 && isspace((unsigned char)p[-1]))
            line[length++] = ' ';
        line[length++] = *p;
    }
    return line;
}

/* The "--" keeps a pattern from being taken for a flag. */
static char **make_arguments(struct arena *arena, const struct go_query *query)
{
    static const char fields[] = "-json=ImportPath,Name,Dir,Match,DepOnly,GoFiles,CgoFiles,"
                                 "TestGoFiles,XTestGoFiles,ImportMap,Error";
    const char *depth = query->depth == GO_LIST_ALONE ? "-find" : "-deps";
    const char *const fixed[] = {"go", "list", "-e", depth, fields, "--"};
    const size_t fixed_count = sizeof fixed / sizeof *fixed;

    char **arguments = NEW(arena, char *, fixed_count + query->pattern_count + 1);
    memcpy(arguments, fixed, sizeof fixed);
    memcpy(arguments + fixed_count, query->patterns, query->pattern_count * sizeof *arguments);
    return arguments;
}

static char **make_environment(struct arena *arena, const char *goarch)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = NEW(arena, char *, count + 2);
    char **next = environment;
    *next++ = (char *)arena_printf(arena, "GOARCH=%s", goarch);
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "GOARCH=", strlen("GOARCH=")) != 0)
            *next++ = environ[i];
    return environment;
}

/* Returns 0 and the wait status, or an errno value. */
static int run(struct arena *arena, const struct go_query *query, FILE *out, FILE *err, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    if (query->directory)
        posix_spawn_file_actions_addchdir_np(&actions, query->directory);

    pid_t child;
    const int error = posix_spawnp(&child, "go", &actions, NULL, make_arguments(arena, query),
                                   make_environment(arena, query->goarch));
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;
    return waitpid(child, status, 0) < 0 ? errno : 0;
}

/* The output is one object after another. Returns false if it is anything else. */
static bool read_packages(FILE *out, json_t *packages)
{
    rewind(out);
    for (int c; (c = getc(out)) != EOF;) {
        if (isspace(c))
            continue;
        ungetc(c, out);
        if (json_array_append_new(packages, json_loadf(out, JSON_DISABLE_EOF_CHECK, NULL)) != 0)
            return false;
    }
    return true;
}

/* The lines of `err` that contain `wanted`, as one line; NULL if there is none. */
static const char *read_complaint(struct arena *arena, FILE *err, const char *wanted)
{
    char *text = NULL;
    size_t size = 0;
    FILE *kept = must(open_memstream(&text, &size));
    char *line = NULL;
    size_t capacity = 0;
    rewind(err);
    while (getline(&line, &capacity, err) > 0)
        if (strstr(line, wanted))
            fputs(line, kept);
    fclose(kept);

    const char *complaint = size > 0 ? go_one_line(arena, text) : NULL;
    free(line);
    free(text);
    return complaint;
}

static const char *collect(struct arena *arena, const struct go_query *query, FILE *out, FILE *err,
                           json_t *packages)
{
    int status = 0;
    const int error = out && err ? run(arena, query, out, err, &status) : errno;
    if (error == ENOENT)
        return "the go command is not on PATH";
    if (error)
        return arena_printf(arena, "cannot run go list: %s", strerror(error));

    /* A pattern that matches nothing is only a warning to go list. */
    if (status == 0 && read_packages(out, packages))
        return read_complaint(arena, err, "matched no packages");
    json_array_clear(packages);
    const char *complaint = read_complaint(arena, err, "");
    return arena_printf(arena, "go list failed: %s", complaint ? complaint : "it gave no reason");
}

/* Unlike a pipe, a file takes any amount of output while the other stream waits to be read. */
static FILE *open_scratch(void)
{
    return fdopen(memfd_create("go list", MFD_CLOEXEC), "r");
}

json_t *go_list(struct arena *arena, const struct go_query *query, const char **complaint)
{
    json_t *packages = must(json_array());
    FILE *out = open_scratch();
    FILE *err = open_scratch();
    *complaint = collect(arena, query, out, err, packages);
    if (out)
        fclose(out);
    if (err)
        fclose(err);
    return packages;
}
