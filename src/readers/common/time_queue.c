#include "readers/common/time_queue.h"

struct queued_record {
    struct time_record record;
    uint64_t position;
    uint32_t location;
};

static int compare_records(const void *left, const void *right, void *context)
{
    (void)context;
    const struct queued_record *a = left, *b = right;
    if (a->record.time != b->record.time)
        return ORDER_OF(a->record.time, b->record.time);
    return ORDER_OF(a->position, b->position);
}

struct time_queue time_queue_new(struct profile *profile, struct error *error)
{
    return (struct time_queue){
        .profile = profile,
        .waiting = sorter_new(sizeof(struct queued_record), compare_records, error)};
}

static void emit_record(struct profile *profile, uint32_t location,
                        const struct time_record *record)
{
    if (record->event == TIME_ENTER)
        profile_enter(profile, location, record->time, record->node);
    else if (record->event == TIME_RETURN)
        profile_return(profile, location, record->time, record->node);
    else
        profile_sample(profile, location, record->time, record->node, record->metric,
                       record->value);
}

void time_queue_add(struct time_queue *queue, uint32_t location, struct time_record record)
{
    if (queue->waiting)
        sorter_add(queue->waiting, &(struct queued_record){record, queue->count++, location});
    else
        emit_record(queue->profile, location, &record);
}

void time_queue_finish(struct time_queue *queue)
{
    struct queued_record next;
    while (queue->waiting && sorter_next(queue->waiting, &next))
        emit_record(queue->profile, next.location, &next.record);
    sorter_free(queue->waiting);
    queue->waiting = NULL;
}
