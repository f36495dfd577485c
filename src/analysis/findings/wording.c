#include "analysis/findings/wording.h"

#include "analysis/findings/sentence.h"
#include "prentice/rank_set.h"

#include <stdlib.h>
#include <string.h>

enum { RANGES_IN_TEXT = 4, LONGEST_IN_HEADLINE = 20, NAMES_IN_TEXT = 3 };
/* The others take no part in work of which they have this many times less. */
static const double ONLY_RATIO = 100;
/* Of the run: uneven I/O that takes this much on its slowest rank is told as I/O. */
static const double LEAST_IO_ON_A_RANK = 0.05;

/* What is said of a cause. */
struct account {
    struct imbalance_search *search;
    struct rule_context *context;
    const struct cause *cause;
    struct finding *finding;
    const char *participant; /* "rank" or "thread" */
    bool is_plural;          /* several functions are named */
};

bool is_io_cause(const struct cause *cause)
{
    return cause->parts.count && cause->parts.items[0]->charge.activity == ACTIVITY_IO;
}

static void describe_hosts(struct imbalance_search *search, const struct cause *cause,
                           struct finding *finding)
{
    struct map seen = {0};
    struct buffer hosts = {0};
    for (size_t i = 0; i < search->count; i++) {
        const char *host = search->participants[i].host;
        if (!cause->outliers.slow[i] || !host || map_get(&seen, (uintptr_t)host) != NO_ID)
            continue;
        map_put(&seen, (uintptr_t)host, 0);
        buffer_format(&hosts, "%s%s", hosts.length ? "," : "", host);
    }
    finding->host = hosts.length ? keep_text(search->context, &hosts) : NULL;
    map_free(&seen);
}

/* Of the slow participants or the others; `most` ranges of it, or all for 0. */
static const char *list_of(const struct account *account, bool slow, size_t most)
{
    const struct imbalance_search *search = account->search;
    struct rank_set set = {0};
    for (size_t i = 0; i < search->count; i++)
        if (account->cause->outliers.slow[i] == slow)
            rank_set_add(&set, search->numbers[i], search->numbers[i]);
    struct buffer list = {0};
    rank_set_format(&set, most, &list);
    rank_set_free(&set);
    return keep_text(account->context, &list);
}

/* "ranks 3-5", "host nid7" or "9 of 27 ranks". In full, a list follows where there is none yet. */
static const char *who(const struct account *account, bool slow, bool in_full)
{
    struct rule_context *context = account->context;
    const struct outliers *outliers = &account->cause->outliers;
    size_t all = account->search->count;
    size_t count = slow ? outliers->contrast.count : all - outliers->contrast.count;
    const char *list = list_of(account, slow, RANGES_IN_TEXT), *host = account->finding->host;
    const char *listed =
        phrase(context, "%s%s %s", account->participant, count > 1 ? "s" : "", list);
    const char *brief = phrase(context, "%zu of %zu %ss", count, all, account->participant);
    if (slow && outliers->pattern == PATTERN_HOST && host)
        brief = phrase(context, "host%s %.60s", strchr(host, ',') ? "s" : "", host);
    else if (slow && outliers->pattern == PATTERN_STRIDE)
        brief = phrase(context, "one %s in every %d", account->participant, outliers->stride);
    else if (strlen(listed) <= LONGEST_IN_HEADLINE && !strstr(list, "..."))
        return listed;
    return in_full ? phrase(context, "%s (%s)", brief,
                            outliers->pattern == PATTERN_HOST ? listed : list)
                   : brief;
}

static const char *verb(const struct account *account, const char *singular, const char *plural)
{
    return account->is_plural ? plural : singular;
}

static bool runs_only_on_slow(const struct cause *cause)
{
    return cause->outliers.contrast.out <= cause->outliers.contrast.in / ONLY_RATIO;
}

/* The saving comes from the slowest, which the slow ones' mean may understate. */
static bool peak_stands_out(const struct cause *cause)
{
    const struct contrast *contrast = &cause->outliers.contrast;
    return cause->values[cause->highest] - contrast->out > 1.4 * (contrast->in - contrast->out);
}

/* Where nearly all are slow, it is the others that stand out. */
static bool few_are_fast(const struct account *account)
{
    return 5 * account->cause->outliers.contrast.count > 4 * account->search->count;
}

