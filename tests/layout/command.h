/* Runs the typelayout that $TYPELAYOUT names, in a scratch directory, as a user would. */
#ifndef TESTS_LAYOUT_COMMAND_H
#define TESTS_LAYOUT_COMMAND_H

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <jansson.h>

#include "tests/layout/build.h"

/* The state of a group of tests, with the outcome of its latest run. */
struct shell {
    char program[PATH_MAX], cases[PATH_MAX], directory[PATH_MAX];
    int status;
    char *out, *err;
    json_t *json; /* NULL unless `out` is JSON */
};

#define RUN(...) run(*state, (const char *[]){"typelayout", __VA_ARGS__, NULL})
#define X86      "--target", "x86_64-linux-gnu"
#define I686     "--target", "i686-linux-gnu"

#define assert_has(text, part)                                                                     \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in:\n%s", part, text);                                         \
    } while (0)

static inline int shell_open(void **state)
{
    struct shell *shell = *state = calloc(1, sizeof *shell);
    const char *program = getenv("TYPELAYOUT"), *temporary = getenv("TMPDIR");
    snprintf(shell->directory, PATH_MAX, "%s/typelayout-XXXXXX", temporary ? temporary : "/tmp");
    return !program || !realpath(program, shell->program) ||
           !realpath("tests/layout/cases", shell->cases) || !mkdtemp(shell->directory) ||
           chdir(shell->directory) != 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline void forget_run(const struct shell *shell)
{
    free(shell->out);
    free(shell->err);
    json_decref(shell->json);
}

static inline int shell_close(void **state)
{
    struct shell *shell = *state;
    const int failed = nftw(shell->directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    forget_run(shell);
    free(shell);
    return failed;
}

static inline void write_file(const char *name, const char *text)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static inline char *read_file(const char *name)
{
    struct stat status;
    FILE *file = fopen(name, "r");
    assert_non_null(file);
    assert_int_equal(fstat(fileno(file), &status), 0);
    char *text = calloc((size_t)status.st_size + 1, 1);
    assert_int_equal(fread(text, 1, (size_t)status.st_size, file), status.st_size);
    fclose(file);
    return text;
}

static inline const struct shell *run(struct shell *shell, const char **arguments)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (freopen("stdout", "w", stdout) && freopen("stderr", "w", stderr))
            execv(shell->program, (char **)arguments);
        _exit(127);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    forget_run(shell);
    shell->status = WEXITSTATUS(status);
    shell->out = read_file("stdout");
    shell->err = read_file("stderr");
    shell->json = json_loads(shell->out, JSON_REJECT_DUPLICATES, NULL);
    return shell;
}

static inline const char *text_at(const json_t *object, const char *key)
{
    assert_true(json_is_string(json_object_get(object, key)));
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t number_at(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static inline size_t count_types(const struct shell *shell)
{
    assert_non_null(shell->json);
    return json_array_size(json_object_get(shell->json, "types"));
}

/* The first type of this name. */
static inline const json_t *type_named(const struct shell *shell, const char *name)
{
    for (size_t i = 0; i < count_types(shell); i++) {
        const json_t *type = json_array_get(json_object_get(shell->json, "types"), i);
        if (strcmp(text_at(type, "name"), name) == 0)
            return type;
    }
    fail_msg("%s is not in:\n%s%s", name, shell->out, shell->err);
    return NULL;
}

/* Checks a type's fields, given as "a=0,b=4.3:2": a bit-field is BYTE.BIT:WIDTH. */
static inline void assert_offsets(const json_t *type, const char *expected)
{
    char actual[1024] = "";
    FILE *stream = fmemopen(actual, sizeof actual, "w");
    const json_t *fields = json_object_get(type, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        fprintf(stream, "%s%s=%lld", i ? "," : "", text_at(field, "name"),
                number_at(field, "offset"));
        if (json_object_get(field, "bit_width"))
            fprintf(stream, ".%lld:%lld", number_at(field, "bit_offset"),
                    number_at(field, "bit_width"));
    }
    fclose(stream);
    assert_string_equal(actual, expected);
}

/* Checks the paths of a type's hazards, given as "a,b.c", or "-" for none. */
static inline void assert_hazards(const json_t *type, const char *expected)
{
    char actual[1024] = "";
    FILE *stream = fmemopen(actual, sizeof actual, "w");
    const json_t *hazards = json_object_get(type, "hazards");
    for (size_t i = 0; i < json_array_size(hazards); i++)
        fprintf(stream, "%s%s", i ? "," : "", text_at(json_array_get(hazards, i), "field"));
    fclose(stream);
    assert_string_equal(*actual ? actual : "-", expected);
}

#endif
