/* Python's marshal format, of any version. Nothing is built from it: the caller asks for the
 * objects that it expects, in order.
 *
 * An object may be a reference to an earlier one, which has a numbered slot. A slot keeps only the
 * object's offset, and the object is read again from there. After a failure every call fails. */
#ifndef READERS_PSTATS_MARSHAL_H
#define READERS_PSTATS_MARSHAL_H

#include "prentice/hash.h"

struct marshal_slot {
    uint32_t offset;
    uint32_t memo; /* the caller's own; NO_ID at first */
};

struct marshal {
    const unsigned char *bytes;
    uint32_t size;
    VEC(struct marshal_slot) slots;
    VEC(uint32_t) interned; /* offsets of Python 2's shared strings */
    uint32_t code_fields;   /* 32-bit numbers at the start of a code object; 0 until known */
    bool failed, ran_out;
    uint32_t failed_at;
};

struct marshal_cursor {
    uint32_t at;
    bool again; /* behind a reference: these objects have their slots already */
};

/* A container that has been opened. Its items are read through `items`. */
struct marshal_object {
    struct marshal_cursor *items, elsewhere;
    uint32_t slot; /* NO_ID if it has none */
    unsigned char type;
};

struct marshal_text {
    const char *bytes;
    uint32_t length;
};

void marshal_free(struct marshal *marshal);
bool marshal_fail(struct marshal *marshal, const struct marshal_cursor *cursor);

/* The type of the next object, references followed; 0 if there is none. */
unsigned char marshal_peek(const struct marshal *marshal, const struct marshal_cursor *cursor);
/* The number of items, if the next object is a small tuple and no reference; else 0. */
uint32_t marshal_peek_tuple_size(const struct marshal *marshal,
                                 const struct marshal_cursor *cursor);
/* If the next object refers to a slot with a memo, steps over it and returns the memo; else NO_ID.
 */
uint32_t marshal_recall(const struct marshal *marshal, struct marshal_cursor *cursor);
bool marshal_number(struct marshal *marshal, struct marshal_cursor *cursor, double *value);
bool marshal_string(struct marshal *marshal, struct marshal_cursor *cursor,
                    struct marshal_text *text);
bool marshal_tuple(struct marshal *marshal, struct marshal_cursor *cursor, uint32_t count,
                   struct marshal_object *tuple);
bool marshal_dict(struct marshal *marshal, struct marshal_cursor *cursor,
                  struct marshal_object *dict);
/* Whether another key follows; steps over the dictionary's end if not. */
bool marshal_dict_continues(struct marshal *marshal, struct marshal_object *dict);
/* Steps over any object but a dictionary. */
bool marshal_skip(struct marshal *marshal, struct marshal_cursor *cursor);

#endif
