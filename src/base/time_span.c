#include "prentice/time_span.h"

#include "prentice/number.h"

#include <stdio.h>

enum { NANOSECOND_DECIMALS = 9 };

/* Leaves `time` as it is if no number follows. Returns the text after it. */
static const char *scan_seconds(const char *text, nanoseconds *time)
{
    const double most_seconds = 1e9; /* 31 years, well within what nanoseconds can count */
    double seconds;
    const char *rest = scan_number(skip_blanks(text), &seconds);
    if (!rest)
        return skip_blanks(text);
    *time = llround(fmax(-most_seconds, fmin(seconds, most_seconds)) * NANOSECONDS_PER_SECOND);
    return skip_blanks(rest);
}

bool time_span_parse(const char *text, struct time_span *span)
{
    *span = ALL_TIME;
    const char *colon = scan_seconds(text, &span->from);
    return *colon == ':' && !*scan_seconds(colon + 1, &span->to) && span->from < span->to;
}

/* Without trailing zeros. */
static void add_seconds(nanoseconds time, int decimals, struct buffer *out)
{
    double scale = pow(10, decimals);
    struct number_text text;
    int length = snprintf(text.text, sizeof text.text, "%.*f", decimals,
                          round(to_seconds(time) * scale) / scale);
    while (text.text[length - 1] == '0')
        length--;
    buffer_add_bytes(out, text.text, (size_t)length - (text.text[length - 1] == '.'));
}

void time_span_add_exact(struct time_span span, struct buffer *out)
{
    if (span.from != INT64_MIN)
        add_seconds(span.from, NANOSECOND_DECIMALS, out);
    buffer_add_char(out, ':');
    if (span.to != INT64_MAX)
        add_seconds(span.to, NANOSECOND_DECIMALS, out);
}

/* Enough to give the span's length to three digits: 3 for 0.3 s, 6 for 400 microseconds. */
static int decimals_for(struct time_span span)
{
    int decimals = NANOSECOND_DECIMALS;
    for (double length = (double)span.to - (double)span.from; length >= 1000 && decimals > 1;
         length /= 10)
        decimals--;
    return decimals;
}

void time_span_describe(struct time_span span, struct buffer *out)
{
    if (span.from == INT64_MIN && span.to == INT64_MAX) {
        buffer_add(out, "all times");
        return;
    }
    if (span.from == INT64_MIN) {
        buffer_add(out, "until ");
        add_seconds(span.to, NANOSECOND_DECIMALS, out);
    } else if (span.to == INT64_MAX) {
        buffer_add(out, "from ");
        add_seconds(span.from, NANOSECOND_DECIMALS, out);
    } else {
        add_seconds(span.from, decimals_for(span), out);
        buffer_add(out, " to ");
        add_seconds(span.to, decimals_for(span), out);
    }
    buffer_add(out, " s");
}
