#include <stdlib.h>

#include "tests/layout/build.h"

enum { MAX_FIELDS = 7 };

static typelayout_order_t best_of(const typelayout_type_t *type, size_t *order)
{
    typelayout_order_t best;
    assert_int_equal(
        typelayout_best_order(&(typelayout_versions_t){&type, 1, NULL}, order, NULL, &best),
        TYPELAYOUT_OK);
    return best;
}

static void one_move_is_preferred_to_a_sort(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GO);
    size_t order[5];
    const typelayout_order_t best =
        best_of(STRUCT(FIELD("a", OF(INT32)), FIELD("b", OF(INT16)), FIELD("c", OF(STRING)),
                       FIELD("d", OF(SLICE)), FIELD("e", OF(BOOL))),
                order);
    assert_int_equal(best.size, 48);
    assert_int_equal(best.moves, 1);
    assert_memory_equal(order, ((size_t[]){0, 1, 4, 2, 3}), sizeof order);
    typelayout_free(layout);
}

static void small_fields_fill_the_room_behind_over_aligned_ones(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_member_t flag = {.name = "flag", .type = OF(INT8), .align = 16};
    const typelayout_type_t *type =
        STRUCT(flag, flag, FIELD("a", OF(INT64)), FIELD("b", OF(INT64)));
    size_t order[4];
    assert_int_equal(type->size, 48);
    assert_int_equal(best_of(type, order).size, 32);
    typelayout_free(layout);
}

static void a_struct_with_an_atomic_stays_fit_for_an_array(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("386", TYPELAYOUT_GO);
    const typelayout_type_t *type = STRUCT(FIELD("n", OF(INT64)), FIELD("a", OF(INT8)),
                                           FIELD("b", OF(INT16)), FIELD("c", OF(INT8)));
    size_t order[4];
    assert_int_equal(best_of(type, order).size, 12);
    assert_int_equal(typelayout_mark_atomic(layout, type, "n"), TYPELAYOUT_OK);
    assert_int_equal(best_of(type, order).size, 16);
    typelayout_free(layout);
}

static void host_layouts_and_unions_are_left_alone(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GO);
    const typelayout_member_t small = FIELD("a", OF(INT8)), large = FIELD("b", OF(INT64));
    const typelayout_type_t *host =
        STRUCT(FIELD("_", EMPTY_WITH(.host_layout = true)), small, large, small);
    size_t order[4];
    assert_int_equal(best_of(host, order).moves, 0);
    assert_int_equal(best_of(STRUCT(small, FIELD("host", host), small), order).moves, 1);
    typelayout_free(layout);

    layout = layout_for("amd64", TYPELAYOUT_GCC);
    assert_int_equal(best_of(UNION(BITS("a", OF(INT8), 1), FIELD("b", OF(INT64))), order).moves, 0);
    typelayout_free(layout);
}

static void a_very_large_struct_is_sorted_and_says_if_that_is_not_proven(void **state)
{
    (void)state;
    enum { FIELDS = 3000 };
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    static typelayout_member_t members[FIELDS];
    static size_t order[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        members[i] = FIELD("a", i % 2 ? OF(INT64) : OF(INT32));
    typelayout_order_t best = best_of(typelayout_struct(layout, members, FIELDS, NULL), order);
    assert_int_equal(best.size, FIELDS * 6);
    assert_true(best.smallest);
    assert_false(best.fewest_moves);

    for (size_t i = 0; i < FIELDS; i += 10)
        members[i].align = 64;
    best = best_of(typelayout_struct(layout, members, FIELDS, NULL), order);
    assert_false(best.smallest);
    typelayout_free(layout);
}

static void versions_must_have_the_same_members(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GO);
    const typelayout_type_t *types[] = {STRUCT(FIELD("a", OF(INT8))), EMPTY};
    size_t order[1];
    typelayout_order_t best;
    assert_int_equal(
        typelayout_best_order(&(typelayout_versions_t){types, 2, NULL}, order, NULL, &best),
        TYPELAYOUT_MISMATCH);
    typelayout_free(layout);
}

/* ---- Against every permutation ---- */

struct version {
    typelayout_t *layout;
    const typelayout_type_t *type;
    bool is_go, is_narrow, is_guard;
};

static typelayout_member_t random_member(typelayout_t *layout, bool go, uint64_t *seed)
{
    static const typelayout_kind_t kinds[] = {
        TYPELAYOUT_INT8,    TYPELAYOUT_INT16,     TYPELAYOUT_INT32, TYPELAYOUT_INT64,
        TYPELAYOUT_POINTER, TYPELAYOUT_COMPLEX64, TYPELAYOUT_INT8,  TYPELAYOUT_INT64,
    };
    const unsigned pick = below(seed, COUNT(kinds));
    typelayout_member_t member = FIELD("a", typelayout_primitive(layout, kinds[pick]));
    if (!go && pick < 4 && one_in(seed, 3)) {
        member.is_bit_field = true;
        member.bit_width = below(seed, (8U << pick) + 1);
        member.name = member.bit_width == 0 || one_in(seed, 8) ? NULL : "a";
    } else if (one_in(seed, 5)) {
        member.type = ARRAY(member.type, below(seed, 6));
    } else if (one_in(seed, 8)) {
        const typelayout_member_t head = FIELD("head", OF(INT32));
        member.type = STRUCT(head, member);
    } else if (!go && one_in(seed, 8)) {
        member.type = ATOMIC(member.type);
    }
    member.align = !go && one_in(seed, 6) ? 2U << below(seed, 5) : 0;
    member.packed = !go && one_in(seed, 12);
    return member;
}

