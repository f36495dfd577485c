/* The roofline in the explorer. */
#include "screen/screen.h"

#include <string.h>

#define PAGE fixture_path("advisor/synthetic-roofline.html")

Test(roofline_screen, a_page_opens_on_its_chart_and_the_cursor_tells_the_distance_to_the_roof)
{
    explore(PAGE);
    see("[^ Roofline]");
    see("[a]");
    see("0.1 FLOP/byte, 1 GFLOP/s: 2x below the DRAM roof (2)");
    see("Bytes are counted at L1");
    type("j");
    see("[b]");
    see("10 FLOP/byte, 10 GFLOP/s: 2x below the Scalar Add roof (20)");
    type("G");
    see("A roof of 20 GFLOP/s");
}

Test(roofline_screen, it_reads_in_ascii_and_at_any_size)
{
    explore("--ascii", "--peak-bandwidth", "5", PAGE);
    const char *screen = see("2x ABOVE the bandwidth roof");
    cr_expect(strstr(screen, "--- DP FMA"), "%s", screen);
    for (const char *at = screen; *at; at++)
        cr_assert((unsigned char)*at < 0x80, "%s", screen);
    screen_resize(40, 12);
    see_no("log scales");
    see("mix:42");
    screen_resize(60, 4);
    screen_resize(160, 50);
    see("Roof%");
}

Test(roofline_screen, enter_goes_to_the_line_of_the_loop)
{
    char source[64 * 2 + 1] = "";
    for (size_t line = 1; line <= 64; line++) {
        source[2 * line - 2] = line == 42 ? '@' : ';';
        source[2 * line - 1] = '\n';
    }
    scratch_write("src/tide.c", source);
    explore("--source-dir", "src", fixture_path("advisor/synthetic-project"));
    see_cursor_on("mix");
    type("^");
    see("[a]");
    type("\r");
    see("Source of mix");
    see_cursor_on("@");
    type("\177");
    see("[a]");
}
