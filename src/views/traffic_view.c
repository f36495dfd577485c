/* Point-to-point messages between ranks, or between hosts. */
#include "views/request.h"

#include "prentice/matrix.h"
#include "prentice/traffic.h"

#define AT(member) offsetof(struct pair_row, member)

static const struct column rank_columns[] = {
    {.key = "from", .title = "From", .help = "The sender", .kind = CELL_INDEX, .offset = AT(from)},
    {.key = "to", .title = "To", .help = "The receiver", .kind = CELL_INDEX, .offset = AT(to)},
};

static const struct column sum_columns[] = {
    {.key = "messages",
     .title = "Messages",
     .help = "Point-to-point messages sent",
     .kind = CELL_COUNT,
     .offset = AT(messages)},
    {.key = "bytes",
     .title = "Bytes",
     .help = "In those messages",
     .kind = CELL_AMOUNT,
     .offset = AT(bytes),
     .unit = "bytes"},
};

static const struct column host_columns[] = {
    {.key = "from_host",
     .title = "From host",
     .help = "The sender's host",
     .kind = CELL_TEXT,
     .offset = AT(from_host)},
    {.key = "to_host",
     .title = "To host",
     .help = "The receiver's host",
     .kind = CELL_TEXT,
     .offset = AT(to_host)},
};

static struct table *table_of_pairs(const struct traffic *traffic, bool by_host)
{
    struct table *table = table_new(sizeof(struct pair_row), by_host ? host_columns : rank_columns,
                                    COUNT_OF(rank_columns));
    table_add_columns(table, sum_columns, COUNT_OF(sum_columns));
    if (!by_host)
        table_add_columns(table, host_columns, COUNT_OF(host_columns));
    table->title = by_host ? "Traffic between hosts" : "Traffic between ranks";
    for (size_t i = 0; i < traffic->pairs.count; i++) {
        const struct traffic_pair *pair = &traffic->pairs.items[i];
        struct pair_row *row = table_add_row(table);
        *row = (struct pair_row){row->row,      pair->from,     pair->to,   pair->from_host,
                                 pair->to_host, pair->messages, pair->bytes};
        row->row.path = map_pair((uint32_t)pair->from, (uint32_t)pair->to) + 1;
    }
    return table;
}

static void add_axes(struct table *table, const struct traffic *traffic, bool by_host)
{
    struct matrix_axes *axes = arena_alloc(&table->arena, sizeof *axes);
    axes->count = by_host ? (int32_t)traffic->hosts.count : traffic->rank_count;
    axes->by_messages = same_text(table->sort, "messages") || !table_has_values(table, "bytes");
    if (by_host)
        axes->hosts = arena_alloc(&table->arena, traffic->hosts.count * sizeof *axes->hosts);
    for (size_t i = 0; by_host && i < traffic->hosts.count; i++)
        axes->hosts[i] = traffic->hosts.items[i] ? traffic->hosts.items[i] : "(unknown)";
    table->figure = axes;
    table->metric = table->unit = axes->by_messages ? "messages" : "bytes";
}

static void note_totals(struct table *table, const struct traffic *traffic)
{
    if (!traffic->pairs.count)
        return;
    bool has_bytes = traffic->bytes > 0;
    double off_host = has_bytes ? traffic->bytes_off_host / traffic->bytes
                                : traffic->messages_off_host / traffic->messages;
    const char *size = "", *where = "";
    if (has_bytes)
        size = arena_format(&table->arena, "%s in ", format_amount(traffic->bytes, "bytes").text);
    if (known(off_host) && traffic->hosts.count == 1)
        where = ", all within one host";
    else if (known(off_host))
        where = arena_format(&table->arena, "; %s of the %s leave their host",
                             format_percent(100 * off_host).text, has_bytes ? "bytes" : "messages");
    table_note(table, "%s%s point-to-point message%s%s.", size,
               format_count(traffic->messages).text, traffic->messages == 1 ? "" : "s", where);
}

static struct table *build_traffic(struct request *request)
{
    static const char *const order[] = {"bytes", "messages", "from", "to", NULL};
    const struct query *query = request->query;
    struct traffic_request wanted = {.senders = query->settings.ranks,
                                     .span = settings_span(&query->settings),
                                     .is_window = settings_have_window(&query->settings),
                                     .by_host = query->by_host};
    struct traffic traffic;
    struct table *table = NULL;
    if (sum_traffic(request->profile, &wanted, &traffic, request->error))
        table = arranged(request, table_of_pairs(&traffic, query->by_host), order);
    if (table) {
        add_axes(table, &traffic, query->by_host);
        note_totals(table, &traffic);
    }
    traffic_free(&traffic);
    return table;
}

static bool holds_messages(const struct profile *profile, struct evidence evidence)
{
    (void)evidence;
    return (profile_times(profile).offered & TIMES_OF_MESSAGES) != 0;
}

const struct view_descriptor traffic_view = {
    .name = "traffic",
    .title = "Traffic",
    .help = "Messages from rank to rank, as a matrix",
    .keys = "C",
    .need = {.is_met = holds_messages,
             .what =
                 "messages from rank to rank. A trace has them (Score-P, EZTrace, nsys), as has "
                 "aps-report -x",
             .lack = LACK_COUNT},
    .times = TIMES_OF_MESSAGES,
    .options = (const char *const[]){"by-host", NULL},
    .build = build_traffic,
    .picture = &traffic_picture,
    .empty_text = "No point-to-point messages were sent.",
};
