#include "readers/perf/script_syntax.h"

#include "prentice/number.h"
#include "prentice/text.h"

#include <ctype.h>
#include <string.h>

/* A command of 15 bytes has at most 8 words; then come the thread, CPU, mode, period and event. */
enum { MOST_WORDS = 14, LEAST_DECIMALS = 3 };

static struct span between(const char *start, const char *end)
{
    while (start < end && is_space_or_tab(*start))
        start++;
    while (end > start && is_space_or_tab(end[-1]))
        end--;
    return (struct span){start, (size_t)(end - start)};
}

static const char *end_of(struct span span)
{
    return span.text + span.length;
}

bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.text, text, span.length) == 0;
}

static struct span take_word(struct span *rest)
{
    const char *start = rest->text, *end = end_of(*rest);
    while (start < end && is_space_or_tab(*start))
        start++;
    const char *at = start;
    while (at < end && !is_space_or_tab(*at))
        at++;
    *rest = (struct span){at, (size_t)(end - at)};
    return (struct span){start, (size_t)(at - start)};
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static bool ends_in_colon(struct span word)
{
    return word.length > 1 && word.text[word.length - 1] == ':';
}

static bool is_time(struct span word)
{
    const char *point = skip_digits(word.text);
    return point > word.text && *point == '.' && skip_digits(point + 1) == end_of(word) - 1 &&
           end_of(word) - point >= LEAST_DECIMALS + 2;
}

/* Of a word that is_time() accepts. A double would lose the nanoseconds of a long uptime. */
static uint64_t time_in_nanoseconds(struct span word)
{
    enum { DECIMALS = 9 };
    uint64_t time = 0;
    const char *at = word.text;
    for (; *at != '.'; at++)
        time = time * 10 + (uint64_t)(*at - '0');
    at++;
    for (int i = 0; i < DECIMALS; i++)
        time = time * 10 + (is_digit(*at) ? (uint64_t)(*at++ - '0') : 0);
    return time;
}

static bool is_cpu(struct span word)
{
    return word.length > 2 && word.text[0] == '[' && end_of(word)[-1] == ']' &&
           skip_digits(word.text + 1 + (word.text[1] == '-')) == end_of(word) - 1;
}

static bool parse_period(struct span word, double *period)
{
    uint64_t value;
    if (!word.length || scan_unsigned(word.text, &value) != end_of(word))
        return false;
    *period = (double)value;
    return true;
}

static const char *scan_id(const char *text, int32_t *id)
{
    uint64_t value;
    const char *rest = scan_unsigned(text + (*text == '-'), &value);
    if (!rest || value > INT32_MAX)
        return NULL;
    *id = *text == '-' ? -1 : (int32_t)value;
    return rest;
}

static bool parse_ids(struct span word, struct sample_header *header)
{
    int32_t process = -1, thread = -1;
    const char *rest = scan_id(word.text, &thread);
    if (rest && *rest == '/') {
        process = thread;
        rest = scan_id(rest + 1, &thread);
    }
    if (rest != end_of(word))
        return false;
    header->process = process;
    header->thread = thread;
    return true;
}

/* Reads "COMM [PID/]TID [[CPU]]" leftwards. True if it has both a command and a thread. */
static bool parse_origin(const struct span *words, size_t count, struct sample_header *header)
{
    if (count && is_cpu(words[count - 1]))
        scan_id(words[--count].text + 1, &header->cpu);
    bool has_thread = count && parse_ids(words[count - 1], header);
    count -= has_thread;
    if (count)
        header->command = between(words[0].text, end_of(words[count - 1]));
    return has_thread && count;
}

static void parse_after_time(struct span rest, struct sample_header *header)
{
    struct span after_time = rest, word = take_word(&rest);
    double period = UNKNOWN;
    if (parse_period(word, &period))
        word = take_word(&rest);
    if (ends_in_colon(word)) {
        header->event = (struct span){word.text, word.length - 1};
    } else if (word.length &&
               !(known(period) && scan_hex(word.text, &(uint64_t){0}) == end_of(word))) {
        /* With no event, a lone number before a symbol is its address. */
        rest = after_time;
        period = UNKNOWN;
    } else {
        rest = between(word.text, end_of(rest));
    }
    header->period = period;
    header->rest = between(rest.text, end_of(rest));
}

/* With no time between them, the last of two numbers is the period. */
static bool parse_before_event(const struct span *words, size_t count, struct sample_header *header)
{
    struct sample_header with_period = *header;
    if (count && parse_period(words[count - 1], &with_period.period) &&
        parse_origin(words, count - 1, &with_period)) {
        *header = with_period;
        return true;
    }
    return parse_origin(words, count, header);
}

const struct sample_header empty_sample_header = {.command = {"", 0},
                                                  .event = {"", 0},
                                                  .rest = {"", 0},
                                                  .process = -1,
                                                  .thread = -1,
                                                  .period = UNKNOWN,
                                                  .cpu = -1};

bool parse_sample_header(struct span line, struct sample_header *header)
{
    struct span words[MOST_WORDS], rest = line;
    size_t count = 0;
    *header = empty_sample_header;
    for (; count < MOST_WORDS && rest.length; count++) {
        words[count] = take_word(&rest);
        if (ends_in_colon(words[count]) && is_time(words[count])) {
            parse_origin(words, count, header);
            parse_after_time(rest, header);
            header->has_time = true;
            header->time_ns = time_in_nanoseconds(words[count]);
            return true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct sample_header tried = *header;
        if (ends_in_colon(words[i]) && isalpha((unsigned char)*words[i].text) &&
            parse_before_event(words, i, &tried)) {
            *header = tried;
            header->event = (struct span){words[i].text, words[i].length - 1};
            header->rest = between(end_of(words[i]), end_of(line));
            return true;
        }
    }
    return false;
}

/* The module is the last balanced (...), if a blank comes before it. */
static struct span take_module(struct span *text)
{
    const char *end = end_of(*text);
    size_t depth = 0;
    for (const char *at = end; at > text->text && end[-1] == ')';) {
        at--;
        depth += *at == ')';
        if (*at != '(' || --depth)
            continue;
        if (at > text->text && !is_space_or_tab(at[-1]))
            break;
        *text = between(text->text, at);
        return between(at + 1, end - 1);
    }
    return (struct span){end, 0};
}

static struct span without_offset(struct span symbol)
{
    size_t length = symbol.length;
    while (length && isxdigit((unsigned char)symbol.text[length - 1]))
        length--;
    if (length > 3 && length < symbol.length && memcmp(symbol.text + length - 3, "+0x", 3) == 0)
        symbol.length = length - 3;
    return symbol;
}

bool parse_frame_text(struct span line, struct frame_text *frame)
{
    struct span address = take_word(&line);
    if (!address.length || scan_hex(address.text, &frame->address) != end_of(address))
        return false;
    line = between(line.text, end_of(line));
    frame->module = take_module(&line);
    frame->symbol = without_offset(line);
    return true;
}
