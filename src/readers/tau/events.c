#include "readers/tau/events.h"

#include "prentice/text.h"

#include <stdlib.h>
#include <string.h>

void rank_events_add(struct rank_events *events, struct profile *profile,
                     const struct thread_file *file, int32_t rank)
{
    for (size_t i = 0; i < file->events.count; i++) {
        const struct user_event *event = &file->events.items[i];
        uint32_t name = strings_id(&profile->strings, event->name, strlen(event->name));
        uint32_t index = map_get(&events->by_rank_and_name, map_pair((uint32_t)rank, name));
        if (index == NO_ID) {
            index = (uint32_t)events->list.count;
            map_put(&events->by_rank_and_name, map_pair((uint32_t)rank, name), index);
            vec_push(&events->list, (struct rank_event){profile->strings.all.items[name].text, rank,
                                                        0, 0, event->max});
        }
        struct rank_event *held = &events->list.items[index];
        held->count += event->count;
        held->sum += event->count * event->mean;
        held->max = fmax(held->max, event->max);
    }
}

/* The sum is left out: for a level such as the heap's size it means nothing. */
void rank_events_emit(const struct rank_events *events, struct profile *profile)
{
    struct buffer name = {0};
    for (size_t i = 0; i < events->list.count; i++) {
        const struct rank_event *event = &events->list.items[i];
        const struct {
            const char *word;
            double value;
        } figures[] = {
            {"count", event->count}, {"mean", event->sum / event->count}, {"max", event->max}};
        if (profile_find_rank(profile, event->rank)->dropped)
            continue;
        for (size_t j = 0; j < COUNT_OF(figures); j++) {
            buffer_clear(&name);
            buffer_format(&name, "%s, %s", event->name, figures[j].word);
            profile_counter(profile, NULL, event->rank, name.data, figures[j].value, NULL);
        }
    }
    free(name.data);
}

void rank_events_free(struct rank_events *events)
{
    free(events->list.items);
    map_free(&events->by_rank_and_name);
}