static struct version random_version(const char *target, typelayout_rules_t rules, uint64_t seed)
{
    typelayout_t *layout = layout_for(target, rules);
    const bool go = rules == TYPELAYOUT_GO;
    const size_t count = one_in(&seed, 40) ? MAX_FIELDS : 3 + below(&seed, MAX_FIELDS - 3);
    typelayout_member_t members[MAX_FIELDS];
    for (size_t i = 0; i < count; i++)
        members[i] = random_member(layout, go, &seed);
    if (!go && one_in(&seed, 8))
        members[count - 1] = FIELD("rest", typelayout_flexible_array(layout, OF(INT16)));
    const typelayout_attributes_t attributes = {.pack = !go && one_in(&seed, 8) ? 4 : 0};
    const typelayout_type_t *type = typelayout_struct(layout, members, count, &attributes);
    assert_non_null(type);
    return (struct version){layout, type, go, typelayout_target(target)->word_size == 4, false};
}

/* Whether a move from one offset to another misaligns something in `type` that matters. */
static bool misaligns(const struct version *version, const typelayout_type_t *type, uint64_t from,
                      uint64_t to)
{
    bool found = from % 8 == 0 && to % 8 != 0 &&
                 ((type->is_atomic && type->size == 8) ||
                  (version->is_narrow && type->kind == TYPELAYOUT_INT64));
    /* C's array of length 0 stands for one of any length. */
    if (type->element && (type->length > 0 || !version->is_go))
        found |= misaligns(version, type->element, from, to);
    for (size_t i = 0; i < type->field_count; i++)
        found |= misaligns(version, type->fields[i].member.type, from + type->fields[i].offset,
                           to + type->fields[i].offset);
    return found;
}

/* UINT64_MAX if the order is not allowed on this version. */
static uint64_t size_in(const struct version *version, const size_t *order)
{
    const typelayout_type_t *old = version->type;
    const size_t last = (old->field_count - 1) % MAX_FIELDS;
    const typelayout_type_t *tail = old->fields[last].member.type;
    if (!version->is_go && tail->element && tail->length == 0 && order[last] != last)
        return UINT64_MAX;

    typelayout_member_t members[MAX_FIELDS];
    for (size_t i = 0; i <= last; i++)
        members[i] = old->fields[order[i]].member;
    const typelayout_type_t *new =
        typelayout_struct(version->layout, members, last + 1, &old->attributes);
    for (size_t i = 0; i <= last; i++)
        if (!members[i].is_bit_field &&
            misaligns(version, members[i].type, old->fields[order[i]].offset,
                      new->fields[i].offset))
            return UINT64_MAX;
    /* Moving the whole struct by 4 shows whether it has an aligned atomic. */
    const struct version atomics_only = {.is_go = version->is_go};
    if (old->size % 8 == 0 && new->size % 8 != 0 && misaligns(&atomics_only, old, 0, 4))
        return UINT64_MAX;
    return version->is_guard || new->size <= old->size ? new->size : UINT64_MAX;
}

struct score {
    uint64_t size;
    size_t moves;
};

static struct score score_of(const struct version versions[2], const size_t *order)
{
    const size_t count = versions->type->field_count;
    size_t rising[MAX_FIELDS], longest = 0; /* the longest rising run that ends at each place */
    for (size_t i = 0; i < count; i++) {
        rising[i] = 1;
        for (size_t j = 0; j < i; j++)
            if (order[j] < order[i] && rising[j] >= rising[i])
                rising[i] = rising[j] + 1;
        longest = rising[i] > longest ? rising[i] : longest;
    }
    const uint64_t size = size_in(&versions[0], order);
    const bool allowed = size != UINT64_MAX && size_in(&versions[1], order) != UINT64_MAX;
    return (struct score){allowed ? size : UINT64_MAX, count - longest};
}

static struct score try_all(const struct version versions[2], size_t *order, size_t placed,
                            unsigned used)
{
    const size_t count = versions->type->field_count;
    if (placed == count)
        return score_of(versions, order);
    struct score best = {UINT64_MAX, 0};
    for (size_t field = 0; field < count; field++) {
        if (used >> field & 1)
            continue;
        order[placed] = field;
        const struct score score = try_all(versions, order, placed + 1, used | 1U << field);
        if (score.size < best.size || (score.size == best.size && score.moves < best.moves))
            best = score;
    }
    return best;
}

