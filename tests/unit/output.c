/* Units, safe text, prose, tables and JSON. */
#include "output/json.h"
#include "output/safe.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"
#include "support/harness.h"

#define assert_unit(value, expected) ck_assert_str_eq(test_format("%s", (value).text), expected)

TEST(units_round_into_the_next_one)
{
    assert_unit(units_time(999), "999 ns");
    assert_unit(units_time(4100), "4.10 us");
    assert_unit(units_time(9996), "10.0 us");
    assert_unit(units_time(999600), "1.00 ms");
    assert_unit(units_time(UINT64_MAX), "18446744074 s");
    assert_unit(units_bytes(262144), "256 KiB");
    assert_unit(units_bandwidth(11200, 1000), "11.2 GB/s");
    assert_unit(units_count(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_unit(units_share(31, 1000), "3.1%");
    assert_unit(units_share(1, 10000), "<0.1%");
    assert_unit(units_share(1, 0), "-");
}

TEST(nothing_that_steers_a_terminal_gets_through)
{
    const char *text = "a\33[2J\x7f\xc2\x9b\xe2\x80\xae\xff\xc3\xa9\t\r\nb\r\xc3";
    ck_assert_str_eq(test_keep(safe_copy(text, SAFE_LINE)),
                     "a\\x1b[2J\\x7f\\u009b\\u202e\\xff\xc3\xa9\\t\\r\\nb\\r\\xc3");
    ck_assert_str_eq(test_keep(safe_copy("a\r\n\tb\rc", SAFE_LINES)), "a\n\tb\\rc");
    ck_assert_str_eq(test_keep(safe_copy("\33\xff", SAFE_DATA)), "\33\\xff");
}

TEST(prose_wraps_between_words)
{
    const char *word = test_keep(g_strnfill(48, 'w')), *path = test_keep(g_strnfill(120, 'p'));
    FILE *out = fopen("out", "w");
    text_item(out, TEXT_BAD, 1, "- ", "%s %s %s %s", word, word, word, path);
    fclose(out);
    ck_assert_str_eq(scratch_read("out", NULL),
                     test_format(" - %s %s\n   %s\n   %s\n", word, word, word, path));
}

TEST(a_table_fits_and_loses_only_what_it_may_clip)
{
    const char *name = test_keep(g_strnfill(150, 'z')), *options = test_keep(g_strnfill(150, 'o'));
    g_autoptr(table) rows = TABLE("Name", ">Count", "Unused", "~Options");
    TABLE_ROW(rows, name, "1", "", options);
    TABLE_ROW(rows, "\xc3\xa9\n", "1,234,567", "", "-w");
    FILE *out = fopen("out", "w");
    table_print(rows, out, TEXT_INDENT);
    fclose(out);
    const char *text = scratch_read("out", NULL);
    assert_match_count(text, "^.{101}| $|Unused", 0);
    assert_match_count(text, "z", 150);
    assert_matches(text, "^  z+ {10}1  o+\\.\\.\\.$");
    assert_matches(text, "\\\\n +1,234,567  -w$");
}

TEST(wide_and_combining_characters_line_up)
{
    g_autoptr(table) rows = TABLE("Name", ">Count");
    TABLE_ROW(rows, "\xe6\x97\xa5\xe6\x9c\xac x e\xcc\x81", "12");
    FILE *out = fopen("out", "w");
    table_print(rows, out, 0);
    fclose(out);
    ck_assert_str_eq(scratch_read("out", NULL),
                     "Name      Count\n\xe6\x97\xa5\xe6\x9c\xac x e\xcc\x81     12\n");
}

TEST(json_is_printed_as_jansson_prints_it)
{
    json_t *report = json_loads("{\"a\\\"\": [[], {}, [1, -2, 0.123456789, 3.0], {\"b\": null}], "
                                "\"text\": [\"\", \"plain\", \"\\u00e9\\n\\\\\"], \"yes\": true, "
                                "\"no\": false}",
                                0, NULL);
    const char *expected =
        test_keep(json_dumps(report, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6)));
    FILE *out = fopen("out", "w");
    output_json_print(out, report);
    fclose(out);
    ck_assert_str_eq(scratch_read("out", NULL), test_format("%s\n", expected));
}
