#include "tests/layout/build.h"

static size_t count_hazards(typelayout_t *layout, const typelayout_type_t *type)
{
    typelayout_hazard_t hazards[64];
    size_t count;
    assert_int_equal(typelayout_audit(layout, type, hazards, COUNT(hazards), &count),
                     TYPELAYOUT_OK);
    return count;
}

static void assert_hazard(typelayout_t *layout, const typelayout_type_t *type, const char *path,
                          uint64_t offset, typelayout_cause_t cause)
{
    typelayout_hazard_t hazards[2];
    size_t count;
    assert_int_equal(typelayout_audit(layout, type, hazards, 2, &count), TYPELAYOUT_OK);
    assert_int_equal(count, 1);
    assert_string_equal(hazards->path, path);
    assert_int_equal(hazards->offset, offset);
    assert_int_equal(hazards->cause, cause);
    assert_non_null(hazards->cure);
}

static const typelayout_type_t *marked(typelayout_t *layout, const typelayout_type_t *type,
                                       const char *path)
{
    assert_int_equal(typelayout_mark_atomic(layout, type, path), TYPELAYOUT_OK);
    return type;
}

static void go_trusts_the_first_word_but_not_nesting_or_stride(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("386", TYPELAYOUT_GO);
    const typelayout_member_t id = FIELD("id", OF(INT32)), hits = FIELD("hits", OF(INT64));
    const typelayout_type_t *first = marked(layout, STRUCT(hits, id), "hits");
    assert_int_equal(count_hazards(layout, first), 0);
    assert_int_equal(count_hazards(layout, STRUCT(id, hits)), 0);
    assert_int_equal(count_hazards(layout, STRUCT(FIELD("one", ARRAY(first, 1)))), 0);
    assert_int_equal(count_hazards(layout, STRUCT(id, FIELD("none", ARRAY(first, 0)))), 0);
    assert_hazard(layout, marked(layout, STRUCT(id, hits), "hits"), "hits", 4,
                  TYPELAYOUT_CAUSE_OFFSET);
    assert_hazard(layout, STRUCT(id, FIELD("in", first)), "in.hits", 4, TYPELAYOUT_CAUSE_NESTING);
    assert_hazard(layout, STRUCT(FIELD("all", ARRAY(ARRAY(first, 1), 9))), "all[1][0].hits", 12,
                  TYPELAYOUT_CAUSE_STRIDE);
    typelayout_free(layout);
}

static void c_trusts_only_the_types_alignment(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("i686", TYPELAYOUT_GCC);
    const typelayout_member_t id = FIELD("id", OF(INT32)), hits = FIELD("hits", OF(INT64));
    const typelayout_member_t atomic = FIELD("hits", ATOMIC(OF(INT64)));
    const typelayout_type_t *first = marked(layout, STRUCT(hits, id), "hits");
    assert_hazard(layout, first, "hits", 0, TYPELAYOUT_CAUSE_ALIGNMENT);
    assert_int_equal(count_hazards(layout, typelayout_aligned(layout, first, 8)), 0);
    assert_int_equal(count_hazards(layout, STRUCT(id, atomic)), 0);
    assert_hazard(layout, STRUCT_WITH(.pack = 4, id, atomic), "hits", 4, TYPELAYOUT_CAUSE_PACKING);
    assert_hazard(
        layout,
        STRUCT_WITH(.align = 8, id, id, FIELD("rest", typelayout_flexible_array(layout, first))),
        "rest[1].hits", 20, TYPELAYOUT_CAUSE_STRIDE);
    typelayout_free(layout);
}

