#include "layout/c/source.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <clang-c/CXCompilationDatabase.h>

#include "layout/c/unit.h"

void flags_add(struct flags *flags, const char *flag)
{
    flags->items = grow(flags->items, flags->count, sizeof *flags->items);
    flags->items[flags->count++] = flag;
}

void flags_append(struct flags *flags, const char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        flags_add(flags, more[i]);
}

/* ---- Flags from a database ---- */

/* A recorded command also writes files, loads plug-ins and has flags that only gcc knows. Only what
 * bears on declarations is taken from it. */
static const char with_argument[] =
    "@(-D|-U|-I|-isystem|-iquote|-idirafter|-include|-imacros|-isysroot|--sysroot)";
static const char of_language[] =
    "@(-[DUIO]*|-isystem*|-iquote*|-idirafter*|--sysroot=*|-std=?(c|gnu)[0-9]*|-ansi|-pthread|"
    "-nostdinc|-ffreestanding|-f?(no-)@(short-enums|short-wchar|ms-extensions|pack-struct*|"
    "?(un)signed-char|builtin|blocks|openmp))";
static const char for_another_tool[] = "@(-X*|-mllvm|-o|-M[FTQJ])";

static bool is_like(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* "/usr/bin/aarch64-linux-gnu-gcc-12" compiles for aarch64, and "cc" for the host. */
static const typelayout_target_t *target_of_compiler(const char *compiler)
{
    for (size_t i = 0; typelayout_target_at(i); i++)
        if (typelayout_target_at(i)->triple && strstr(compiler, typelayout_target_at(i)->triple))
            return typelayout_target_at(i);
    return is_like(compiler, "*-@(none|elf|eabi|linux)-*([!/])") ? NULL : typelayout_host();
}

static void take_flags(struct arena *arena, struct source *source, CXCompileCommand command)
{
    /* The driver's own -working-directory would change that of the whole process. */
    const char *directory = c_keep(arena, clang_CompileCommand_getDirectory(command));
    flags_add(&source->flags, "-Xclang");
    flags_add(&source->flags, arena_printf(arena, "-working-directory=%s", directory));
    source->built_for = target_of_compiler(c_keep(arena, clang_CompileCommand_getArg(command, 0)));

    const unsigned count = clang_CompileCommand_getNumArgs(command);
    for (unsigned i = 1; i < count; i++) {
        const char *flag = c_keep(arena, clang_CompileCommand_getArg(command, i));
        if (is_like(flag, with_argument) && i + 1 < count) {
            flags_add(&source->flags, flag);
            flags_add(&source->flags, c_keep(arena, clang_CompileCommand_getArg(command, ++i)));
        } else if (is_like(flag, for_another_tool)) {
            i++;
        } else if (is_like(flag, of_language)) {
            flags_add(&source->flags, flag);
        } else if (is_like(flag, "--target=*")) {
            source->built_for = typelayout_target(strchr(flag, '=') + 1);
        } else if (strcmp(flag, "-m32") == 0) {
            source->built_for = typelayout_target("386");
        } else if (is_like(flag, "-m!(64)")) {
            flags_add(&source->machine_flags, flag);
        }
    }
}

/* ---- Files ---- */

struct collector {
    struct sources *sources;
    struct reading *readings;
    size_t reading_count;
    char directory[PATH_MAX]; /* the current one */
    struct map seen;          /* real paths */
};

static void refuse(const struct collector *collector, const char *file, const char *cause)
{
    for (size_t i = 0; i < collector->reading_count; i++) {
        struct reading *reading = &collector->readings[i];
        const struct place place = {arena_string(&reading->arena, file), 0};
        reading_add_problem(reading, place, NULL, "%s", cause);
    }
}

/* NULL if the file cannot be read, or is there already. */
static struct source *add_file(struct collector *collector, const char *name)
{
    struct sources *sources = collector->sources;
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(name, real_path) || access(name, R_OK) != 0 || stat(name, &status) != 0) {
        refuse(collector, name, strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || is_like(name, "*.@(cc|cpp|cxx|C|hh|hpp|hxx)")) {
        refuse(collector, name, S_ISREG(status.st_mode) ? "C++ is not read" : "not a regular file");
        return NULL;
    }
    if (map_get(&collector->seen, NULL, real_path))
        return NULL;

    char *kept = arena_string(&sources->arena, real_path);
    map_add(&collector->seen, NULL, kept, kept);
    sources->items = grow(sources->items, sources->count, sizeof *sources->items);
    const char *path =
        *name == '/' ? name : arena_printf(&sources->arena, "%s/%s", collector->directory, name);
    sources->items[sources->count] = (struct source){.name = name, .path = path, .real_path = kept};
    return &sources->items[sources->count++];
}

static void add_all_of(struct collector *collector, CXCompilationDatabase database)
{
    struct arena *arena = &collector->sources->arena;
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(commands); i++) {
        CXCompileCommand command = clang_CompileCommands_getCommand(commands, i);
        const char *name = c_keep(arena, clang_CompileCommand_getFilename(command));
        if (*name != '/')
            name = arena_printf(arena, "%s/%s",
                                c_keep(arena, clang_CompileCommand_getDirectory(command)), name);
        struct source *source = is_like(name, "*.[ch]") ? add_file(collector, name) : NULL;
        if (source)
            take_flags(arena, source, command);
    }
    clang_CompileCommands_dispose(commands);
}