static const char *in_a_few_words(const struct account *account)
{
    struct rule_context *context = account->context;
    const struct cause *cause = account->cause;
    const struct contrast *contrast = &cause->outliers.contrast;
    double range = cause->values[cause->highest] / cause->values[cause->lowest];
    if (cause->outliers.pattern == PATTERN_RAMP)
        return phrase(context, " %s%s%s with the %s",
                      cause->outliers.slow[0] ? verb(account, "falls", "fall")
                                              : verb(account, "grows", "grow"),
                      isfinite(range) ? " " : "", isfinite(range) ? times_of(context, range) : "",
                      account->participant);
    if (few_are_fast(account))
        return phrase(context, " %s %s with too little to do", verb(account, "leaves", "leave"),
                      who(account, false, false));
    if (runs_only_on_slow(cause))
        return phrase(context, " %s only on %s", verb(account, "runs", "run"),
                      who(account, true, false));
    bool has_peak = peak_stands_out(cause);
    double slow = has_peak ? cause->values[cause->highest] : contrast->in;
    return phrase(context, " %s %s%s %s on %s", verb(account, "is", "are"),
                  has_peak ? "up to " : "", times_of(context, slow / contrast->out),
                  context->is_time ? "slower" : "higher", who(account, true, false));
}

static const char *in_figures(const struct account *account)
{
    struct rule_context *context = account->context;
    const struct cause *cause = account->cause;
    const struct contrast *contrast = &cause->outliers.contrast;
    const int32_t *numbers = account->search->numbers;
    const char *participant = account->participant, *takes = verb(account, "takes", "take");
    const char *highest =
        phrase(context, "%s on %s %d", amount_of(context, cause->values[cause->highest]),
               participant, numbers[cause->highest]);
    if (cause->outliers.pattern == PATTERN_RAMP)
        return phrase(context, "%s from %s on %s %d to %s", takes,
                      amount_of(context, cause->values[cause->lowest]), participant,
                      numbers[cause->lowest], highest);
    const char *in = amount_of(context, contrast->in), *out = amount_of(context, contrast->out);
    const char *text =
        few_are_fast(account)
            ? phrase(context, "%s only %s on %s, against %s on the others", takes, out,
                     who(account, false, true), in)
            : phrase(context, "%s %s on %s, against %s on %s", takes, in, who(account, true, true),
                     out, account->search->count == 2 ? "the other" : "the others");
    if (peak_stands_out(cause))
        return phrase(context, "%s; the most is %s", text, highest);
    return text;
}

/* Where the saving is clearly less than the table's imbalance, max - mean. */
static const char *why_less(const struct account *account)
{
    const struct cause *cause = account->cause;
    double mean = 0;
    for (size_t i = 0; i < account->search->count; i++)
        mean += cause->values[i] / (double)account->search->count;
    if (cause->cost > 0.9 * (cause->values[cause->highest] - mean))
        return "";
    return phrase(account->context, ", since the slow %ss have less of other work",
                  account->participant);
}

/* A function may have several parts, such as its work and its allocations. */
static size_t distinct_functions(const struct cause *cause, uint32_t first[NAMES_IN_TEXT])
{
    size_t count = 0;
    for (size_t i = 0; i < cause->parts.count; i++) {
        uint32_t function = cause->parts.items[i]->charge.function;
        bool is_new = true;
        for (size_t before = 0; before < i; before++)
            is_new = is_new && cause->parts.items[before]->charge.function != function;
        if (is_new && count < NAMES_IN_TEXT)
            first[count] = function;
        count += is_new;
    }
    return count;
}

/* "solve (a.c:9), pack and 2 more functions" */
static const char *subject_in_full(const struct account *account)
{
    struct rule_context *context = account->context;
    struct finding *finding = account->finding;
    const struct cause *cause = account->cause;
    if (!cause->parts.count && finding->function != NO_ID)
        return phrase(context, "Computation, uneven mostly beneath %s,",
                      name_of(context, finding->function));
    if (!cause->parts.count)
        return context->breakdown.is_cpu_time ? "Work on the CPU" : "Computation as a whole";
    const char *place = place_of(
        context, finding, cause->parts.items[0]->callee != NO_ID ? LINE_TOTAL : LINE_IMBALANCE);
    const char *text = phrase(context, "%s%s", name_of(context, finding->function), place);
    if (cause->parts.items[0]->callee != NO_ID)
        text = phrase(context, "%s with its calls of %s", text,
                      name_of(context, cause->parts.items[0]->callee));
    uint32_t functions[NAMES_IN_TEXT];
    size_t count = distinct_functions(cause, functions);
    for (size_t i = 1; i < count && i < NAMES_IN_TEXT; i++)
        text = phrase(context, "%s%s%s", text, i + 1 == count ? " and " : ", ",
                      name_of(context, functions[i]));
    if (count > NAMES_IN_TEXT)
        text = phrase(context, "%s and %zu more", text, count - NAMES_IN_TEXT);
    return count > 1 ? phrase(context, "%s together", text) : text;
}

static enum finding_kind kind_of_cause(const struct imbalance_search *search,
                                       const struct cause *cause)
{
    if (search->by_thread || !search->context->is_time)
        return FINDING_IMBALANCE;
    if (is_io_cause(cause) &&
        cause->values[cause->highest] >= LEAST_IO_ON_A_RANK * search->context->run)
        return FINDING_IO;
    if (cause->outliers.contrast.count == 1 && runs_only_on_slow(cause))
        return FINDING_SERIAL;
    return FINDING_IMBALANCE;
}

