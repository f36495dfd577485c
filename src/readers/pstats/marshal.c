#include "marshal.h"
#include "prentice/number.h"

#include <stdlib.h>
#include <string.h>

enum { TAKES_SLOT = 0x80, TYPE_BITS = 0x7f, DIGIT_BASE = 1 << 15, MAX_DIGITS = 8 };

void marshal_free(struct marshal *marshal)
{
    free(marshal->slots.items);
    free(marshal->interned.items);
}

bool marshal_fail(struct marshal *marshal, const struct marshal_cursor *cursor)
{
    if (!marshal->failed)
        marshal->failed_at = cursor->at;
    marshal->failed = true;
    return false;
}

static const unsigned char *take(struct marshal *marshal, struct marshal_cursor *cursor,
                                 uint64_t size)
{
    if (marshal->failed || size > marshal->size - cursor->at) {
        marshal->ran_out = marshal->ran_out || !marshal->failed;
        marshal_fail(marshal, cursor);
        return NULL;
    }
    cursor->at += (uint32_t)size;
    return marshal->bytes + cursor->at - size;
}

static uint32_t word_at(const unsigned char *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t take_byte(struct marshal *marshal, struct marshal_cursor *cursor)
{
    const unsigned char *bytes = take(marshal, cursor, 1);
    return bytes ? *bytes : 0;
}

static uint32_t take_word(struct marshal *marshal, struct marshal_cursor *cursor)
{
    const unsigned char *bytes = take(marshal, cursor, 4);
    return bytes ? word_at(bytes) : 0;
}

static uint64_t take_wide(struct marshal *marshal, struct marshal_cursor *cursor)
{
    const unsigned char *bytes = take(marshal, cursor, 8);
    return bytes ? word_at(bytes) | (uint64_t)word_at(bytes + 4) << 32 : 0;
}

static uint32_t referenced_offset(const struct marshal *marshal, unsigned char type, uint32_t index)
{
    if (type == 'r')
        return index < marshal->slots.count ? marshal->slots.items[index].offset : NO_ID;
    return index < marshal->interned.count ? marshal->interned.items[index] : NO_ID;
}

unsigned char marshal_peek(const struct marshal *marshal, const struct marshal_cursor *cursor)
{
    uint32_t at = cursor->at;
    if (at >= marshal->size)
        return 0;
    unsigned char type = marshal->bytes[at];
    if (type == 'r' || type == 'R')
        at = marshal->size - at > 4
                 ? referenced_offset(marshal, type, word_at(marshal->bytes + at + 1))
                 : NO_ID;
    return at == NO_ID ? 0 : marshal->bytes[at] & TYPE_BITS;
}

uint32_t marshal_peek_tuple_size(const struct marshal *marshal, const struct marshal_cursor *cursor)
{
    if (marshal->size - cursor->at < 2 || (marshal->bytes[cursor->at] & TYPE_BITS) != ')')
        return 0;
    return marshal->bytes[cursor->at + 1];
}

uint32_t marshal_recall(const struct marshal *marshal, struct marshal_cursor *cursor)
{
    if (marshal->size - cursor->at < 5 || marshal->bytes[cursor->at] != 'r')
        return NO_ID;
    uint32_t index = word_at(marshal->bytes + cursor->at + 1);
    uint32_t memo = index < marshal->slots.count ? marshal->slots.items[index].memo : NO_ID;
    cursor->at += memo == NO_ID ? 0 : 5;
    return memo;
}

static bool open_object(struct marshal *marshal, struct marshal_cursor *cursor,
                        struct marshal_object *object)
{
    uint32_t start = cursor->at;
    unsigned char type = (unsigned char)take_byte(marshal, cursor);
    object->items = cursor;
    object->slot = NO_ID;
    object->type = type & TYPE_BITS;
    if (type == 'r' || type == 'R') {
        uint32_t index = take_word(marshal, cursor);
        uint32_t offset = referenced_offset(marshal, type, index);
        if (offset == NO_ID)
            return marshal_fail(marshal, cursor);
        object->elsewhere = (struct marshal_cursor){.at = offset + 1, .again = true};
        object->items = &object->elsewhere;
        object->slot = type == 'r' ? index : NO_ID;
        object->type = marshal->bytes[offset] & TYPE_BITS;
    } else if (!cursor->again && (type & TAKES_SLOT)) {
        object->slot = (uint32_t)marshal->slots.count;
        vec_push(&marshal->slots, (struct marshal_slot){start, NO_ID});
    } else if (!cursor->again && type == 't') {
        vec_push(&marshal->interned, start);
    }
    return !marshal->failed;
}

static uint32_t take_digit_count(struct marshal *marshal, struct marshal_cursor *cursor,
                                 bool *negative)
{
    uint32_t count = take_word(marshal, cursor);
    *negative = count > INT32_MAX;
    return *negative ? -count : count;
}

static double take_long(struct marshal *marshal, struct marshal_cursor *cursor)
{
    bool negative;
    size_t count = take_digit_count(marshal, cursor, &negative);
    const unsigned char *digits = count <= MAX_DIGITS ? take(marshal, cursor, 2 * count) : NULL;
    double value = digits ? 0 : UNKNOWN;
    while (digits && count--)
        value = value * DIGIT_BASE + (digits[2 * count] | digits[2 * count + 1] << 8);
    return negative ? -value : value;
}

static double take_decimal(struct marshal *marshal, struct marshal_cursor *cursor)
{
    char text[UINT8_MAX + 1] = "";
    uint32_t length = take_byte(marshal, cursor);
    const unsigned char *bytes = take(marshal, cursor, length);
    double value;
    if (bytes)
        memcpy(text, bytes, length);
    return parse_number(text, &value) ? value : UNKNOWN;
}

bool marshal_number(struct marshal *marshal, struct marshal_cursor *cursor, double *value)
{
    struct marshal_object object;
    *value = UNKNOWN;
    if (!open_object(marshal, cursor, &object))
        return false;
    if (object.type == 'g') {
        uint64_t bits = take_wide(marshal, object.items);
        memcpy(value, &bits, sizeof *value);
    } else if (object.type == 'i') {
        *value = (int32_t)take_word(marshal, object.items);
    } else if (object.type == 'I') {
        *value = (double)(int64_t)take_wide(marshal, object.items);
    } else if (object.type == 'l') {
        *value = take_long(marshal, object.items);
    } else if (object.type == 'f') {
        *value = take_decimal(marshal, object.items);
    }
    return (isfinite(*value) && !marshal->failed) || marshal_fail(marshal, cursor);
}

static bool take_string(struct marshal *marshal, const struct marshal_object *object,
                        struct marshal_text *text)
{
    switch (object->type) {
    case 'z':
    case 'Z':
        text->length = take_byte(marshal, object->items);
        break;
    case 'a':
    case 'A':
    case 's':
    case 't':
    case 'u':
        text->length = take_word(marshal, object->items);
        break;
    default:
        return marshal_fail(marshal, object->items);
    }
    text->bytes = (const char *)take(marshal, object->items, text->length);
    return text->bytes != NULL;
}

bool marshal_string(struct marshal *marshal, struct marshal_cursor *cursor,
                    struct marshal_text *text)
{
    struct marshal_object object;
    return open_object(marshal, cursor, &object) && take_string(marshal, &object, text);
}

bool marshal_tuple(struct marshal *marshal, struct marshal_cursor *cursor, uint32_t count,
                   struct marshal_object *tuple)
{
    if (!open_object(marshal, cursor, tuple))
        return false;
    return (tuple->type == ')' && take_byte(marshal, tuple->items) == count) ||
           (tuple->type == '(' && take_word(marshal, tuple->items) == count) ||
           marshal_fail(marshal, cursor);
}

bool marshal_dict(struct marshal *marshal, struct marshal_cursor *cursor,
                  struct marshal_object *dict)
{
    if (!open_object(marshal, cursor, dict))
        return false;
    /* Reading a full dictionary again and again would take quadratic time. */
    bool repeated = dict->items->again && marshal_peek(marshal, dict->items) != '0';
    return (dict->type == '{' && !repeated) || marshal_fail(marshal, cursor);
}

bool marshal_dict_continues(struct marshal *marshal, struct marshal_object *dict)
{
    if (take_byte(marshal, dict->items) == '0' || marshal->failed)
        return false;
    dict->items->at--;
    return true;
}

/* A code object is 4 to 6 numbers, 8 objects, a line number and 1 or 2 more objects. The version
 * is not recorded, but the first object is the byte code, which a tuple follows. */
static bool find_code_layout(struct marshal *marshal, const struct marshal_cursor *cursor)
{
    for (uint32_t fields = 4; fields <= 6 && !marshal->code_fields; fields++) {
        uint64_t at = cursor->at + 4 * (uint64_t)fields;
        if (at + 5 > marshal->size || (marshal->bytes[at] & TYPE_BITS) != 's')
            continue;
        at += 5 + (uint64_t)word_at(marshal->bytes + at + 1);
        if (at >= marshal->size)
            continue;
        unsigned char next = marshal_peek(marshal, &(struct marshal_cursor){.at = (uint32_t)at});
        if (next == '(' || next == ')')
            marshal->code_fields = fields;
    }
    return marshal->code_fields || marshal_fail(marshal, cursor);
}

/* Objects still to be skipped, and what comes after them. */
struct debt {
    uint32_t objects;
    enum { THEN_NOTHING, THEN_CODE_MIDDLE, THEN_ONE_TABLE, THEN_TWO_TABLES } then;
};

/* Steps over an object's own bytes, and returns what is nested in it. */
static struct debt skip_head(struct marshal *marshal, struct marshal_cursor *cursor)
{
    struct marshal_object object;
    struct marshal_text text;
    bool negative;
    if (!open_object(marshal, cursor, &object) || object.items->again)
        return (struct debt){0};
    switch (object.type) {
    case ')':
        return (struct debt){.objects = take_byte(marshal, cursor)};
    case '(':
    case '[':
    case '<':
    case '>':
        return (struct debt){.objects = take_word(marshal, cursor)};
    case ':': /* a slice */
        return (struct debt){.objects = 3};
    case 'c':
        if (find_code_layout(marshal, cursor))
            take(marshal, cursor, 4 * (uint64_t)marshal->code_fields);
        return (struct debt){4, THEN_CODE_MIDDLE};
    case 'N':
    case 'T':
    case 'F':
    case '.':
        break;
    case 'i':
        take(marshal, cursor, 4);
        break;
    case 'I':
    case 'g':
    case 'y':
        take(marshal, cursor, object.type == 'y' ? 16 : 8);
        break;
    case 'f':
        take(marshal, cursor, take_byte(marshal, cursor));
        break;
    case 'l':
        take(marshal, cursor, 2 * (uint64_t)take_digit_count(marshal, cursor, &negative));
        break;
    default:
        take_string(marshal, &object, &text);
    }
    return (struct debt){0};
}

bool marshal_skip(struct marshal *marshal, struct marshal_cursor *cursor)
{
    VEC(struct debt) debts = {0};
    vec_push(&debts, (struct debt){.objects = 1});
    while (debts.count && !marshal->failed) {
        struct debt *top = &debts.items[debts.count - 1];
        if (top->objects) {
            top->objects--;
            struct debt nested = skip_head(marshal, cursor);
            vec_push(&debts, nested);
        } else if (top->then == THEN_CODE_MIDDLE) {
            /* From 3.11 on, the fifth object is bytes, and a table of exceptions comes last. */
            bool modern = marshal_peek(marshal, cursor) == 's';
            *top = (struct debt){4, modern ? THEN_TWO_TABLES : THEN_ONE_TABLE};
        } else if (top->then != THEN_NOTHING) {
            take_word(marshal, cursor);
            *top = (struct debt){.objects = top->then == THEN_TWO_TABLES ? 2 : 1};
        } else {
            debts.count--;
        }
    }
    free(debts.items);
    return !marshal->failed;
}