static void a_mark_covers_its_own_path_and_reaches_earlier_types(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("arm", TYPELAYOUT_GO);
    const typelayout_type_t *inner =
        STRUCT(FIELD("id", OF(INT32)), FIELD("n", OF(INT64)), FIELD("flag", OF(BOOL)));
    const typelayout_type_t *outer = STRUCT(FIELD("a", inner), FIELD("b", inner));
    assert_int_equal(count_hazards(layout, outer), 0);
    assert_hazard(layout, marked(layout, outer, "b.n"), "b.n", 20, TYPELAYOUT_CAUSE_OFFSET);
    assert_int_equal(count_hazards(layout, inner), 0);
    marked(layout, marked(layout, inner, "n"), "n");
    assert_int_equal(count_hazards(layout, outer), 2);
    assert_int_equal(typelayout_mark_atomic(layout, outer, "c"), TYPELAYOUT_NO_SUCH_FIELD);
    assert_int_equal(typelayout_mark_atomic(layout, OF(INT8), "c"), TYPELAYOUT_MISMATCH);
    typelayout_free(layout);
}

static void two_words_of_an_array_can_be_one_atomic(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_type_t *type = STRUCT_WITH(.align = 8, FIELD("words", ARRAY(OF(INT32), 3)));
    assert_int_equal(count_hazards(layout, marked(layout, type, "words")), 0);
    assert_hazard(layout, marked(layout, type, "words[1]"), "words[1]", 4, TYPELAYOUT_CAUSE_OFFSET);
    typelayout_free(layout);
}

static void a_type_with_2_to_the_50_atomics_is_audited(void **state)
{
    (void)state;
    typelayout_t *layout = layout_for("amd64", TYPELAYOUT_GCC);
    const typelayout_type_t *type = ATOMIC(OF(INT64));
    for (int i = 0; i < 50; i++)
        type = STRUCT(FIELD("a", type), FIELD("b", type));
    assert_int_equal(count_hazards(layout, type), 0);
    assert_int_equal(count_hazards(layout, STRUCT_WITH(.packed = true, FIELD("all", type))), 64);
    typelayout_free(layout);
}

/* Whether any field named "n" in an object at `address` is misaligned, by visiting every one. */
static bool any_misaligned(const typelayout_type_t *type, uint64_t address)
{
    bool found = false;
    for (uint64_t i = 0; i < type->length; i++)
        found |= any_misaligned(type->element, address + i * type->element->size);
    for (size_t i = 0; i < type->field_count; i++) {
        const typelayout_field_t *field = &type->fields[i];
        found |= *field->member.name == 'n' && (address + field->offset) % 8 != 0;
        found |= any_misaligned(field->member.type, address + field->offset);
    }
    return found;
}

static void the_audit_agrees_with_visiting_every_address(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned unsafe = 0;
    for (int round = 0; round < 2000; round++) {
        const bool go = one_in(&seed, 2);
        typelayout_t *layout = layout_for("386", go ? TYPELAYOUT_GO : TYPELAYOUT_GCC);
        const typelayout_type_t *type = marked(layout, STRUCT(FIELD("n", OF(INT64))), "n");
        for (unsigned depth = 1 + below(&seed, 3); depth > 0; depth--) {
            const typelayout_member_t before = FIELD("a", ARRAY(OF(INT32), below(&seed, 3)));
            const typelayout_member_t inner = FIELD("b", ARRAY(type, 1 + below(&seed, 3)));
            const typelayout_member_t after = FIELD("c", ARRAY(OF(INT16), 1 + below(&seed, 4)));
            type = STRUCT_WITH(.align = !go && one_in(&seed, 2) ? 8 : 0, before, inner, after);
        }
        const bool expected = any_misaligned(type, 0) || (!go && any_misaligned(type, type->align));
        assert_int_equal(count_hazards(layout, type), expected);
        unsafe += expected;
        typelayout_free(layout);
    }
    assert_in_range(unsafe, 200, 1800);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(go_trusts_the_first_word_but_not_nesting_or_stride),
        cmocka_unit_test(c_trusts_only_the_types_alignment),
        cmocka_unit_test(a_mark_covers_its_own_path_and_reaches_earlier_types),
        cmocka_unit_test(two_words_of_an_array_can_be_one_atomic),
        cmocka_unit_test(a_type_with_2_to_the_50_atomics_is_audited),
        cmocka_unit_test(the_audit_agrees_with_visiting_every_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
