/* Themes, the keymap, and the pages that describe them. */
#include "support/harness.h"

#include "prentice/tui.h"
#include "tui/embedded.h"
#include "tui/keymap.h"
#include "tui/theme.h"

#include <stdlib.h>
#include <string.h>

static void use_scratch_configuration(void)
{
    setenv("XDG_CONFIG_HOME", scratch_path(""), 1);
    unsetenv("NO_COLOR");
}

TestSuite(config, .init = use_scratch_configuration);

Test(config, no_default_key_is_misspelt_or_taken_twice)
{
    struct keymap keymap;
    keymap_init(&keymap);
    cr_expect_null(keymap_action(&keymap, PRESS_NONE));
    for (const struct action *action = all_actions(); action->name; action++) {
        struct buffer keys = {0};
        keymap_add_keys(&keymap, action->name, SIZE_MAX, &keys);
        cr_expect_str_eq(buffer_text(&keys), action->keys);
        free(keys.data);
    }
    keymap_free(&keymap);
}

Test(config, every_role_is_in_every_theme_and_in_the_manual)
{
    const char *page = read_whole_file(PROJECT_ROOT "/docs/themes.md", NULL);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        cr_assert(theme_role_name(role), "role %d has no name", role);
        char *in_page = xformat("`%s`", theme_role_name(role));
        char *in_theme = xformat("\"%s\":", theme_role_name(role));
        cr_expect(strstr(page, in_page), "docs/themes.md lacks %s", in_page);
        for (const struct embedded *theme = embedded_themes; theme->name; theme++)
            cr_expect(strstr(theme->text, in_theme), "%s lacks %s", theme->name, in_theme);
        free(in_page);
        free(in_theme);
    }
}

Test(config, built_in_themes_suit_eight_colours_and_keep_the_background)
{
    static const char *const names[] = {"default", "dark", "light", "colour-blind", "monochrome"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct theme theme;
        struct error error = {0};
        cr_assert(theme_load(&theme, names[i], 8, &error), "%s", error.message);
        cr_expect(theme.looks[ROLE_CURSOR].styles & STYLE_REVERSE);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            cr_expect(theme.looks[role].colour < 8 &&
                      theme.looks[role].background == DEFAULT_COLOUR);
    }
}

/* Terminals brighten bold text, and bright green, yellow and cyan vanish on white. */
Test(config, themes_for_any_background_have_no_pale_text_in_eight_colours)
{
    enum { GREEN = 2, YELLOW = 3, CYAN = 6 };
    static const char *const names[] = {"default", "colour-blind", "light"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct theme theme;
        struct error error = {0};
        cr_assert(theme_load(&theme, names[i], 8, &error), "%s", error.message);
        for (enum role role = 0; role < ROLE_COUNT; role++) {
            int colour = theme.looks[role].colour;
            bool is_pale = colour == GREEN || colour == YELLOW || colour == CYAN;
            cr_expect_not(is_pale && theme.looks[role].styles & STYLE_BOLD, "%s of %s",
                          theme_role_name(role), names[i]);
        }
    }
}

Test(config, an_own_theme_lies_over_the_default)
{
    scratch_write("prentice/theme.json",
                  "{\"version\": 1, \"roles\": {\"bar\": {\"colour\": [208, \"yellow\"]}}}");
    struct theme theme;
    struct error error = {0};
    cr_assert(theme_load(&theme, NULL, 256, &error));
    cr_expect_eq(theme.looks[ROLE_BAR].colour, 208);
    cr_expect(theme.looks[ROLE_CURSOR].styles & STYLE_REVERSE);
    cr_assert(theme_load(&theme, NULL, 8, &error));
    cr_expect_eq(theme.looks[ROLE_BAR].colour, 3);
    setenv("NO_COLOR", "1", 1);
    cr_assert(theme_load(&theme, NULL, 256, &error));
    cr_expect_eq(theme.looks[ROLE_BAR].colour, DEFAULT_COLOUR);
}

Test(config, a_faulty_theme_is_named_and_not_half_applied)
{
    static const char *const cases[][2] = {
        {"{\n\"version\": 1,\n]", "mine.json:3: not valid JSON"},
        {"[]", "expected an object"},
        {"{\"version\": 2, \"roles\": {}}", "\"version\" must be 1"},
        {"{\"version\": 1, \"role\": {}}", "unknown key \"role\""},
        {"{\"version\": 1, \"roles\": {\"cursor\": {}, \"baz\": {}}}", "unknown role \"baz\""},
        {"{\"version\": 1, \"roles\": {\"bar\": {\"color\": 1}}}", "\"color\" of \"bar\""},
        {"{\"version\": 1, \"roles\": {\"bar\": {\"style\": [\"blink\"]}}}",
         "\"style\" of \"bar\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct theme theme;
        struct error error = {0};
        cr_expect_not(theme_load(&theme, scratch_write("mine.json", cases[i][0]), 256, &error));
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
        cr_expect(theme.looks[ROLE_CURSOR].styles & STYLE_REVERSE);
    }
}

Test(config, faulty_bindings_are_named_and_not_half_applied)
{
    static const char *const cases[][2] = {
        {"\"up\": [\"j\"], \"quit\": [\"Ctrl-C\"]", "\"Ctrl-C\" of \"quit\""},
        {"\"up\": [\"j\"], \"quit\": [\"j\"]", "both \"up\" and \"quit\""},
        {"\"up\": \"j\"", "\"up\" must be a list"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = xformat("{\"version\": 1, \"keys\": {%s}}", cases[i][0]);
        scratch_write("prentice/keys.json", text);
        free(text);
        struct keymap keymap;
        struct error error = {0};
        keymap_init(&keymap);
        cr_expect_not(keymap_load(&keymap, &error));
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
        cr_expect_str_eq(keymap_action(&keymap, 'j')->name, "down");
        keymap_free(&keymap);
    }
}
