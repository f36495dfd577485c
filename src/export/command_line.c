/* A query as the options that give it. */
#include "prentice/export.h"
#include "prentice/view.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *export_statistic_word(size_t index)
{
    static const char *const words[] = {"mean", "sum", "min", "max"};
    return index < COUNT_OF(words) ? words[index] : NULL;
}

const char *export_across_word(size_t index)
{
    static const char *const words[] = {"rank", "thread"};
    return index < COUNT_OF(words) ? words[index] : NULL;
}

const char *export_grouping_word(size_t index)
{
    static const char *const words[] = {"function", "group", "module", "file"};
    return index < COUNT_OF(words) ? words[index] : NULL;
}

const char *export_chart_word(size_t index)
{
    static const char *const words[] = {"none", "rank", "sorted", "histogram", "heat"};
    return index < COUNT_OF(words) ? words[index] : NULL;
}

static bool is_harmless(const char *word)
{
    struct buffer safe = {0};
    buffer_add_safe(&safe, word);
    bool harmless = same_text(buffer_text(&safe), word);
    free(safe.data);
    return harmless;
}

/* $'...' of bash, zsh and ksh, which spells every byte in plain characters. */
static void add_escaped_word(const char *word, struct buffer *out)
{
    buffer_add(out, "$'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\')
            buffer_format(out, "\\%03o", *at);
        else
            buffer_add_char(out, (char)*at);
    }
    buffer_add_char(out, '\'');
}

void export_shell_word(const char *word, struct buffer *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add(out, word);
    } else if (!is_harmless(word)) {
        add_escaped_word(word, out);
    } else {
        buffer_add_char(out, '\'');
        for (; *word; word++) {
            if (*word == '\'')
                buffer_add(out, "'\\'");
            buffer_add_char(out, *word);
        }
        buffer_add_char(out, '\'');
    }
}

static void add_flag(struct buffer *out, const char *option, bool given)
{
    if (given)
        buffer_format(out, " --%s", option);
}

static void add_option(struct buffer *out, const char *option, const char *value)
{
    if (!value)
        return;
    buffer_format(out, " --%s ", option);
    export_shell_word(value, out);
}

static void add_number(struct buffer *out, const char *option, double value)
{
    if (value > 0)
        add_option(out, option, format_exact(value).text);
}

static void add_path_id(struct buffer *out, const char *option, path_id path)
{
    if (path != NO_PATH)
        buffer_format(out, " --%s %" PRIx64, option, path);
}

static void add_settings(const struct analysis_settings *settings, struct buffer *out)
{
    add_option(out, "metric", settings->metric);
    if (settings->statistic != STAT_MEAN)
        add_option(out, "stat", export_statistic_word(settings->statistic));
    add_option(out, "ranks", settings->ranks);
    if (!same_text(settings->threads, "all"))
        add_option(out, "threads", settings->threads);
    if (settings->by != BY_RANK)
        add_option(out, "by", export_across_word(settings->by));
    add_option(out, "focus", settings->focus);
    add_path_id(out, "focus-path", settings->focus_path);
    add_option(out, "hide", settings->hide);
    add_flag(out, "fold-mpi", settings->fold_mpi);
}

static void add_selection(const struct selection *selection, struct buffer *out)
{
    add_option(out, "function", selection->function);
    add_option(out, "file", selection->file);
    if (selection->path != NO_PATH)
        add_path_id(out, "path-id", selection->path);
    else
        add_option(out, "path", selection->path_names);
    if (selection->line_file) {
        char *place = xformat("%s:%d", selection->line_file, selection->line);
        add_option(out, "line", place);
        free(place);
    }
    add_option(out, "counter", selection->counter);
}

/* Another view's order and folds mean nothing in the tree, nor does its filter unless its rows are
 * functions. */
void export_ask_for_stacks(struct query *query)
{
    if (query->view != VIEW_TREE && query->view != VIEW_FLAME) {
        query->sort = NULL;
        query->limit = query->toggled_count = 0;
        query->depth = 0;
        if (query->view != VIEW_FLAT && query->view != VIEW_DIFF)
            query->filter = NULL;
    }
    query->view = VIEW_TREE;
}

void export_query_options(const struct query *query, struct buffer *out)
{
    add_option(out, "view", view_info(query->view)->name);
    add_settings(&query->settings, out);
    add_selection(&query->selection, out);
    add_option(out, "sort", query->sort);
    add_option(out, "filter", query->filter);
    add_number(out, "limit", (double)query->limit);
    add_number(out, "depth", query->depth);
    for (size_t i = 0; i < query->toggled_count; i++)
        buffer_format(out, "%s%" PRIx64, i ? "," : " --toggle ", query->toggled[i]);
    add_number(out, "threshold", query->threshold);
    if (query->grouping != GROUP_BY_FUNCTION)
        add_option(out, "group-by", export_grouping_word(query->grouping));
    add_flag(out, "whole-file", query->whole_file);
    add_flag(out, "short-names", query->short_names);
    if (query->chart != CHART_NONE)
        add_option(out, "chart", export_chart_word(query->chart));
    add_flag(out, "weak", query->weak_scaling);
    for (size_t i = 0; i < query->source_dir_count; i++)
        add_option(out, "source-dir", query->source_dirs[i]);
}
