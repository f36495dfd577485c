/* Copying to the clipboard of the machine that the user sits at, with the OSC 52 sequence. */
#include "prentice/file.h"
#include "tui/terminal/terminal.h"

#include <stdlib.h>
#include <unistd.h>

static const char sequence_start[] = "\033]52;c;", sequence_end[] = "\a";

static void add_base64(struct buffer *out, const char *text, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < length ? (unsigned char)text[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out, at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
}

/* GNU screen does not know OSC 52, and prints whatever overflows its buffer for such sequences. It
 * does pass the content of "ESC P ... ESC \" on to the real terminal, so the sequence goes in
 * pieces that fit that buffer, which has a few hundred bytes. */
static void add_in_pieces(struct buffer *out, const struct buffer *base64)
{
    enum { PIECE_BYTES = 200 };
    buffer_format(out, "\033P%s\033\\", sequence_start);
    for (size_t at = 0; at < base64->length; at += PIECE_BYTES)
        buffer_format(out, "\033P%.*s\033\\", PIECE_BYTES, base64->data + at);
    buffer_format(out, "\033P%s\033\\", sequence_end);
}

/* tmux needs the plain sequence, and may also call itself "screen". Each sets a variable of its
 * own, but ssh forwards neither. Where it could be either, both forms are sent, and the window is
 * drawn again to remove what GNU screen may have printed. */
void terminal_copy(const char *text, size_t length)
{
    const char *term = getenv("TERM") ? getenv("TERM") : "";
    bool in_screen = getenv("STY") != NULL, in_tmux = getenv("TMUX") != NULL;
    bool is_screen = (in_screen && !in_tmux) || starts_with(term, "screen.");
    bool may_be_screen = in_screen || (starts_with(term, "screen") && !in_tmux);

    struct buffer base64 = {0}, out = {0};
    add_base64(&base64, text, length);
    if (is_screen || may_be_screen)
        add_in_pieces(&out, &base64);
    if (!is_screen)
        buffer_format(&out, "%s%s%s", sequence_start, buffer_text(&base64), sequence_end);
    file_write(STDOUT_FILENO, out.data, out.length);
    if (may_be_screen && !is_screen)
        terminal_forget_screen();
    free(base64.data);
    free(out.data);
}
