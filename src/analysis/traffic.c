#include "prentice/traffic.h"

#include "analysis/rank_selection.h"

#include <stdlib.h>

struct summing {
    const struct profile *profile;
    const struct traffic_request *request;
    struct traffic *traffic;
    struct rank_selection senders;
    struct map pairs, hosts; /* to their places in `traffic` */
    bool has_untimed;
};

static const char *host_of(const struct profile *profile, int32_t number)
{
    const struct rank *rank = profile_find_rank(profile, number);
    return rank ? rank->host : NULL;
}

/* Ranks of unknown hosts share the host null. */
static int32_t place_of_host(struct summing *summing, const char *host)
{
    uint32_t place = map_get(&summing->hosts, (uintptr_t)host);
    if (place == NO_ID) {
        place = (uint32_t)summing->traffic->hosts.count;
        map_put(&summing->hosts, (uintptr_t)host, place);
        vec_push(&summing->traffic->hosts, host);
    }
    return (int32_t)place;
}

static void add_message(void *context, const struct message *message)
{
    struct summing *summing = context;
    struct traffic *traffic = summing->traffic;
    summing->has_untimed |= message->sent_at == NO_TIME;
    if (!is_rank_selected(&summing->senders, message->from))
        return;
    int32_t from = message->from, to = message->to;
    if (summing->request->by_host) {
        from = place_of_host(summing, host_of(summing->profile, from));
        to = place_of_host(summing, host_of(summing->profile, to));
    }
    uint64_t key = map_pair((uint32_t)from, (uint32_t)to);
    uint32_t index = map_get(&summing->pairs, key);
    if (index == NO_ID) {
        index = (uint32_t)traffic->pairs.count;
        map_put(&summing->pairs, key, index);
        vec_push(&traffic->pairs,
                 (struct traffic_pair){from, to, host_of(summing->profile, message->from),
                                       host_of(summing->profile, message->to), 0, 0});
    }
    traffic->pairs.items[index].messages += message->count;
    traffic->pairs.items[index].bytes += message->bytes;
}

static void add_to_totals(struct traffic *traffic, const struct traffic_pair *pair, bool by_host)
{
    traffic->messages += pair->messages;
    traffic->bytes += pair->bytes;
    if (!pair->from_host || !pair->to_host) {
        traffic->messages_off_host = traffic->bytes_off_host = UNKNOWN;
    } else if (pair->from_host != pair->to_host) {
        traffic->messages_off_host += pair->messages;
        traffic->bytes_off_host += pair->bytes;
    }
    int32_t higher = pair->from > pair->to ? pair->from : pair->to;
    if (!by_host && higher >= traffic->rank_count)
        traffic->rank_count = higher + 1;
}

static bool visit_messages(struct summing *summing, struct error *error)
{
    const struct profile *profile = summing->profile;
    const struct traffic_request *request = summing->request;
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        if (host_of(profile, rank))
            place_of_host(summing, host_of(profile, rank));
    if (request->by_host && !summing->traffic->hosts.count)
        return fail(error, "this report does not name the hosts of its ranks");
    if (!rank_selection_init(&summing->senders, profile, (struct reported_entries){0},
                             &(struct analysis_settings){.ranks = request->senders}, error) ||
        !profile_visit_messages(profile, request->span, add_message, summing, error))
        return false;
    return !(request->is_window && summing->has_untimed) ||
           fail(error, "this report sums its messages over the whole run, so no window applies");
}

bool sum_traffic(const struct profile *profile, const struct traffic_request *request,
                 struct traffic *traffic, struct error *error)
{
    *traffic = (struct traffic){.rank_count = profile->rank_count};
    struct summing summing = {.profile = profile, .request = request, .traffic = traffic};
    bool done = visit_messages(&summing, error);
    for (size_t i = 0; i < traffic->pairs.count; i++)
        add_to_totals(traffic, &traffic->pairs.items[i], request->by_host);
    rank_selection_free(&summing.senders);
    map_free(&summing.pairs);
    map_free(&summing.hosts);
    return done;
}

void traffic_free(struct traffic *traffic)
{
    free(traffic->pairs.items);
    free(traffic->hosts.items);
}
