/* Every row of cases/expected.tsv, through the command. */
#include "tests/layout/command.h"

enum { FILE_NAME, TARGET, TYPE, SIZE, ALIGN, OFFSETS, HAZARD, COLUMNS };

/* The fields that the Go cases pass to sync/atomic. */
static const char *const go_atomics[][2] = {
    {"plain-field.go", "TurnstileBad.passes"},   {"plain-field.go", "TurnstileMask.lanes"},
    {"plain-field.go", "TurnstileFirst.passes"}, {"align64.go", "MeterMarker.volts"},
    {"align64.go", "MeterCopied.amps"},          {"align64.go", "MeterTyped.watts"},
    {"fix-changes-meaning.go", "Oven.bakes"},
};

static void run_case(struct shell *shell, const char *file, const char *target)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", shell->cases, file);
    const char *clang_target = strchr(target, ':');
    const char *arguments[32] = {"typelayout",
                                 "--json",
                                 path,
                                 "--target",
                                 clang_target ? clang_target + 1 : target,
                                 "--compiler",
                                 clang_target ? "clang" : "gcc"};
    for (size_t i = 0, count = 7; i < COUNT(go_atomics); i++) {
        if (strcmp(go_atomics[i][0], file) == 0) {
            arguments[count++] = "--atomic";
            arguments[count++] = go_atomics[i][1];
        }
    }
    if (run(shell, arguments)->status != 0)
        fail_msg("%s on %s:\n%s", file, target, shell->err);
}

static void every_size_offset_and_hazard_is_as_expected(void **state)
{
    struct shell *shell = *state;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/expected.tsv", shell->cases);
    char *table = read_file(path), *rest = strchr(table, '\n') + 1;

    size_t rows = 0;
    for (const char *file = "", *target = ""; *rest; rows++) {
        const char *row[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++)
            row[i] = strsep(&rest, "\t\n");
        if (strcmp(row[FILE_NAME], file) != 0 || strcmp(row[TARGET], target) != 0)
            run_case(shell, file = row[FILE_NAME], target = row[TARGET]);

        const json_t *type = type_named(shell, row[TYPE]);
        assert_int_equal(number_at(type, "size"), strtoll(row[SIZE], NULL, 10));
        assert_int_equal(number_at(type, "align"), strtoll(row[ALIGN], NULL, 10));
        assert_offsets(type, row[OFFSETS]);
        assert_hazards(type, row[HAZARD]);
    }
    assert_int_equal(rows, 335);
    free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_offset_and_hazard_is_as_expected),
    };
    return cmocka_run_group_tests(tests, shell_open, shell_close);
}
