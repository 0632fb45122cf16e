#include "layout/command/options.h"

#include <dirent.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
    "usage: typelayout [--target T]... [--compiler gcc|clang] [--type NAME] [--atomic TYPE.FIELD]\n"
    "                  [--check] [--json] INPUT... [-- C flags]\n";

static const char help[] =
    "\n"
    "Shows the layout of C and Go structs, their best field order, and the 64-bit atomics in them\n"
    "that can be misaligned. An INPUT is a C header or source, a directory of them, a\n"
    "compile_commands.json, a Go file, or a Go package pattern such as ./... or std.\n"
    "\n"
    "  --target T           a GOARCH or a triple; may be repeated (default: the host and i386)\n"
    "  --compiler NAME      whose C rules apply: gcc (the default) or clang\n"
    "  --type NAME          report only this type; may be repeated\n"
    "  --atomic TYPE.FIELD  audit this field as a 64-bit atomic; may be repeated\n"
    "                       (C's are also found from their uses; Go's only from this option)\n"
    "  --check              print only the findings, and exit with 1 if there are any\n"
    "  --json               print JSON\n"
    "  --includes           report the types of included C files too\n"
    "  -p, --compile-commands PATH\n"
    "                       take C flags from this compile_commands.json, or its directory\n"
    "  -h, --help           print this help\n"
    "\n"
    "Exit status: 0, or 1 for findings under --check, or 2 for errors.\n"
    "\n";

static void print_targets(FILE *out)
{
    fprintf(out, "Targets:\n  %-10s %s\n", "Go", "C");
    for (size_t i = 0; typelayout_target_at(i); i++) {
        const typelayout_target_t *target = typelayout_target_at(i);
        fprintf(out, "  %-10s %s\n", target->goarch ? target->goarch : "-",
                target->triple ? target->triple : "-");
    }
}

static void add_word(struct words *words, const char *word)
{
    words->items = grow(words->items, words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

static void add_target(struct options *options, const typelayout_target_t *target)
{
    for (size_t i = 0; i < options->target_count; i++)
        if (options->targets[i] == target)
            return;
    options->targets =
        grow(options->targets, options->target_count, sizeof(const typelayout_target_t *));
    options->targets[options->target_count++] = target;
}

static bool holds(const char *directory, const char *pattern)
{
    bool found = false;
    DIR *entries = opendir(directory);
    if (!entries)
        return false;
    for (const struct dirent *entry; !found && (entry = readdir(entries));)
        found = fnmatch(pattern, entry->d_name, 0) == 0;
    closedir(entries);
    return found;
}

/* Any file but a .go file is taken for C. What is no file is left to `go list`, unless it looks
 * like C. */
static bool is_c_input(const char *input)
{
    struct stat status;
    if (stat(input, &status) != 0)
        return fnmatch("*.[ch]", input, 0) == 0;
    if (S_ISDIR(status.st_mode))
        return holds(input, "*.[ch]") && !holds(input, "*.go");
    return fnmatch("*.go", input, 0) != 0;
}

static void add_input(struct options *options, const char *input)
{
    if (fnmatch("*.json", input, 0) == 0)
        options->database = input;
    else
        add_word(is_c_input(input) ? &options->c_files : &options->go_inputs, input);
}

static bool complain(const char *complaint, const char *word)
{
    fprintf(stderr, "typelayout: %s%s\n", complaint, word);
    return false;
}

enum { INPUT = 1, TARGET = 256, COMPILER, TYPE, ATOMIC, CHECK, JSON, INCLUDES };

static bool apply(struct options *options, int option, const char *argument)
{
    switch (option) {
    case INPUT:
        add_input(options, argument);
        return *argument || complain("an input is empty", "");
    case TARGET:
        if (!typelayout_target(argument)) {
            complain("unknown target: ", argument);
            print_targets(stderr);
            return false;
        }
        add_target(options, typelayout_target(argument));
        return true;
    case COMPILER:
        options->compiler = strcmp(argument, "clang") == 0 ? TYPELAYOUT_CLANG : TYPELAYOUT_GCC;
        return options->compiler == TYPELAYOUT_CLANG || strcmp(argument, "gcc") == 0 ||
               complain("--compiler takes gcc or clang, not ", argument);
    case TYPE:
        add_word(&options->types, argument);
        return true;
    case ATOMIC:
        add_word(&options->atomics, argument);
        return strchr(argument, '.') || complain("--atomic takes TYPE.FIELD, not ", argument);
    case CHECK:
        return options->check = true;
    case JSON:
        return options->json = true;
    case INCLUDES:
        return options->includes = true;
    case 'p':
        options->database = argument;
        return true;
    default: /* getopt has said what is wrong */
        fprintf(stderr, "%sC flags such as -I and -D go after --. See typelayout --help.\n", usage);
        return false;
    }
}

bool options_parse(struct options *options, int argc, char **argv, enum status *status)
{
    static const struct option known[] = {
        {"target", required_argument, NULL, TARGET},
        {"compiler", required_argument, NULL, COMPILER},
        {"type", required_argument, NULL, TYPE},
        {"atomic", required_argument, NULL, ATOMIC},
        {"check", no_argument, NULL, CHECK},
        {"json", no_argument, NULL, JSON},
        {"includes", no_argument, NULL, INCLUDES},
        {"compile-commands", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    *options = (struct options){.compiler = TYPELAYOUT_GCC};
    *status = STATUS_ERROR;

    /* The leading '-' hands over the inputs in turn, so that what remains is what follows "--". */
    for (int option; (option = getopt_long(argc, argv, "-hp:", known, NULL)) != -1;) {
        if (option == 'h') {
            printf("%s%s", usage, help);
            print_targets(stdout);
            *status = STATUS_OK;
            return false;
        }
        if (!apply(options, option, optarg))
            return false;
    }
    while (optind < argc)
        add_word(&options->c_flags, argv[optind++]);

    if (options->c_files.count + options->go_inputs.count == 0 && !options->database) {
        fprintf(stderr, "typelayout: no input\n%s", usage);
        return false;
    }
    if (options->target_count == 0) {
        if (typelayout_host())
            add_target(options, typelayout_host());
        add_target(options, typelayout_target("i386"));
        options->unasked = options->target_count > 1 ? options->targets[1] : NULL;
    }
    return true;
}

void options_free(struct options *options)
{
    free(options->targets);
    free(options->types.items);
    free(options->atomics.items);
    free(options->c_files.items);
    free(options->c_flags.items);
    free(options->go_inputs.items);
}
