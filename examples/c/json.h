// Just enough JSON for a launch plan, and the helpers that all the files share.
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Json {
    const char *key;    // in an object
    const char *text;   // of a string
    int64_t number;     // of an integer, or 1 for true
    struct Json *items; // of a list or an object
    size_t count;
    bool present;
} Json;

// Parses text in place. The tree lasts as long as the process.
Json json_parse(char *text);

// A field that is missing is 0, false or empty, as the format says.
const Json *json_field(const Json *object, const char *key);
int64_t json_number(const Json *object, const char *key);
const char *json_text(const Json *object, const char *key);
bool json_is(const Json *object, const char *key, const char *text);

// Item i of the list in a field. It is an error if there is none.
const Json *json_item(const Json *object, const char *key, int64_t i);

// Prints a message and exits with status 1.
_Noreturn void fail(const char *format, ...);

// Returns zeroed memory, or fails.
void *allocate(size_t count, size_t size);

#endif
