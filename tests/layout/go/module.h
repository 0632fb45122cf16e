/* Tests that read files from disk run in a scratch folder, which holds the module example.com/m. */
#ifndef TESTS_LAYOUT_GO_MODULE_H
#define TESTS_LAYOUT_GO_MODULE_H

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/layout/go/fixture.h"

/* Makes the folders on the way. */
static inline void write_file(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = must(fopen(path, "w"));
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static inline int enter_module(void **state)
{
    char *folder = must(strdup("/tmp/typelayout go; test.XXXXXX"));
    *state = folder;
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    write_file("go.mod", "module example.com/m\n\ngo 1.19\n");
    return setenv("GOPROXY", "off", 1) || setenv("GOWORK", "off", 1) || setenv("GOFLAGS", "", 1) ||
           setenv("GOOS", "linux", 1) || setenv("CGO_ENABLED", "1", 1);
}

static inline int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                               __attribute__((unused)) int kind,
                               __attribute__((unused)) struct FTW *position)
{
    return remove(path);
}

static inline int leave_module(void **state)
{
    const int result = nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

/* Skips the test on a machine without Go. */
static inline void need_go(void)
{
    if (system("command -v go >/dev/null") != 0)
        skip();
}

static inline char *describe_inputs(const char *goarch, const char *const *inputs)
{
    size_t count = 0;
    while (inputs[count])
        count++;
    struct reading reading;
    reading_init(&reading, typelayout_target(goarch), TYPELAYOUT_GO);
    go_read(inputs, count, &reading, 1);
    return describe(&reading);
}

#define DESCRIBE(goarch, ...) describe_inputs(goarch, (const char *const[]){__VA_ARGS__, NULL})

static inline char *describe_without_go(const char *input)
{
    const char *path = getenv("PATH");
    char *saved = must(strdup(path ? path : ""));
    setenv("PATH", "/nonexistent", 1);
    char *description = DESCRIBE("386", input);
    setenv("PATH", saved, 1);
    free(saved);
    return description;
}

#endif
