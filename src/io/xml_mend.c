#include "io/xml_mend.h"

#include <string.h>

#include "base/strings.h"
#include "base/vec.h"

enum { MOST_NAMES = 16 };

typedef struct mender {
    sn_span rest;
    char *out; /* NULL while the size is being counted. */
    size_t size;
    bool has_entities; /* The file defines references of its own. */
} mender;

static bool is_next(const mender *m, const char *text) {
    return sn_span_size(m->rest) >= strlen(text) && !memcmp(m->rest.at, text, strlen(text));
}

static void put(mender *m, const char *text, size_t size) {
    if (m->out)
        memcpy(m->out + m->size, text, size);
    m->size += size;
}

/* Moves on to `end`, and leaves spaces for all that is passed, or only for its control characters. */
static void pass(mender *m, const char *end, bool blank) {
    size_t size = (size_t)(end - m->rest.at);
    for (size_t i = 0; m->out && i < size; i++) {
        char c = m->rest.at[i];
        m->out[m->size + i] = (char)((blank || sn_is_space(c)) && c != '\n' && c != '\r' ? ' ' : c);
    }
    m->size += size;
    m->rest.at = end;
}

/* What is never closed is left for Expat to refuse. */
static void pass_through(mender *m, const char *closer, bool blank) {
    const char *end = sn_find_bytes(m->rest.at + 2, sn_span_size(m->rest) - 2, closer, strlen(closer));
    pass(m, end ? end + strlen(closer) : m->rest.end, blank && end);
}

static bool begins_reference(const mender *m) {
    static const char *const known[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (int i = 0; i < SN_COUNT(known); i++)
        if (is_next(m, known[i]))
            return true;
    const char *at = m->rest.at + 1;
    while (at < m->rest.end && !sn_is_space(*at) && !strchr("&;<>\"'", *at))
        at++;
    return at < m->rest.end && *at == ';' && (m->has_entities || m->rest.at[1] == '#');
}

/* Up to `closer`: the quote that ends a value, or the "<" that ends an element's text. */
static void pass_text(mender *m, char closer) {
    while (m->rest.at < m->rest.end && *m->rest.at != closer) {
        const char *end = m->rest.at;
        while (end < m->rest.end && *end != closer && *end != '&' && *end != '<')
            end++;
        if (end > m->rest.at || (*end == '&' && begins_reference(m))) {
            pass(m, end + (end == m->rest.at), false);
        } else {
            const char *escape = *m->rest.at++ == '&' ? "&amp;" : "&lt;";
            put(m, escape, strlen(escape));
        }
    }
}

/* The word before an "=", where the text ends in one. */
static sn_span attribute_name(sn_span text) {
    text = sn_span_trim(text);
    if (text.at == text.end || text.end[-1] != '=')
        return (sn_span){text.end, text.end};
    text = sn_span_trim((sn_span){text.at, text.end - 1});
    const char *start = text.end;
    while (start > text.at && !sn_is_space(start[-1]))
        start--;
    return (sn_span){start, text.end};
}

static void pass_tag(mender *m) {
    sn_span names[MOST_NAMES];
    for (int count = 0;;) {
        const char *quote = m->rest.at + (*m->rest.at == '<');
        while (quote < m->rest.end && !strchr("\"'<>", *quote))
            quote++;
        const char *end = quote < m->rest.end && *quote != '<' && *quote != '>'
                              ? memchr(quote + 1, *quote, (size_t)(m->rest.end - quote - 1))
                              : NULL;
        if (!end) {
            pass(m, quote, false);
            return;
        }
        sn_span name = attribute_name((sn_span){m->rest.at, quote});
        bool again = false;
        for (int i = 0; i < count; i++)
            again |= sn_spans_match(names[i], name);
        if (!again && name.at < name.end && count < MOST_NAMES)
            names[count++] = name;
        pass(m, again ? name.at : quote + 1, false);
        if (!again)
            pass_text(m, *quote);
        pass(m, end + 1, again);
        if (m->rest.at == m->rest.end || *m->rest.at == '<')
            return;
    }
}

static void pass_all(mender *m) {
    while (m->rest.at < m->rest.end) {
        if (*m->rest.at != '<')
            pass_text(m, '<');
        else if (is_next(m, "<!--"))
            pass_through(m, "-->", true);
        else if (is_next(m, "<![CDATA["))
            pass_through(m, "]]>", false);
        else if (is_next(m, "<?") || is_next(m, "<!ATTLIST"))
            pass_through(m, is_next(m, "<?") ? "?>" : ">", true);
        else if (is_next(m, "<!ENTITY")) {
            m->has_entities = true;
            pass_through(m, ">", false);
        } else
            pass_tag(m);
    }
}

char *sn_xml_mend(sn_span text, sn_pool *pool) {
    mender counted = {.rest = text};
    pass_all(&counted);
    mender m = {.rest = text, .out = SN_RAW(pool, char, counted.size + 1)};
    if (m.out) {
        pass_all(&m);
        m.out[m.size] = '\0';
    }
    return m.out;
}