static const char *next_step(const struct account *account)
{
    const struct finding *finding = account->finding;
    if (finding->kind == FINDING_IO)
        return "Write less often, or let all ranks share the I/O with MPI-IO or parallel HDF5.";
    if (finding->kind == FINDING_SERIAL)
        return "Share this work among the ranks, or do it while the others compute.";
    if (account->search->by_thread)
        return "Divide the loop more evenly among the threads: try schedule(dynamic) or (guided).";
    if (finding->pattern == PATTERN_HOST)
        return "A whole host points at the machine rather than the code. Run again without it "
               "(srun --exclude), and tell the centre if that helps.";
    if (finding->pattern == PATTERN_STRIDE)
        return "Check how these ranks are placed (shared cores, NUMA domains), and then whether "
               "they have more work.";
    return "Check whether the slow ranks have more of the work, and divide it more evenly. If they "
           "do not, check their placement.";
}

static void set_headline(const struct account *account, size_t function_count)
{
    struct rule_context *context = account->context;
    struct finding *finding = account->finding;
    const char *name =
        finding->function == NO_ID ? "computation" : name_of(context, finding->function);
    const char *before = "", *more = "";
    if (finding->kind == FINDING_IO)
        before = "I/O in ";
    else if (function_count > 1)
        more = phrase(context, " and %zu more", function_count - 1);
    struct account brief = *account;
    brief.is_plural = *more;
    const char *how = in_a_few_words(&brief);
    /* Where a function only encloses the excess, the figure is of all work, and not its own. */
    if (!account->cause->parts.count && finding->function != NO_ID)
        set_loss_headline(context, finding, phrase(context, "work%s, mostly in ", how), name, "");
    else
        set_loss_headline(context, finding, before, name, phrase(context, "%s%s", more, how));
}

void report_cause(struct imbalance_search *search, struct cause *cause)
{
    struct rule_context *context = search->context;
    struct finding *finding =
        add_finding(context, kind_of_cause(search, cause), cause->function, cause->cost);
    uint32_t functions[NAMES_IN_TEXT];
    size_t function_count = distinct_functions(cause, functions);
    struct account account = {
        search, context, cause, finding, search->by_thread ? "thread" : "rank", function_count > 1};
    cause->order = finding->order;
    finding->pattern = cause->outliers.pattern;
    finding->by_thread = search->by_thread;
    finding->path = cause->path;
    *(search->by_thread ? &finding->thread_set : &finding->rank_set) = list_of(&account, true, 0);
    if (!search->by_thread &&
        (finding->pattern == PATTERN_HOST || finding->pattern == PATTERN_RANK))
        describe_hosts(search, cause, finding);

    set_headline(&account, function_count);
    const char *remark = thread_remark(context);
    if (search->by_thread)
        remark = context->breakdown.ranks.entries.count > 1
                     ? " Each thread's figure is its mean over the ranks."
                     : "";
    finding->text =
        phrase(context, "%s %s. An even share would save up to %s%s.%s", subject_in_full(&account),
               in_figures(&account), cost_of(context, finding->cost), why_less(&account), remark);
    finding->advice = next_step(&account);
}

void report_wait(struct imbalance_search *search, const struct part *wait,
                 const struct cause *cause, double waited, double cost)
{
    struct rule_context *context = search->context;
    uint32_t slow = context->findings->list.items[cause->order].function, named[NAMES_IN_TEXT];
    if (distinct_functions(cause, named) > 1)
        slow = NO_ID;
    struct finding *finding = add_finding(context, FINDING_WAIT, wait->charge.function, cost);
    finding->cause = cause->order;
    finding->by_thread = search->by_thread;
    const char *others = search->by_thread ? "The other threads" : "The other ranks";
    const char *name = name_of_part(context, wait), *where = name;
    if (has_kind(context, finding->function, KIND_UNRESOLVED))
        where = name =
            wait->charge.activity == ACTIVITY_OPENMP ? "the OpenMP runtime" : "a library";
    if (wait->charge.is_polling)
        where = phrase(context, "%s and the loop that polls it", name);
    else if (wait->charge.owner != NO_ID && !search->by_thread)
        where = phrase(context, "%s, called by %s,", name, name_of(context, wait->charge.owner));
    finding->headline = one_line(context, phrase(context, "%s wait in ", others), name, "");
    finding->text =
        phrase(context, "%s wait for %s: they spend %s more in %s than the slow %s.", others,
               slow == NO_ID ? "that work" : name_of(context, slow), amount_of(context, waited),
               where, cause->outliers.contrast.count == 1 ? "one" : "ones");
}
