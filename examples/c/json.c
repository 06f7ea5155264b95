#include "json.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 1000 };

void fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("host: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _Exit(1); // a driver's threads may still be running
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) fail("out of memory");
    return memory;
}

static bool take(char **at, char c) {
    while (isspace((unsigned char)**at)) ++*at;
    if (**at != c) return false;
    ++*at;
    return true;
}

static void expect(char **at, char c) {
    if (!take(at, c)) fail("bad JSON: expected %c at \"%.20s\"", c, *at);
}

// Escapes are left as they are: only messages have any.
static const char *parse_string(char **at) {
    char *start = *at;
    for (; **at != '"'; ++*at) {
        if (**at == '\\') ++*at;
        if (!**at) fail("bad JSON: a string does not end");
    }
    *(*at)++ = '\0';
    return start;
}

static Json parse_value(char **at, int depth);

static void parse_items(char **at, Json *into, char end, int depth) {
    if (take(at, end)) return;
    size_t capacity = 0;
    do {
        const char *key = NULL;
        if (end == '}') {
            expect(at, '"');
            key = parse_string(at);
            expect(at, ':');
        }
        if (into->count == capacity) {
            capacity = 2 * capacity + 4;
            if (!(into->items = realloc(into->items, capacity * sizeof(Json)))) fail("out of memory");
        }
        into->items[into->count] = parse_value(at, depth + 1);
        into->items[into->count++].key = key;
    } while (take(at, ','));
    expect(at, end);
}

static Json parse_value(char **at, int depth) {
    Json value = {.present = true};
    if (depth > MAX_DEPTH) fail("bad JSON: it is nested too deeply");
    if (take(at, '{')) {
        parse_items(at, &value, '}', depth);
    } else if (take(at, '[')) {
        parse_items(at, &value, ']', depth);
    } else if (take(at, '"')) {
        value.text = parse_string(at);
    } else {
        // Integers need all 64 bits. Fractions occur only in a target's costs, which a host ignores.
        size_t length = strspn(*at, "0123456789+-.Eaeflnrstu");
        if (length == 0) fail("bad JSON: expected a value at \"%.20s\"", *at);
        value.number = **at == 't' ? 1 : strtoll(*at, NULL, 10);
        *at += length;
    }
    return value;
}

Json json_parse(char *text) { return parse_value(&text, 0); }

const Json *json_field(const Json *object, const char *key) {
    static const Json missing;
    for (size_t i = 0; i < object->count; i++) {
        if (object->items[i].key && strcmp(object->items[i].key, key) == 0) return &object->items[i];
    }
    return &missing;
}

int64_t json_number(const Json *object, const char *key) { return json_field(object, key)->number; }

const char *json_text(const Json *object, const char *key) {
    const char *text = json_field(object, key)->text;
    return text ? text : "";
}

bool json_is(const Json *object, const char *key, const char *text) { return strcmp(json_text(object, key), text) == 0; }

const Json *json_item(const Json *object, const char *key, int64_t i) {
    const Json *list = json_field(object, key);
    if (i < 0 || (size_t)i >= list->count) fail("bad plan: \"%s\" has no item %lld", key, (long long)i);
    return &list->items[i];
}
