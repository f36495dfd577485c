/* CPU samples. Their period counts cycles or clock ticks, so they stay samples, not seconds. */
#include "session.h"

#include "prentice/text.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column { AT_SAMPLE, AT_THREAD, AT_SYMBOL, AT_MODULE, AT_UNRESOLVED, AT_TIME };

/* In place of a function: a frame that only says that the unwinder gave up. */
enum { NOT_A_FRAME = INT32_MAX };

struct timed_sample {
    nanoseconds time;
    uint32_t location, node;
};

struct sampling {
    struct nsys_session *session;
    uint32_t metric;
    struct map function_by_frame;
    uint64_t samples, leaf_only;
    bool keeps_times;
};

/* Addresses without a symbol become one function for each module. */
static uint32_t make_function(struct nsys_session *session, sqlite3_stmt *row, bool unresolved)
{
    const char *path = nsys_string(session, sqlite3_column_int64(row, AT_MODULE));
    const char *module = profile_string(session->profile, path ? base_name(path) : "[Unknown]");
    const char *symbol = nsys_string(session, sqlite3_column_int64(row, AT_SYMBOL));
    if (same_text(symbol, "[Broken backtraces]") || same_text(symbol, "[Max depth]"))
        return NOT_A_FRAME;
    char *name;
    if (unresolved || !symbol || starts_with(symbol, "0x")) {
        name = *module == '[' ? xstrdup(module) : xformat("[%s]", module);
    } else {
        const char *version = strstr(symbol, "@@");
        name = version ? xstrndup(symbol, (size_t)(version - symbol)) : xstrdup(symbol);
    }
    uint32_t function =
        profile_function(session->profile, &(struct function){.name = name, .module = module});
    free(name);
    return function;
}

static uint32_t function_of(struct sampling *sampling, sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, AT_SYMBOL) == SQLITE_NULL)
        return NOT_A_FRAME;
    uint64_t key = map_pair((uint32_t)sqlite3_column_int64(row, AT_SYMBOL),
                            (uint32_t)sqlite3_column_int64(row, AT_MODULE));
    uint32_t function = map_get(&sampling->function_by_frame, key);
    if (function == NO_ID) {
        function = make_function(sampling->session, row, sqlite3_column_int(row, AT_UNRESOLVED));
        map_put(&sampling->function_by_frame, key, function);
    }
    return function;
}

/* A run of unresolved frames in one module is one frame. */
static uint32_t extend_path(struct profile *profile, uint32_t node, uint32_t function)
{
    if (function == NOT_A_FRAME ||
        (node != NO_ID && profile->nodes.items[node].function == function &&
         profile->functions.items[function].name[0] == '['))
        return node;
    return profile_node_interned(profile, node, function, NULL, 0);
}

static void add_sample(struct sampling *sampling, struct timed_sample sample, size_t frames)
{
    struct profile *profile = sampling->session->profile;
    if (sampling->samples++ == 0) {
        sampling->metric = profile_metric(profile, "samples", "samples");
        profile->metrics.items[sampling->metric].without_calls = true;
        profile->metrics.items[sampling->metric].sample_weight = 1;
    }
    if (sample.node == NO_ID) {
        struct function unknown = {.name = "[Unknown]", .module = "[Unknown]"};
        sample.node = extend_path(profile, NO_ID, profile_function(profile, &unknown));
    }
    sampling->leaf_only += frames < 2;
    profile_add(profile, sampling->metric, sample.node, sample.location, 1);
    if (sampling->keeps_times && is_valid_interval(sample.time, sample.time))
        time_queue_add(&sampling->session->times, sample.location,
                       (struct time_record){.time = sampling->session->origin + sample.time,
                                            .event = TIME_SAMPLE,
                                            .node = sample.node,
                                            .metric = sampling->metric,
                                            .value = 1});
}

static void read_rows(struct sampling *sampling, sqlite3_stmt *rows)
{
    struct nsys_session *session = sampling->session;
    bool more = sql_row(session->sql, rows);
    while (more && !profile_failed(session->profile)) {
        int64_t sample = sqlite3_column_int64(rows, AT_SAMPLE);
        uint32_t location = nsys_location(session, sqlite3_column_int64(rows, AT_THREAD));
        nanoseconds time = sqlite3_column_int64(rows, AT_TIME);
        uint32_t node = NO_ID;
        size_t frames = 0;
        for (; more && sqlite3_column_int64(rows, AT_SAMPLE) == sample; frames++) {
            if (location != NO_ID)
                node = extend_path(session->profile, node, function_of(sampling, rows));
            more = sql_row(session->sql, rows);
        }
        if (location != NO_ID)
            add_sample(sampling, (struct timed_sample){time, location, node}, frames);
    }
}

bool nsys_has_samples(struct nsys_session *session)
{
    return sql_has_table(session->sql, "COMPOSITE_EVENTS") &&
           sql_has_table(session->sql, "SAMPLING_CALLCHAINS");
}

bool nsys_read_samples(struct nsys_session *session)
{
    struct sql *sql = session->sql;
    if (!nsys_has_samples(session))
        return false;
    /* Exports without the column of depths list each chain's frames leaf first. */
    bool has_depth = sql_has_column(sql, "SAMPLING_CALLCHAINS", "stackDepth");
    bool has_times = sql_has_column(sql, "COMPOSITE_EVENTS", "start");
    struct sampling sampling = {.session = session};
    sampling.keeps_times = has_times && profile_wants_times(session->profile, TIMES_OF_PATHS);
    read_rows(&sampling,
              sql_query(sql,
                        "SELECT e.id, e.globalTid, c.symbol, c.module, c.unresolved, %s "
                        "FROM COMPOSITE_EVENTS e LEFT JOIN SAMPLING_CALLCHAINS c "
                        "ON c.id = e.id WHERE e.cpuCycles <> 0 ORDER BY e.id, c.%s DESC",
                        has_times ? "e.start" : "0", has_depth ? "stackDepth" : "rowid"));
    if (has_times && sampling.samples)
        profile_offer_times(session->profile, TIMES_OF_PATHS);
    map_free(&sampling.function_by_frame);
    if (sampling.leaf_only * 10 > sampling.samples)
        profile_warn(session->profile,
                     "many CPU samples have no call stack, so totals of the metric 'samples' are "
                     "too low; record with: nsys profile --backtrace=dwarf "
                     "--samples-per-backtrace=1");
    return sampling.samples > 0;
}
