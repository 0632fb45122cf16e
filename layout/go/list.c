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

/* `settings` and then the variables of this process that they do not replace. */
static char **make_environment(struct arena *arena, const char *const *settings, size_t count)
{
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **environment = NEW(arena, char *, count + inherited + 1);
    char **next = mempcpy(environment, settings, count * sizeof *environment);
    for (char **variable = environ; *variable; variable++) {
        bool replaced = false;
        for (size_t i = 0; i < count; i++)
            replaced |= strncmp(*variable, settings[i], strcspn(settings[i], "=") + 1) == 0;
        if (!replaced)
            *next++ = *variable;
    }
    return environment;
}

/* Unlike a pipe, a file takes any amount of output while nobody reads it. */
static FILE *open_scratch(void)
{
    const int descriptor = memfd_create("go", MFD_CLOEXEC);
    return descriptor < 0 ? NULL : must(fdopen(descriptor, "r"));
}

static struct go_list spawn(const char *directory, char *const *arguments, char *const *environment)
{
    struct go_list go = {.out = open_scratch(), .err = open_scratch()};
    if (!go.out || !go.err) {
        go.error = errno;
        return go;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(go.out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(go.err), STDERR_FILENO);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);
    go.error = posix_spawnp(&go.child, "go", &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return go;
}

/* Returns whether the command succeeded. */
static bool wait_for(struct go_list *go)
{
    int status = 0;
    if (!go->error && waitpid(go->child, &status, 0) < 0)
        go->error = errno;
    return !go->error && status == 0;
}

static void close_output(struct go_list go)
{
    if (go.out)
        fclose(go.out);
    if (go.err)
        fclose(go.err);
}

static bool uses_cgo(const char *directory)
{
    struct go_list go = spawn(directory, (char *[]){"go", "env", "CGO_ENABLED", NULL}, environ);
    const bool enabled = wait_for(&go) && fseek(go.out, 0, SEEK_SET) == 0 && getc(go.out) == '1';
    close_output(go);
    return enabled;
}

/* Left to itself, go turns cgo off for a foreign target, and the structs of a cgo file would go
 * unaudited just where the hazards are. It also keeps the host's GOOS, which wasm never has. */
struct go_list go_list_start(const struct go_query *query)
{
    struct arena arena = {0};
    const char *settings[2] = {arena_printf(&arena, "GOARCH=%s", query->goarch)};
    if (strcmp(query->goarch, "wasm") == 0)
        settings[1] = getenv("GOOS") ? NULL : "GOOS=js";
    else if (uses_cgo(query->directory))
        settings[1] = "CGO_ENABLED=1";

    const struct go_list list = spawn(query->directory, make_arguments(&arena, query),
                                      make_environment(&arena, settings, settings[1] ? 2 : 1));
    typelayout_arena_free(&arena);
    return list;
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

/* Returns the complaint. */
static const char *collect(struct go_list list, struct arena *arena, json_t *packages)
{
    const bool succeeded = wait_for(&list);
    if (list.error == ENOENT)
        return "the go command is not on PATH";
    if (list.error)
        return arena_printf(arena, "cannot run go list: %s", strerror(list.error));

    /* A pattern that matches nothing is only a warning to go list. */
    if (succeeded && read_packages(list.out, packages))
        return read_complaint(arena, list.err, "matched no packages");
    json_array_clear(packages);
    const char *complaint = read_complaint(arena, list.err, "");
    return arena_printf(arena, "go list failed: %s", complaint ? complaint : "it gave no reason");
}

json_t *go_list_finish(struct go_list list, struct arena *arena, const char **complaint)
{
    json_t *packages = must(json_array());
    *complaint = collect(list, arena, packages);
    close_output(list);
    return packages;
}