static void assert_marks_the_moves(const size_t *order, const bool *moved, size_t count,
                                   size_t moves)
{
    for (size_t i = 0, least = 0; i < count; i++) {
        moves -= moved[order[i]];
        if (!moved[order[i]]) {
            assert_true(order[i] >= least);
            least = order[i];
        }
    }
    assert_int_equal(moves, 0);
}

static void the_best_order_is_the_best_of_all_permutations(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"amd64", "386"}, {"386", "amd64"}, {"arm64", "arm"}, {"arm", "386"}};
    const char *given = getenv("ORDER_ROUNDS");
    const uint64_t rounds = given ? strtoull(given, NULL, 10) : 1200;
    uint64_t shrunk = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        const typelayout_rules_t rules = (typelayout_rules_t)(round % 3);
        const char *const *pair = pairs[round % COUNT(pairs)];
        struct version versions[] = {random_version(pair[0], rules, round),
                                     random_version(pair[1], rules, round)};
        const bool guarded = versions[1].is_guard = round % 5 == 0;
        const typelayout_type_t *types[] = {versions[0].type, versions[1].type};

        size_t order[MAX_FIELDS], scratch[MAX_FIELDS] = {0};
        bool moved[MAX_FIELDS];
        typelayout_order_t best;
        const typelayout_versions_t request = {types, guarded ? 1 : 2, guarded ? types[1] : NULL};
        assert_int_equal(typelayout_best_order(&request, order, moved, &best), TYPELAYOUT_OK);
        const struct score actual = score_of(versions, order);
        const struct score expected = try_all(versions, scratch, 0, 0);
        assert_true(best.smallest && best.fewest_moves);
        assert_int_equal(best.size, expected.size);
        assert_int_equal(best.moves, expected.moves);
        assert_int_equal(actual.size, expected.size);
        assert_int_equal(actual.moves, expected.moves);

        assert_marks_the_moves(order, moved, types[0]->field_count, best.moves);

        shrunk += best.moves > 0;
        typelayout_free(versions[0].layout);
        typelayout_free(versions[1].layout);
    }
    assert_true(shrunk > rounds / 5);
}

static void an_order_misaligns_nothing_in_a_protected_holder(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("386", TYPELAYOUT_GO);
    enum { PLACES = 4 };
    const typelayout_type_t *loose[PLACES];
    for (size_t i = 0; i < PLACES; i++)
        loose[i] = STRUCT(FIELD("a", OF(BOOL)), FIELD("b", OF(INT32)), FIELD("c", OF(BOOL)));
    const typelayout_type_t *aligner = EMPTY_WITH(.align64 = true);
    const typelayout_type_t *holder =
        STRUCT(FIELD("before", loose[0]), FIELD("deep", STRUCT(FIELD("x", ARRAY(loose[1], 1)))),
               FIELD("n", OF(INT64)), FIELD("fenced", loose[2]), FIELD("_", aligner),
               FIELD("m", OF(INT64)), FIELD("after", loose[3]));
    size_t order[3];
    assert_int_equal(best_of(loose[0], order).size, 8);
    assert_int_equal(typelayout_protect(layout, holder), TYPELAYOUT_OK);
    static const uint64_t sizes[] = {12, 12, 8, 8};
    for (size_t i = 0; i < PLACES; i++)
        assert_int_equal(best_of(loose[i], order).size, sizes[i]);
    assert_int_equal(typelayout_protect(layout, OF(BOOL)), TYPELAYOUT_MISMATCH);
    typelayout_free(layout);
}

static void a_field_that_only_its_holder_aligns_keeps_its_residue(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("386", TYPELAYOUT_GO);
    const typelayout_type_t *inner =
        STRUCT(FIELD("a", OF(BOOL)), FIELD("n", ARRAY(OF(INT32), 2)), FIELD("b", OF(BOOL)));
    const typelayout_type_t *holder = STRUCT(FIELD("x", OF(INT32)), FIELD("inner", inner));
    assert_int_equal(typelayout_protect(layout, holder), TYPELAYOUT_OK);
    assert_int_equal(typelayout_mark_atomic(layout, holder, "inner.n"), TYPELAYOUT_OK);
    assert_int_equal(typelayout_protect(layout, holder), TYPELAYOUT_OK);
    size_t order[3];
    assert_int_equal(best_of(inner, order).size, 12);
    assert_int_equal(order[2], 1);
    typelayout_free(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_move_is_preferred_to_a_sort),
        cmocka_unit_test(small_fields_fill_the_room_behind_over_aligned_ones),
        cmocka_unit_test(a_struct_with_an_atomic_stays_fit_for_an_array),
        cmocka_unit_test(host_layouts_and_unions_are_left_alone),
        cmocka_unit_test(a_very_large_struct_is_sorted_and_says_if_that_is_not_proven),
        cmocka_unit_test(versions_must_have_the_same_members),
        cmocka_unit_test(the_best_order_is_the_best_of_all_permutations),
        cmocka_unit_test(an_order_misaligns_nothing_in_a_protected_holder),
        cmocka_unit_test(a_field_that_only_its_holder_aligns_keeps_its_residue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
