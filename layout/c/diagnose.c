/* libclang's errors, and what to do about the usual ones. */
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "layout/c/unit.h"

/* Where another architecture's copy of a header is installed; NULL if nowhere. */
static const char *foreign_copy(struct arena *arena, const char *header)
{
    glob_t directories;
    const char *found = NULL;
    if (glob("/usr/include/*-linux-*", 0, NULL, &directories) != 0)
        return NULL;
    for (size_t i = 0; i < directories.gl_pathc && !found; i++) {
        const char *path = arena_printf(arena, "%s/%s", directories.gl_pathv[i], header);
        found = access(path, F_OK) == 0 ? path : NULL;
    }
    globfree(&directories);
    return found;
}

static bool has_libc(struct arena *arena, const typelayout_target_t *target)
{
    return target == typelayout_host() ||
           access(arena_printf(arena, "/usr/%s/include/stdio.h", target->triple), F_OK) == 0;
}

/* Adds the remedy to "'x.h' file not found". */
static void advise_on_header(struct unit *unit, struct refusal *refusal, bool in_system_header)
{
    struct arena *arena = &unit->arena;
    const typelayout_target_t *target = unit->reader->reading->target;
    const char *end = strstr(refusal->cause, "' file not found");
    if (refusal->cause[0] != '\'' || !end)
        return;
    const char *header =
        arena_printf(arena, "%.*s", (int)(end - refusal->cause - 1), refusal->cause + 1);
    /* Some headers name the architecture's directory themselves, as Python's do. */
    if (fnmatch("+([!/])-linux-+([!/])/*", header, FNM_EXTMATCH) == 0)
        header = strchr(header, '/') + 1;
    const char *copy = foreign_copy(arena, header);

    /* Neither of the first two depends on the file being read, so they have no place. */
    if ((in_system_header || copy) && !has_libc(arena, target))
        *refusal = (struct refusal){
            .cause = arena_printf(arena,
                                  "the system headers for %s are missing: install "
                                  "libc6-dev-%s-cross, or choose other targets with --target",
                                  target->triple, target->debian)};
    else if (copy)
        *refusal = (struct refusal){
            .cause = arena_printf(arena,
                                  "<%s> is installed for another architecture only: install the "
                                  ":%s build of the package that owns %s, or choose other "
                                  "targets with --target",
                                  header, target->debian, copy)};
    else
        refusal->cause = arena_printf(
            arena, "%s; give its directory with -- -I DIR, or a compile_commands.json with -p",
            refusal->cause);
    if (in_system_header || copy)
        refusal->kind = PROBLEM_NO_HEADERS;
}

/* Of the attributes that only gcc knows, these two can change a layout. */
static bool drops_layout_attribute(const char *warning)
{
    return fnmatch("unknown attribute '?(__)@(copy|scalar_storage_order)?(__)'*", warning,
                   FNM_EXTMATCH) == 0;
}

static void add_diagnostic(struct unit *unit, CXDiagnostic diagnostic)
{
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    const struct position position = c_position(unit, location);
    const struct refusal refusal = {{position.file->name, position.line},
                                    c_keep(&unit->arena, clang_getDiagnosticSpelling(diagnostic)),
                                    PROBLEM_ERROR};

    const bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    if (!is_error && !(c_is_gcc(unit) && drops_layout_attribute(refusal.cause)))
        return;

    /* An error that is in no file is in the flags, and bears on everything. */
    if (clang_getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal || !position.file->handle) {
        struct refusal *fatal = NEW(&unit->arena, struct refusal, 1);
        *fatal = refusal;
        if (!position.file->handle)
            fatal->place = (struct place){unit->main_file->name, 0};
        advise_on_header(unit, fatal, clang_Location_isInSystemHeader(location));
        unit->fatal = fatal;
    } else {
        unit->errors = grow(unit->errors, unit->error_count, sizeof *unit->errors);
        unit->errors[unit->error_count++] = (struct parse_error){position, refusal, !is_error};
    }
}

static const struct refusal *refuse_file(struct unit *unit, const char *cause)
{
    const struct source *source = unit->source;
    struct refusal *refusal = NEW(&unit->arena, struct refusal, 1);
    *refusal = (struct refusal){
        {c_name_file(unit->reader, source->real_path, source->name), 0}, cause, PROBLEM_ERROR};
    return refusal;
}

/* Flags such as -m32 override the target. */
static const struct refusal *check_target(struct unit *unit)
{
    CXTargetInfo info = clang_getTranslationUnitTargetInfo(unit->tree);
    const char *triple = c_keep(&unit->arena, clang_TargetInfo_getTriple(info));
    const int pointer_bits = clang_TargetInfo_getPointerWidth(info);
    clang_TargetInfo_dispose(info);

    /* Arm's triples carry the processor's version, so an unknown one proves nothing. */
    const typelayout_target_t *wanted = unit->reader->reading->target;
    const typelayout_target_t *actual = typelayout_target(triple);
    if ((actual == wanted || !actual) && pointer_bits == 8 * (int)wanted->word_size)
        return NULL;
    return refuse_file(
        unit, arena_printf(&unit->arena,
                           "the C flags switch the target to %s; use --target instead", triple));
}

void c_diagnose(struct unit *unit, enum CXErrorCode outcome)
{
    if (outcome == CXError_Success)
        unit->fatal = check_target(unit);
    else
        unit->fatal = refuse_file(unit, outcome == CXError_Crashed
                                            ? "libclang crashed on it"
                                            : "libclang cannot parse it; check the C flags");
    if (unit->fatal)
        return;
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit->tree);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics) && !unit->fatal; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        add_diagnostic(unit, diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
    clang_disposeDiagnosticSet(diagnostics);
}