/* For a file that the database lacks, such as a header, libclang gives the closest file's command.
 */
static void add_named(struct collector *collector, CXCompilationDatabase database, const char *name)
{
    struct source *source = add_file(collector, name);
    if (!source || !database)
        return;
    CXCompileCommands commands =
        clang_CompilationDatabase_getCompileCommands(database, source->real_path);
    if (clang_CompileCommands_getSize(commands) > 0)
        take_flags(&collector->sources->arena, source,
                   clang_CompileCommands_getCommand(commands, 0));
    clang_CompileCommands_dispose(commands);
}

/* Adds the C files in a directory and below it, but for hidden ones. Links to directories are not
 * followed. False if `name` is no directory that can be read. */
static bool add_directory(struct collector *collector, CXCompilationDatabase database,
                          const char *name)
{
    struct dirent **entries;
    const int count = scandir(name, &entries, NULL, alphasort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        const char *path = arena_printf(&collector->sources->arena, "%s%s%s", name,
                                        is_like(name, "*/") ? "" : "/", entries[i]->d_name);
        const bool is_hidden = entries[i]->d_name[0] == '.';
        struct stat status;
        if (!is_hidden && lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
            if (!add_directory(collector, database, path))
                refuse(collector, path, strerror(errno));
        } else if (!is_hidden && is_like(path, "*.[ch]")) {
            add_named(collector, database, path);
        }
        free(entries[i]);
    }
    free(entries);
    return true;
}

static CXCompilationDatabase open_database(const char *path)
{
    char *copy = must(strdup(path));
    CXCompilationDatabase_Error error;
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(
        is_like(path, "?(*/)compile_commands.json") ? dirname(copy) : copy, &error);
    free(copy);
    return database;
}

void sources_init(struct sources *sources, const struct c_request *request,
                  struct reading *readings, size_t reading_count)
{
    *sources = (struct sources){0};
    struct collector collector = {
        .sources = sources, .readings = readings, .reading_count = reading_count};
    if (!getcwd(collector.directory, sizeof collector.directory)) {
        refuse(&collector, ".", strerror(errno));
        return;
    }
    CXCompilationDatabase database = request->database ? open_database(request->database) : NULL;
    if (request->database && !database) {
        refuse(&collector, request->database, "no readable compile_commands.json is here");
        return;
    }
    if (database && request->file_count == 0) {
        add_all_of(&collector, database);
        if (sources->count == 0)
            refuse(&collector, request->database, "the database has no C file that can be read");
    }
    for (size_t i = 0; i < request->file_count; i++)
        if (!add_directory(&collector, database, request->files[i]))
            add_named(&collector, database, request->files[i]);
    clang_CompilationDatabase_dispose(database);
    map_free(&collector.seen);
}

void sources_free(struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->items[i].flags.items);
        free(sources->items[i].machine_flags.items);
    }
    free(sources->items);
    typelayout_arena_free(&sources->arena);
}
