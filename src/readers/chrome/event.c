#include "readers/chrome/event.h"

#include "readers/common/intervals.h"

#include <string.h>

enum { NANOSECONDS_PER_MICROSECOND = 1000 };

/* Up to here, in microseconds (about two weeks), a double holds a time to the nanosecond. */
static const double largest_exact_time = 0x1p40;

const cJSON *chrome_member(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

int64_t chrome_integer(const cJSON *item, int64_t otherwise)
{
    if (cJSON_IsNumber(item))
        return fabs(item->valuedouble) < (double)LATEST_TIME ? llround(item->valuedouble)
                                                             : otherwise;
    uint64_t value;
    const char *rest = cJSON_IsString(item) ? scan_unsigned(item->valuestring, &value) : NULL;
    return rest && !*rest && value < LATEST_TIME ? (int64_t)value : otherwise;
}

static int64_t id_of(const cJSON *item, int64_t otherwise)
{
    if (cJSON_IsString(item))
        otherwise = (int64_t)(hash_bytes(item->valuestring, strlen(item->valuestring)) >> 1);
    return chrome_integer(item, otherwise);
}

/* The time that the digits at `text` give, if they are `microseconds` written out; else NO_TIME. */
static nanoseconds time_from_digits(const char *text, double microseconds)
{
    uint64_t whole;
    const char *at = scan_unsigned(text, &whole);
    if (!at || fabs((double)whole - microseconds) > 1)
        return NO_TIME;
    double fraction = 0, place = NANOSECONDS_PER_MICROSECOND;
    if (*at == '.')
        for (at++; is_digit(*at); at++) {
            place /= 10;
            fraction += place * (*at - '0');
        }
    return (nanoseconds)whole * NANOSECONDS_PER_MICROSECOND + llround(fraction);
}

/* `digits` is the number as it was written, or null. */
static nanoseconds time_of(const cJSON *item, const char *digits)
{
    double microseconds = cJSON_IsNumber(item) ? item->valuedouble : UNKNOWN;
    if (cJSON_IsString(item) && parse_number(item->valuestring, &microseconds))
        digits = item->valuestring;
    if (!(fabs(microseconds) * NANOSECONDS_PER_MICROSECOND < (double)LATEST_TIME))
        return NO_TIME;
    nanoseconds exact = digits ? time_from_digits(digits, microseconds) : NO_TIME;
    return exact != NO_TIME ? exact : llround(microseconds * NANOSECONDS_PER_MICROSECOND);
}

/* A double holds microseconds since 1970 only to 0.25, which would make nested events cross. */
static const char *digits_of_stamp(const cJSON *stamp, const char *text, size_t length)
{
    static const char key[] = "\"ts\"";
    if (!cJSON_IsNumber(stamp) || stamp->valuedouble < largest_exact_time)
        return NULL;
    const char *at = memmem(text, length, key, strlen(key));
    if (!at)
        return NULL;
    at += strlen(key);
    return at + strspn(at, ": \t\r\n");
}

static const char *text_of(const cJSON *item)
{
    return cJSON_IsString(item) ? item->valuestring : "";
}

struct chrome_event chrome_event_of(const cJSON *json, const char *text, size_t length)
{
    const cJSON *stamp = chrome_member(json, "ts");
    int64_t process = id_of(chrome_member(json, "pid"), 0);
    return (struct chrome_event){.phase = *text_of(chrome_member(json, "ph")),
                                 .name = text_of(chrome_member(json, "name")),
                                 .category = text_of(chrome_member(json, "cat")),
                                 .process = process,
                                 .thread = id_of(chrome_member(json, "tid"), process),
                                 .time = time_of(stamp, digits_of_stamp(stamp, text, length)),
                                 .duration = time_of(chrome_member(json, "dur"), NULL),
                                 .args = chrome_member(json, "args")};
}
