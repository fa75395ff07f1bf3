/* Cells of the tables, with the marks that tell an estimate from a measurement. */
#include "cmd/summary/summary.h"
#include "output/words.h"

enum { MOST_PROBLEMS = 3 };

struct unit_text summary_total(const struct tally *tally)
{
    return tally_accounted(tally)
               ? units_about(units_time(tally_estimate_ns(tally)), tally_is_estimate(tally))
               : UNITS_BLANK;
}

static bool has_star(const struct tally *tally)
{
    return tally_is_doubtful(tally) || tally->is_rough;
}

struct unit_text summary_error(const struct tally *tally)
{
    if (!tally->estimated_count && !has_star(tally))
        return UNITS_BLANK;
    struct unit_text cell = units_share(tally_error_ns(tally), tally_estimate_ns(tally));
    g_strlcat(cell.text, has_star(tally) ? "*" : "", sizeof cell.text);
    return cell;
}

static struct unit_text percentile(const struct histogram *histogram, double percent, bool is_rough)
{
    return histogram->weight
               ? units_about(units_time(histogram_percentile(histogram, percent)), is_rough)
               : UNITS_BLANK;
}

struct unit_text summary_instant(const struct profile *profile,
                                 const struct ocltrace_process *process, int64_t ns)
{
    int64_t zero_ns = profile->zero_realtime_ns
                          ? (int64_t)(profile->zero_realtime_ns - process->origin_realtime_ns)
                          : process->start_ns;
    return units_time(span_length((struct span){zero_ns, ns}));
}

struct unit_text summary_duration(const struct tally *tally, double percent)
{
    return percentile(&tally->durations, percent, tally->is_rough);
}

struct unit_text summary_queued(const struct tally *tally)
{
    return percentile(&tally->queued, 50, false);
}

struct unit_text summary_bandwidth(const struct transfer_row *row)
{
    struct unit_text cell = units_bandwidth(row->accounted_bytes, tally_estimate_ns(&row->tally));
    if (!row->accounted_bytes || !tally_accounted(&row->tally))
        return UNITS_BLANK;
    return profile_copied_nothing(row) ? (struct unit_text){"no copy", cell.number}
                                       : units_about(cell, tally_is_doubtful(&row->tally));
}

struct unit_text summary_call_time(const struct call_row *row, uint64_t ns)
{
    return row->unmeasured < row->count ? units_about(units_time(ns), row->unmeasured)
                                        : UNITS_BLANK;
}

const char *summary_kernel_label(const struct command_row *row)
{
    if (row->code)
        return words_intern("  @%s", row->code);
    return profile_has_variants(row)
               ? words_intern("%s (%s)", row->name, words_count(row->variants->len, "program"))
               : row->name;
}

static bool kernel_has_star(const struct command_row *kernel)
{
    EACH_PTR(const struct command_row, variant, kernel->variants)
        if (has_star(&variant->tally))
            return true;
    return has_star(&kernel->tally);
}

static const char *problem_sentences(const GPtrArray *kernels, size_t most_rows,
                                     const struct command_row *first)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    EACH_FIRST(const struct command_row, kernel, kernels, most_rows)
        if (kernel != first && kernel_has_star(kernel) &&
            g_strcmp0(kernel->copy_problem, first->copy_problem) == 0)
            words_addf(others, "%s", kernel->name);
    return words_intern("%s was not timed from inside: %s.%s", first->name, first->copy_problem,
                        others->len ? words_intern(" The same holds for %s.", words_join(others))
                                    : "");
}

const char *summary_kernels_footnote(const GPtrArray *kernels, size_t most_rows)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_FIRST(const struct command_row, kernel, kernels, most_rows) {
        if (!kernel_has_star(kernel))
            continue;
        words_add(sentences, "* Timed by driver events, which add microseconds. The usual excess "
                             "is taken off, and the error covers the rest.");
        if (kernel->copy_problem && sentences->len <= MOST_PROBLEMS &&
            g_hash_table_add(told, (char *)kernel->copy_problem))
            words_add(sentences, problem_sentences(kernels, most_rows, kernel));
    }
    return words_paragraph(sentences);
}

const char *summary_transfers_footnote(const GPtrArray *transfers, size_t most_rows)
{
    EACH_FIRST(const struct transfer_row, row, transfers, most_rows)
        if (has_star(&row->tally))
            return "* Timed by driver events, which may add microseconds. The error covers that.";
    return "";
}
