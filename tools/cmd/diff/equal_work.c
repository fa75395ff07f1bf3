#include "cmd/diff/equal_work.h"

#include "trace/string_hash.h"

#include <math.h>

static const double ALIKE = 0.02;   /* for amounts that set-up adds a little to */
static const double SIMILAR = 0.25; /* for the length of an inner loop */

static bool is_within(double a, double b, double share)
{
    return fabs(a - b) <= share * MAX(a, b);
}

double equal_work_items(const struct command_row *kernel)
{
    const struct size_row *usual = NULL;
    for (guint i = 0; kernel->sizes && i < kernel->sizes->len; i++) {
        const struct size_row *row = kernel->sizes->pdata[i];
        usual = !usual || row->tally.count > usual->tally.count ? row : usual;
    }
    double items = 1;
    for (unsigned i = 0; usual && i < usual->size.dimensions; i++)
        items *= (double)usual->size.global[i];
    return items;
}

/* One kernel's launches on all devices. */
struct load {
    double launches, items;
};

static struct load load_of(const struct profile *profile, const char *name)
{
    struct load load = {0};
    EACH_PTR(const struct command_row, row, profile->kernels) {
        if (row->name == name) {
            load.launches += (double)profile_launches(row);
            load.items = load.items > 0 ? load.items : equal_work_items(row);
        }
    }
    return load;
}

static double size_of(struct load load)
{
    return load.launches * load.items;
}

/* The part of A's loop that measures the work: the most expensive that B's has too, and a kernel if
 * it has any. */
static bool find_unit(const struct loop *a, const struct loop *b, const struct loop_part *unit[2])
{
    g_autoptr(GHashTable) in_b = g_hash_table_new(NULL, NULL);
    EACH_PTR(const struct loop_part, part, b->parts)
        g_hash_table_insert(in_b, (void *)part->name, (void *)part);
    EACH_PTR(const struct loop_part, part, a->parts) {
        const struct loop_part *other = g_hash_table_lookup(in_b, part->name);
        if (other && part->kind != WORK_OTHER &&
            (!unit[0] || (part->kind == WORK_KERNEL && unit[0]->kind != WORK_KERNEL))) {
            unit[0] = part;
            unit[1] = other;
        }
    }
    return unit[0] && (unit[0]->kind != WORK_TRANSFER || !a->commands.launches);
}

static void add_surplus(struct equal_work *work, const struct loop *loop)
{
    double iterations = (double)loop->iterations * (1 - 1 / work->ratio);
    work->wall_ns += iterations * (double)loop->iteration_ns;
    EACH_PTR(const struct loop_part, part, loop->parts) {
        const char *name =
            part->kind == WORK_REPLAY ? string_intern(PROFILE_COMMAND_BUFFERS) : part->name;
        struct surplus *surplus = part->kind == WORK_TRANSFER
                                      ? &work->transfers[part->direction]
                                      : g_hash_table_lookup(work->kernels, name);
        if (!surplus)
            g_hash_table_insert(work->kernels, (void *)name, surplus = g_new0(struct surplus, 1));
        surplus->count += iterations * part->count;
        surplus->bytes += iterations * (double)part->bytes;
        surplus->ns += iterations * (double)part->ns;
    }
}

static enum work_basis basis_of(const struct profile *a, const struct profile *b,
                                const struct loop_part *unit[2], struct amount_change amount)
{
    struct load was = load_of(a, unit[0]->name), is = load_of(b, unit[0]->name);
    /* An argument may only repeat the number of work-items. */
    if (amount.kernel && is_within(was.items, is.items, ALIKE)) {
        was.items *= (double)amount.a;
        is.items *= (double)amount.b;
    }
    bool is_alike = is_within(unit[0]->count, unit[1]->count, SIMILAR) &&
                    is_within(was.items, is.items, ALIKE) &&
                    is_within((double)unit[0]->bytes, (double)unit[1]->bytes, SIMILAR);
    if (is_alike)
        return BASIS_ITERATION;
    /* The same work may be cut into other pieces. */
    bool is_same_total =
        unit[0]->kind == WORK_KERNEL
            ? is_within(size_of(was), size_of(is), ALIKE)
            : is_within((double)unit[0]->bytes * (double)a->loop->iterations,
                        (double)unit[1]->bytes * (double)b->loop->iterations, ALIKE);
    return is_same_total ? BASIS_RUN : BASIS_UNEQUAL;
}

struct equal_work equal_work_of(const struct profile *a, const struct profile *b,
                                struct amount_change amount, bool whole_runs)
{
    struct equal_work work = {BASIS_RUN, .ratio = 1,
                              .kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    const char *top = a->kernels->len ? ((struct command_row *)a->kernels->pdata[0])->name : NULL;
    double b_size = size_of(load_of(b, top));
    work.b_did_less =
        b_size > 0 ? b_size < (1 - ALIKE) * size_of(load_of(a, top)) : b->launches < a->launches;
    if (!a->loop || !b->loop)
        return work;

    const struct loop_part *unit[2] = {0};
    double ratio = (double)b->loop->iterations / (double)a->loop->iterations;
    bool has_unit = find_unit(a->loop, b->loop, unit), ran_as_often = is_within(ratio, 1, ALIKE);
    work.has_loops = has_unit || ran_as_often;
    if (whole_runs || !work.has_loops)
        return work;
    if (has_unit && unit[0]->kind == WORK_KERNEL) {
        work.unit = unit[0]->name;
        work.amount = amount;
    }
    work.basis = ran_as_often ? BASIS_ITERATION : basis_of(a, b, unit, work.amount);
    work.has_less_amount = work.basis != BASIS_RUN && work.amount.b < work.amount.a;
    work.b_did_less |= work.has_less_amount;
    if (work.basis != BASIS_ITERATION)
        return work;
    work.has_lighter_iterations =
        work.has_less_amount ||
        (work.unit && load_of(b, work.unit).items < (1 - ALIKE) * load_of(a, work.unit).items);
    work.ratio = ratio;
    work.b_did_less |= ratio < 1 - ALIKE;
    EACH_PTR(const struct process_row, row, b->processes)
        if (row->loop)
            add_surplus(&work, row->loop);
    return work;
}

void equal_work_clear(struct equal_work *work)
{
    g_hash_table_unref(work->kernels);
}

/* A rare command may or may not fall into the shorter run, and inner loops vary. */
double equal_work_ratio(const struct equal_work *work, double a, double b, double surplus)
{
    double slack = surplus != 0 ? MAX(1, 1 / work->ratio) + ALIKE * a : 0;
    return fabs(b - surplus - a) <= slack ? 1 : MAX(b - surplus, 1) / a;
}

const char *equal_work_word(enum work_basis basis)
{
    static const char *const words[] = {"run", "iteration", "unequal"};
    return words[basis];
}
