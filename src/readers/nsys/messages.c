#include "messages.h"

#include "prentice/bounds.h"
#include "prentice/text.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum column {
    AT_START,
    AT_THREAD,
    AT_END,
    AT_NAME,
    AT_HANDLE,
    AT_UID,
    AT_PEER,
    AT_SIZE,
    AT_REQUEST
};

/* In place of a world rank: several processes claim the place, as in an intercommunicator. */
enum { AMBIGUOUS = MAX_RANKS };

static const char sends_table[] = "MPI_P2P_EVENTS", starts_table[] = "MPI_START_WAIT_EVENTS";
static const char communicators_table[] = "MPI_COMMUNICATORS";

struct send {
    struct message message; /* `to` is within the communicator; NO_RANK for MPI_PROC_NULL */
    int64_t communicator;   /* its id in all files; 0 if the export has none */
    bool in_world;
};

struct scan {
    struct nsys_session *session;
    struct nsys_messages *messages;
    struct map world_handles; /* by rank and handle */
    struct map persistent_by_request;
    VEC(struct send) persistent;     /* what MPI_Send_init has prepared */
    int64_t last_thread, last_start; /* of the latest row of MPI_Sendrecv */
};

static uint64_t key_of(int64_t first, int64_t second)
{
    return hash_mix(hash_mix(0, (uint64_t)first), (uint64_t)second);
}

/* The world is the largest communicator without a parent. */
static void read_communicators(struct scan *scan)
{
    struct sql *sql = scan->session->sql;
    struct map *places = &scan->messages->world_rank_by_place;
    sqlite3_stmt *row = sql_query(
        sql,
        "SELECT rank, commHandle, %s, localRank, parentHandle = 0 AND size = (SELECT max(size) "
        "FROM %s WHERE parentHandle = 0) FROM %s WHERE rank BETWEEN 0 AND %d",
        sql_column_or(sql, communicators_table, "commUid", "0"), communicators_table,
        communicators_table, MAX_RANKS - 1);
    while (sql_row(sql, row)) {
        uint32_t rank = (uint32_t)sqlite3_column_int(row, 0);
        int64_t communicator = sqlite3_column_int64(row, 2);
        if (sqlite3_column_int(row, 4)) {
            map_put(&scan->world_handles, key_of(rank, sqlite3_column_int64(row, 1)), 0);
        } else if (communicator) {
            uint64_t place = key_of(communicator, sqlite3_column_int64(row, 3));
            uint32_t holder = map_get(places, place);
            map_put(places, place, holder == NO_ID || holder == rank ? rank : AMBIGUOUS);
        }
    }
}

static int compare_sends(const void *a, const void *b, void *context)
{
    (void)context;
    return ORDER_OF(((const struct send *)a)->message.sent_at,
                    ((const struct send *)b)->message.sent_at);
}

static void add_send(struct scan *scan, struct send send, nanoseconds time)
{
    send.message.sent_at = scan->session->origin + time;
    if (send.message.to == NO_RANK)
        return;
    if (send.in_world) {
        profile_message(scan->session->profile, &send.message);
        return;
    }
    if (!scan->messages->waiting)
        scan->messages->waiting = sorter_new(sizeof send, compare_sends, scan->session->error);
    sorter_add(scan->messages->waiting, &send);
}

static struct send send_in(const struct scan *scan, sqlite3_stmt *row, uint32_t rank)
{
    int64_t peer = sqlite3_column_int64(row, AT_PEER);
    bool has_peer =
        sqlite3_column_type(row, AT_PEER) != SQLITE_NULL && peer >= 0 && peer < MAX_RANKS;
    uint64_t handle = key_of(rank, sqlite3_column_int64(row, AT_HANDLE));
    return (struct send){.message = {.from = (int32_t)rank,
                                     .to = has_peer ? (int32_t)peer : NO_RANK,
                                     .count = 1,
                                     .bytes = sql_number(row, AT_SIZE)},
                         .communicator = sqlite3_column_int64(row, AT_UID),
                         .in_world = map_get(&scan->world_handles, handle) != NO_ID};
}

/* A request is an address, which a later request may have again. */
static void prepare_request(struct scan *scan, uint64_t request, struct send send)
{
    uint32_t id = map_get(&scan->persistent_by_request, request);
    if (id >= scan->persistent.count) {
        map_put(&scan->persistent_by_request, request, (uint32_t)scan->persistent.count);
        vec_push(&scan->persistent, send);
    } else {
        scan->persistent.items[id] = send;
    }
}

