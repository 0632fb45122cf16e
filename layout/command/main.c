/* typelayout: read, select, report. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layout/command/print.h"
#include "layout/command/select.h"

enum { C, GO, LANGUAGE_COUNT };

struct run {
    struct options options;
    struct survey surveys[LANGUAGE_COUNT];
    struct errors errors;
    struct palette palette;
    size_t views_in_json;
    bool has_findings;
};

static void read_language(struct run *run, bool is_go)
{
    const struct options *options = &run->options;
    for (size_t i = 0; has_inputs(options, is_go) && i < options->target_count; i++)
        if (!target_name(options->targets[i], is_go))
            errors_add(&run->errors,
                       arena_printf(&run->errors.arena, "the %s rules for %s are not known",
                                    is_go ? "Go" : "C", target_name(options->targets[i], !is_go)));
    survey_init(&run->surveys[is_go], options, is_go);
    errors_collect(&run->errors, &run->surveys[is_go], options);
}

static const char *includes_hint(const struct options *options)
{
    return has_inputs(options, false) && !options->includes
               ? " (for one in an included file, add --includes)"
               : "";
}

static void apply_type(struct run *run, const char *given)
{
    const bool in_c = select_type(&run->surveys[C], given);
    const bool in_go = select_type(&run->surveys[GO], given);
    if (!in_c && !in_go)
        errors_add(&run->errors, arena_printf(&run->errors.arena, "--type %s: no such type%s",
                                              given, includes_hint(&run->options)));
}

static void apply_atomic(struct run *run, const char *given)
{
    const enum marking in_c = select_atomic(&run->surveys[C], given);
    const enum marking in_go = select_atomic(&run->surveys[GO], given);
    const enum marking marking = in_c > in_go ? in_c : in_go;
    if (marking == NOT_64_BITS)
        fprintf(stderr, "typelayout: note: %s is not 64 bits wide, so it is not audited\n", given);
    else if (marking < REFUSED)
        errors_add(&run->errors,
                   arena_printf(&run->errors.arena, "--atomic %s: no such %s%s", given,
                                marking == NO_SUCH_TYPE ? "type" : "field",
                                marking == NO_SUCH_TYPE ? includes_hint(&run->options) : ""));
}

static void print_report(struct run *run, struct report *report)
{
    const struct options *options = &run->options;
    bool has_findings = false;
    for (size_t i = 0; i < report->view_count; i++) {
        const struct view *view = &report->views[i];
        has_findings |= view_has_findings(view);
        if (options->json && (!options->check || view_has_findings(view)))
            json_print_view(report, view, run->views_in_json++ == 0);
    }
    run->has_findings |= has_findings;
    if (options->json || report->view_count == 0)
        return;
    if (!options->check)
        print_type(report, &run->palette);
    else if (has_findings)
        print_findings(report, &run->palette);
}

static void print_survey(struct run *run, const struct survey *survey)
{
    survey_protect(survey);
    for (size_t i = 0; i < survey->entry_count; i++) {
        if (!survey->entries[i]->is_selected)
            continue;
        struct report report;
        report_init(&report, survey, survey->entries[i]);
        print_report(run, &report);
        report_free(&report);
    }
}

/* Says what silence would otherwise hide. */
static void print_notes(const struct run *run)
{
    const struct options *options = &run->options;
    if (run->surveys[GO].entry_count > 0)
        fprintf(
            stderr,
            "typelayout: note: in Go, only fields named with --atomic TYPE.FIELD are audited%s\n",
            options->atomics.count ? "" : ", and none was");
    if (survey_is_empty(&run->surveys[C]) && survey_is_empty(&run->surveys[GO]) &&
        !errors_fail(&run->errors))
        fprintf(stderr, "typelayout: note: the input defines no struct%s\n",
                includes_hint(options));
}

static struct palette choose_palette(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || (no_colour && *no_colour) ||
        (terminal && strcmp(terminal, "dumb") == 0))
        return (struct palette){"", "", "", ""};
    return (struct palette){"\033[1m", "\033[31m", "\033[35m", "\033[0m"};
}

static enum status execute(struct run *run)
{
    const struct options *options = &run->options;
    read_language(run, false);
    read_language(run, true);
    if (options->types.count == 0)
        apply_type(run, NULL);
    for (size_t i = 0; i < options->types.count; i++)
        apply_type(run, options->types.items[i]);
    for (size_t i = 0; i < options->atomics.count; i++)
        apply_atomic(run, options->atomics.items[i]);

    if (options->json)
        json_begin();
    print_survey(run, &run->surveys[C]);
    print_survey(run, &run->surveys[GO]);
    if (options->json)
        json_end(&run->errors);
    if (fflush(stdout) != 0 || ferror(stdout))
        errors_add(&run->errors,
                   arena_printf(&run->errors.arena, "cannot write: %s", strerror(errno)));

    /* Last, where they are not scrolled away. */
    errors_print(&run->errors);
    print_notes(run);
    if (errors_fail(&run->errors))
        return STATUS_ERROR;
    return options->check && run->has_findings ? STATUS_FINDINGS : STATUS_OK;
}

int main(int argc, char **argv)
{
    struct run run = {.palette = choose_palette()};
    enum status status;
    if (options_parse(&run.options, argc, argv, &status))
        status = execute(&run);
    survey_free(&run.surveys[C]);
    survey_free(&run.surveys[GO]);
    errors_free(&run.errors);
    options_free(&run.options);
    return (int)status;
}
