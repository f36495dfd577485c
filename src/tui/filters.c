/* Filters and the other steps that narrow what the panes show. Back undoes each. */
#include "tui/explorer.h"

#include "prentice/rank_set.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_pattern(struct explorer *explorer, const char *answer)
{
    struct error error = {0};
    if (!answer || pattern_is_valid(answer, &error))
        return true;
    explorer_complain(explorer, "%c%s", toupper(*error.message), error.message + 1);
    return false;
}

static bool set_pattern(struct explorer *explorer, const char **pattern, const char *answer)
{
    if (!is_pattern(explorer, answer))
        return false;
    state_remember(explorer);
    *pattern = answer;
    return true;
}

static bool accept_filter(struct explorer *explorer, const char *answer)
{
    return set_pattern(explorer, &pane_place(explorer, explorer_focus(explorer))->filter, answer);
}

void filters_filter(struct explorer *explorer)
{
    static const struct question question = {.label = "Filter:",
                                             .hint = "a regular expression; none for all rows",
                                             .accept = accept_filter};
    dialog_ask(explorer, &question, pane_place(explorer, explorer_focus(explorer))->filter);
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    (void)context;
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

const char *ranks_of_host(struct explorer *explorer, const char *host)
{
    const struct profile *profile = run_profile(&explorer->run);
    VEC(int32_t) numbers = {0};
    for (size_t i = 0; i < profile->ranks.count; i++)
        if (same_text(profile->ranks.items[i].host, host))
            vec_push(&numbers, profile->ranks.items[i].number);
    sort_items(numbers.items, numbers.count, sizeof *numbers.items, compare_ranks, NULL);
    struct rank_set set = {0};
    for (size_t i = 0; i < numbers.count; i++)
        rank_set_add(&set, numbers.items[i], numbers.items[i]);
    struct buffer list = {0};
    rank_set_format(&set, 0, &list);
    const char *kept = numbers.count ? explorer_keep(explorer, buffer_text(&list)) : NULL;
    free(list.data);
    rank_set_free(&set);
    free(numbers.items);
    return kept;
}

/* The chart is about to show other ranks, so its zoom and cursor no longer hold. */
static void widen_chart_ranks(struct state *state)
{
    state->chart_ranks = (struct chart_ranks){
        state->query.settings.ranks, state->query.settings.threads, state->query.settings.by};
    state->chart = (struct chart_state){.kind = state->chart.kind};
    state->range_start = -1;
}

static bool accept_ranks(struct explorer *explorer, const char *answer)
{
    bool all = !answer || same_text(answer, "all");
    const char *ranks = all                    ? NULL
                        : is_rank_list(answer) ? answer
                                               : ranks_of_host(explorer, answer);
    if (!all && !ranks) {
        explorer_complain(explorer, "%s is neither a list such as 0,4-7 nor a host of this run",
                          answer);
        return false;
    }
    state_remember(explorer);
    explorer->state.query.settings.ranks = ranks;
    widen_chart_ranks(&explorer->state);
    return true;
}

void filters_ranks(struct explorer *explorer)
{
    static const struct question question = {
        .label = "Ranks:", .hint = "0,4-7 or a host; none for all", .accept = accept_ranks};
    dialog_ask(explorer, &question, explorer->state.query.settings.ranks);
}

static bool accept_threads(struct explorer *explorer, const char *answer)
{
    if (same_text(answer, "all"))
        answer = NULL;
    if (answer && !same_text(answer, "main") && !is_rank_list(answer)) {
        explorer_complain(explorer, "%s is not all, main or a list such as 0,4-7", answer);
        return false;
    }
    state_remember(explorer);
    explorer->state.query.settings.threads = answer;
    widen_chart_ranks(&explorer->state);
    return true;
}

void filters_threads(struct explorer *explorer)
{
    static const struct question question = {
        .label = "Threads:", .hint = "main or 0,4-7; none for all", .accept = accept_threads};
    const char *threads = explorer->state.query.settings.threads;
    dialog_ask(explorer, &question, same_text(threads, "all") ? NULL : threads);
}

static bool accept_window(struct explorer *explorer, const char *answer)
{
    struct time_span window = {0};
    if (answer && !time_span_parse(answer, &window)) {
        explorer_complain(explorer, "%s is not a start and a later end, such as 1.5:4", answer);
        return false;
    }
    state_remember(explorer);
    explorer->state.query.settings.window = window;
    return true;
}

void filters_window(struct explorer *explorer)
{
    static const struct question question = {
        .label = "Window (s):", .hint = "1.5:4, 1.5: or :4; none for all", .accept = accept_window};
    const struct analysis_settings *settings = &explorer->state.query.settings;
    if (!profile_times(run_profile(&explorer->run)).offered) {
        explorer_say(explorer, "This report holds no times");
        return;
    }
    struct buffer present = {0};
    if (settings_have_window(settings))
        time_span_add_exact(settings->window, &present);
    dialog_ask(explorer, &question, present.data);
    free(present.data);
}

void filters_compare_across(struct explorer *explorer, enum across by)
{
    struct state *state = &explorer->state;
    if (state->chart_ranks.by == by)
        return;
    state->query.settings.by = by;
    widen_chart_ranks(state);
}

void filters_across(struct explorer *explorer)
{
    struct state *state = &explorer->state;
    state_remember(explorer);
    filters_compare_across(explorer, state->chart_ranks.by == BY_RANK ? BY_THREAD : BY_RANK);
    explorer_say(explorer, "Comparing across %ss", across_word(state->query.settings.by));
}

static const char *exact_pattern(struct explorer *explorer, const char *earlier, const char *name)
{
    struct buffer pattern = {0};
    buffer_format(&pattern, "%s%s^", earlier ? earlier : "", earlier ? "|" : "");
    pattern_add_literal(&pattern, name);
    buffer_add_char(&pattern, '$');
    const char *kept = explorer_keep(explorer, pattern.data);
    free(pattern.data);
    return kept;
}

void filters_focus(struct explorer *explorer)
{
    struct state *state = &explorer->state;
    if (!has_call_paths(explorer) || !state->query.selection.function) {
        explorer_say(explorer, state->query.selection.function
                                   ? "This report has no call paths to focus on"
                                   : "Select a function first");
        return;
    }
    state_remember(explorer);
    if (state->query.selection.path != NO_PATH)
        state->query.settings.focus_path = state->query.selection.path;
    else
        state->query.settings.focus =
            exact_pattern(explorer, NULL, state->query.selection.function);
}

static bool accept_focus(struct explorer *explorer, const char *answer)
{
    if (!set_pattern(explorer, &explorer->state.query.settings.focus, answer))
        return false;
    explorer->state.query.settings.focus_path = NO_PATH;
    return true;
}

void filters_focus_pattern(struct explorer *explorer)
{
    static const struct question question = {.label = "Focus:",
                                             .hint = "a regular expression; none for all paths",
                                             .accept = accept_focus};
    dialog_ask(explorer, &question, explorer->state.query.settings.focus);
}

static bool accept_hide(struct explorer *explorer, const char *answer)
{
    return set_pattern(explorer, &explorer->state.query.settings.hide, answer);
}

static void choose_hide(struct explorer *explorer, size_t index)
{
    static const struct question question = {
        .label = "Hide:", .hint = "functions, modules or groups", .accept = accept_hide};
    const char *name = explorer->popup.items.items[index].value;
    if (name)
        accept_hide(explorer, exact_pattern(explorer, explorer->state.query.settings.hide, name));
    else
        dialog_ask(explorer, &question, explorer->state.query.settings.hide);
}

static void offer_to_hide(struct explorer *explorer, const char *kind, const char *name)
{
    if (name)
        popup_add(&explorer->popup, name, kind, explorer_keep(explorer, name));
}

void filters_hide(struct explorer *explorer)
{
    const struct profile *profile = run_profile(&explorer->run);
    uint32_t id = explorer->state.query.selection.function_id;
    struct popup *popup = dialog_popup(explorer, "Hide, and charge the caller", choose_hide);
    if (id < profile->functions.count) {
        offer_to_hide(explorer, "this module", profile->functions.items[id].module);
        offer_to_hide(explorer, "this function", profile->functions.items[id].name);
        offer_to_hide(explorer, "this group", profile->functions.items[id].group);
    }
    popup_add(popup, "Other...", "type or change the pattern", NULL);
}

void filters_fold_mpi(struct explorer *explorer)
{
    state_remember(explorer);
    explorer->state.query.settings.fold_mpi = !explorer->state.query.settings.fold_mpi;
}

static bool accept_threshold(struct explorer *explorer, const char *answer)
{
    double percent = 0;
    const char *rest = answer ? scan_number(skip_blanks(answer), &percent) : "";
    if (!rest || !(is_blank(rest) || same_text(rest, "%")) || percent < 0 || percent > 100) {
        explorer_complain(explorer, "%s is not a percentage from 0 to 100", answer);
        return false;
    }
    state_remember(explorer);
    explorer->state.query.threshold = percent;
    return true;
}

void filters_threshold(struct explorer *explorer)
{
    static const struct question question = {.label = "Hide rows below (%):",
                                             .hint = "on every rank; none for all rows",
                                             .accept = accept_threshold};
    double threshold = explorer->state.query.threshold;
    struct number_text text = format_exact(threshold);
    dialog_ask(explorer, &question, threshold > 0 ? text.text : NULL);
}

void filters_short_names(struct explorer *explorer)
{
    state_remember(explorer);
    explorer->state.query.short_names = !explorer->state.query.short_names;
    explorer_say(explorer,
                 explorer->state.query.short_names
                     ? "Template arguments are folded; %s shows a name in full"
                     : "Template arguments show where there is room; %s shows a name in full",
                 explorer_key(explorer, "details"));
}

void filters_reset(struct explorer *explorer)
{
    struct state *state = &explorer->state;
    state_remember(explorer);
    state->query.settings = (struct analysis_settings){.metric = state->query.settings.metric,
                                                       .statistic = state->query.settings.statistic,
                                                       .by = state->query.settings.by};
    widen_chart_ranks(state);
    state->query.threshold = 0;
    state->query.work = WORK_AUTO;
    state->flame.zoom = NO_PATH;
    state->timeline.viewport = (struct viewport){.time = state->timeline.viewport.time};
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        state->places[i].filter = NULL;
        state->places[i].limit = 0;
    }
}