/* MPI_Sendrecv has two rows with one start: the send, which has no length, and then the receive. A
 * lone row is both. */
static bool is_receive_of_sendrecv(struct scan *scan, int64_t thread, int64_t start)
{
    bool is_second = thread == scan->last_thread && start == scan->last_start;
    scan->last_thread = thread;
    scan->last_start = start;
    return is_second;
}

static void take_row(struct scan *scan, sqlite3_stmt *row)
{
    int64_t thread = sqlite3_column_int64(row, AT_THREAD);
    nanoseconds start = sqlite3_column_int64(row, AT_START);
    uint32_t rank = nsys_rank(scan->session, thread);
    const char *name = sql_text(row, AT_NAME);
    if (rank == NO_ID || !name || !is_valid_interval(start, start))
        return;
    struct send send = send_in(scan, row, rank);
    uint64_t request = key_of(rank, sqlite3_column_int64(row, AT_REQUEST));
    if (starts_with(name, "MPI_Start")) {
        uint32_t id = map_get(&scan->persistent_by_request, request);
        if (id < scan->persistent.count)
            add_send(scan, scan->persistent.items[id], start);
    } else if (strstr(name, "_init")) {
        if (strcasestr(name, "recv"))
            send.message.to = NO_RANK;
        prepare_request(scan, request, send);
    } else if (!strcasestr(name, "sendrecv") || !is_receive_of_sendrecv(scan, thread, start)) {
        add_send(scan, send, start);
    }
}

static void read_sends(struct scan *scan)
{
    struct sql *sql = scan->session->sql;
    struct buffer query = {0};
    buffer_format(&query,
                  "SELECT start, globalTid, end, value, commHandle, %s, remoteRank, size, %s "
                  "FROM %s JOIN StringIds ON StringIds.id = textId "
                  "WHERE value LIKE '%%send%%' OR value LIKE '%%recv_init%%' ",
                  sql_column_or(sql, sends_table, "commUid", "0"),
                  sql_column_or(sql, sends_table, "requestHandle", "0"), sends_table);
    if (sql_has_column(sql, starts_table, "requestHandle"))
        buffer_format(&query,
                      "UNION ALL SELECT start, globalTid, end, value, 0, 0, 0, 0, requestHandle "
                      "FROM %s JOIN StringIds ON StringIds.id = textId "
                      "WHERE value GLOB 'MPI_Start*' ",
                      starts_table);
    sqlite3_stmt *row = sql_query(sql, "%s ORDER BY 1, 2, 3", query.data);
    free(query.data);
    while (sql_row(sql, row))
        take_row(scan, row);
}

void nsys_read_messages(struct nsys_session *session, struct nsys_messages *messages)
{
    if (!sql_has_column(session->sql, communicators_table, "parentHandle") ||
        !sql_has_column(session->sql, sends_table, "commHandle"))
        return;
    profile_offer_times(session->profile, TIMES_OF_MESSAGES);
    if (!profile_wants_times(session->profile, TIMES_OF_MESSAGES))
        return;
    struct scan scan = {.session = session, .messages = messages};
    read_communicators(&scan);
    read_sends(&scan);
    map_free(&scan.world_handles);
    map_free(&scan.persistent_by_request);
    free(scan.persistent.items);
}

void nsys_finish_messages(struct profile *profile, struct nsys_messages *messages)
{
    uint64_t left_out = 0;
    struct send send;
    while (messages->waiting && sorter_next(messages->waiting, &send)) {
        uint32_t peer =
            map_get(&messages->world_rank_by_place, key_of(send.communicator, send.message.to));
        if (peer == NO_ID || peer == AMBIGUOUS) {
            left_out++;
            continue;
        }
        send.message.to = (int32_t)peer;
        profile_message(profile, &send.message);
    }
    if (left_out)
        profile_warn(profile,
                     "messages outside MPI_COMM_WORLD whose receiver's world rank is unknown are "
                     "left out (%" PRIu64 " in all); open the files of all ranks together",
                     left_out);
    sorter_free(messages->waiting);
    map_free(&messages->world_rank_by_place);
}
