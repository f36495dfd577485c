/* XML through libxml2's push parser. It is fed clean lines, so encodings are settled before it
 * sees them, and text before and after the document is passed over. */
#include "input/input.h"
#include "prentice/bounds.h"
#include "prentice/structured.h"
#include "prentice/text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 256 << 20, MOST_NESTING = 2 * MAX_DEPTH };
enum { CHUNK_BYTES = 64 << 10 }; /* given to the parser at a time */

struct xml {
    struct input *input;
    const struct xml_handlers *handlers;
    void *context;
    xmlParserCtxt *parser;
    uint64_t lines_before;
    size_t depth;
    bool complete, stopped;
    struct buffer text, values;
    VEC(const char *) attributes;
};

static void *resize(void *block, size_t size)
{
    return xrealloc(block, size, 1);
}

/* With its own allocator, libxml2 would report a lack of memory as a syntax error. */
__attribute__((constructor)) static void give_libxml2_our_allocator(void)
{
    xmlMemSetup(free, xmalloc, resize, xstrdup);
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char *const *at = element->attributes; *at; at += 2)
        if (strcmp(at[0], name) == 0)
            return at[1];
    return NULL;
}

/* Makes input_error() name the parser's line, which lags behind the lines fed to it. */
static void point_at_parser(struct xml *xml)
{
    input_set_line_number(xml->input,
                          xml->lines_before + (uint64_t)xmlSAX2GetLineNumber(xml->parser));
}

static void stop(struct xml *xml)
{
    xml->stopped = true;
    xmlStopParser(xml->parser);
}

static void refuse(struct xml *xml, const char *reason)
{
    point_at_parser(xml);
    input_error(xml->input, "%s", reason);
    stop(xml);
}

/* With entity substitution off, libxml2 gives each "&" of an attribute as "&#38;". Undo that. */
static void add_value(struct buffer *values, const char *at, const char *end)
{
    static const char ampersand[] = "&#38;";
    const size_t length = sizeof ampersand - 1;
    for (const char *found; (found = memmem(at, (size_t)(end - at), ampersand, length));) {
        buffer_add_bytes(values, at, (size_t)(found - at) + 1);
        at = found + length;
    }
    buffer_add_bytes(values, at, (size_t)(end - at));
    buffer_add_char(values, '\0');
}

static void collect_attributes(struct xml *xml, const xmlChar **parts, size_t count)
{
    enum { NAME, VALUE = 3, VALUE_END, PART_COUNT };
    buffer_clear(&xml->values);
    for (size_t i = 0; i < count; i++)
        add_value(&xml->values, (const char *)parts[i * PART_COUNT + VALUE],
                  (const char *)parts[i * PART_COUNT + VALUE_END]);
    xml->attributes.count = 0;
    const char *value = buffer_text(&xml->values);
    for (size_t i = 0; i < count; i++, value += strlen(value) + 1) {
        vec_push(&xml->attributes, (const char *)parts[i * PART_COUNT + NAME]);
        vec_push(&xml->attributes, value);
    }
    vec_push(&xml->attributes, NULL);
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    struct xml *xml = context;
    buffer_clear(&xml->text);
    if (++xml->depth > MOST_NESTING) {
        refuse(xml, "the XML is nested more deeply than the limit allows");
    } else if (xml->handlers->start) {
        /* Leave out the attributes that a DTD supplies by default, which come last. */
        collect_attributes(xml, attributes, (size_t)(attribute_count - defaulted_count));
        point_at_parser(xml);
        struct xml_element element = {(const char *)name, xml->attributes.items};
        if (!xml->handlers->start(xml->context, &element))
            stop(xml);
    }
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    struct xml *xml = context;
    if (xml->stopped)
        return;
    point_at_parser(xml);
    bool ok = !xml->handlers->end ||
              xml->handlers->end(xml->context, (const char *)name, buffer_text(&xml->text));
    buffer_clear(&xml->text);
    xml->complete = --xml->depth == 0 && ok;
    if (xml->complete || !ok)
        stop(xml);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct xml *xml = context;
    if (xml->text.length > MOST_TEXT_BYTES)
        refuse(xml, "an XML element holds more text than the limit of 256 MiB");
    else
        buffer_add_bytes(&xml->text, text, (size_t)length);
}

static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      /* NOLINTNEXTLINE(readability-non-const-parameter): libxml2's signature */
                      const xmlChar *system_id, xmlChar *content)
{
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    refuse(context, "the XML declares entities, which no profiler writes and which are not read");
}

static bool starts_document(const char *at)
{
    return at[0] == '<' && (at[1] == '?' || at[1] == '!' || at[1] == '_' ||
                            ((at[1] | 0x20) >= 'a' && (at[1] | 0x20) <= 'z'));
}

static void report_malformed(struct xml *xml, bool at_end)
{
    const xmlError *cause = xmlCtxtGetLastError(xml->parser);
    const char *message = cause && cause->message ? cause->message : "unknown cause";
    if (at_end) {
        input_error(xml->input, "the XML ends before its last tag: the file is cut short");
    } else {
        point_at_parser(xml);
        input_error(xml->input, "malformed XML: %.*s", (int)strcspn(message, "\n"), message);
    }
}

static void feed(struct xml *xml, const struct buffer *chunk, bool is_last)
{
    uint64_t line_number = input_line_number(xml->input);
    xmlParseChunk(xml->parser, buffer_text(chunk), (int)chunk->length, is_last);
    if (!xml->stopped && (is_last || !xml->parser->wellFormed))
        report_malformed(xml, is_last);
    input_set_line_number(xml->input, line_number);
}

static void feed_lines(struct xml *xml, const char *first_line)
{
    struct input *input = xml->input;
    struct buffer chunk = {0};
    buffer_add(&chunk, first_line);
    for (bool more = true; more && !xml->stopped && !input_failed(input);) {
        const char *line = input_line(input);
        more = line != NULL;
        if (more) {
            buffer_add_char(&chunk, '\n');
            buffer_add_bytes(&chunk, line, input_line_length(input));
        }
        if (!more || chunk.length >= CHUNK_BYTES) {
            feed(xml, &chunk, false);
            buffer_clear(&chunk);
        }
    }
    if (!xml->stopped && !input_failed(input))
        feed(xml, &chunk, true);
    free(chunk.data);
}

bool xml_parse(struct input *input, const struct xml_handlers *handlers, void *context)
{
    const char *line;
    while ((line = input_line(input)) && !starts_document(skip_blanks(line)))
        continue;
    if (!line)
        return diagnostics_fail(input_diagnostics(input), "holds no XML document");

    struct xml xml = {.input = input,
                      .handlers = handlers,
                      .context = context,
                      .lines_before = input_line_number(input) - 1};
    xmlSAXHandler events = {.initialized = XML_SAX2_MAGIC,
                            .startElementNs = on_start,
                            .endElementNs = on_end,
                            .characters = on_text,
                            .ignorableWhitespace = on_text,
                            .cdataBlock = on_text,
                            .entityDecl = on_entity};
    xmlInitParser();
    xml.parser = xmlCreatePushParserCtxt(&events, &xml, NULL, 0, NULL);
    if (!xml.parser)
        memory_exhausted();
    xmlCtxtUseOptions(xml.parser, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_IGNORE_ENC |
                                      XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    feed_lines(&xml, skip_blanks(line));

    xmlFreeDoc(xml.parser->myDoc); /* libxml2 makes one to hold declarations */
    xmlFreeParserCtxt(xml.parser);
    free(xml.text.data);
    free(xml.values.data);
    free(xml.attributes.items);
    return xml.complete && !input_failed(input);
}
