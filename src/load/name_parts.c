#include "load/name_parts.h"

#include "prentice/number.h"

#include <string.h>
#include <strings.h>

enum { NUMBER_MARK = '\1' };

static const char separators[] = "._-+@,= ";

static bool is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

struct word {
    const char *text;
    size_t length;
    bool touches; /* the number follows with no separator */
};

static struct word word_before(const char *start, const char *number)
{
    const char *end = number > start && strchr(separators, number[-1]) ? number - 1 : number;
    const char *text = end;
    while (text > start && is_letter(text[-1]))
        text--;
    return (struct word){text, (size_t)(end - text), end == number && text < end};
}

static bool is_one_of(struct word word, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == word.length && strncasecmp(list, word.text, length) == 0)
            return true;
    }
    return false;
}

static bool is_date(const char *at)
{
    for (const char *shape = "20dd-dd-dd"; *shape; shape++, at++)
        if (*shape == 'd' ? !is_digit(*at) : *at != *shape)
            return false;
    return !is_digit(*at);
}

static bool is_in_date(const char *start, const char *number, size_t digits)
{
    enum { DATE_AND_TIME = sizeof "2031-04-05T06:07:" - 1 };
    for (size_t back = 0; back <= DATE_AND_TIME && back <= (size_t)(number - start); back++)
        if (is_date(number - back))
            return back == 0 || digits == 2;
    return false;
}

static enum number_role role_of(const char *start, const char *number, size_t digits,
                                enum number_role previous)
{
    struct word word = word_before(start, number);
    if (is_one_of(word, "rank pe proc task pid"))
        return NUMBER_PLAIN;
    if ((is_one_of(word, "slurm") && number[-1] == '-') || is_in_date(start, number, digits))
        return NUMBER_RUN;
    if (is_one_of(word, "node host nid"))
        return NUMBER_HOST;
    if (word.touches)
        return is_one_of(word, "report run job test try trial rep v version np omp threads o e")
                   ? NUMBER_LIKELY_RUN
                   : NUMBER_WORDED;
    if (is_one_of(word, "run try trial version np threads"))
        return NUMBER_MAYBE_RUN;
    bool continues = number - start >= 2 && number[-1] == '-' && is_digit(number[-2]);
    return continues && previous == NUMBER_WORDED ? NUMBER_WORDED : NUMBER_PLAIN;
}

static void add_number(struct name_parts *parts, const char *digits, enum number_role role)
{
    struct name_number number = {.role = role};
    if (!scan_unsigned(digits, &number.value))
        number.value = UINT64_MAX;
    vec_push(&parts->numbers, number);
    buffer_add_char(&parts->pattern, NUMBER_MARK);
}

/* In a directory's name only "3" and "rank3" are ranks: "out3" and "n16" are more likely runs. */
static void add_masked(struct name_parts *parts, const char *start, const char *end,
                       bool is_directory)
{
    enum number_role role = NUMBER_PLAIN;
    for (const char *at = start; at < end;) {
        const char *text = at;
        while (at < end && !is_digit(*at))
            at++;
        buffer_add_bytes(&parts->pattern, text, (size_t)(at - text));
        if (at == end)
            break;
        size_t digits = strspn(at, "0123456789");
        if (!is_directory)
            role = role_of(start, at, digits, role);
        else if (at == start || at[-1] == '/' ||
                 is_one_of(word_before(start, at), "rank r pe proc task"))
            role = NUMBER_PLAIN;
        else
            role = NUMBER_RUN;
        add_number(parts, at, role);
        at += digits;
    }
}

/* Keeps the first and last word and the numbers that stand alone: "perf.alpha.3.txt". */
static void add_without_hosts(struct name_parts *parts, const char *name)
{
    for (const char *at = name; *at;) {
        size_t length = strcspn(at, separators);
        const char *digits = starts_with(at, "rank") ? at + strlen("rank") : at;
        if (at > name && is_digit(*digits) && digits + strspn(digits, "0123456789") == at + length)
            add_number(parts, digits, role_of(name, digits, length, NUMBER_PLAIN));
        else if (at == name || !at[length])
            buffer_add_bytes(&parts->pattern, at, length);
        at += length + (at[length] != '\0');
    }
}

void name_parts_add(struct name_parts *parts, const char *path, enum looseness looseness)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    buffer_clear(&parts->pattern);
    if (looseness == LOOSE_DIRECTORIES)
        add_masked(parts, path, name, true);
    else
        buffer_add_bytes(&parts->pattern, path, (size_t)(name - path));

    if (starts_with(path, "/dev/fd/") || starts_with(path, "/proc/"))
        buffer_add(&parts->pattern, name); /* the shell's <(...) */
    else if (looseness == LOOSE_HOSTS)
        add_without_hosts(parts, name);
    else
        add_masked(parts, name, name + strlen(name), false);
}
