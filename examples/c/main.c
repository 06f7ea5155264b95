// A host in C for the files of `spvgen compile`. It follows docs/plan-format.md, and links only Vulkan.
//
//     cc -O2 -o host *.c -lvulkan
//     ./host OUT.spv a.bin 7x3=b.bin
//
// An input is a file of raw elements, as numpy's tofile writes. If its shape is dynamic, that comes first.
// The results go to result0.bin and so on, and the memref arguments to arg0.bin and so on.
//
// It does not check the checksums in the plan, so give it only files that were written together.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plan.h"

// Returns the content with a 0 after it.
static char *read_file(const char *path, int64_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0 || (*size = ftell(file)) < 0) fail("cannot read %s", path);
    rewind(file);
    char *content = allocate((size_t)*size + 1, 1);
    if (fread(content, 1, (size_t)*size, file) != (size_t)*size) fail("cannot read %s", path);
    fclose(file);
    return content;
}

// Reads the file that has another extension in place of ".spv".
static char *read_beside(const char *spv, const char *extension, int64_t *size) {
    size_t stem = strlen(spv);
    if (stem >= 4 && strcmp(spv + stem - 4, ".spv") == 0) stem -= 4;
    char *path = allocate(stem + strlen(extension) + 1, 1);
    strcat(memcpy(path, spv, stem), extension);
    char *content = read_file(path, size);
    free(path);
    return content;
}

static Range *load_globals(const Json *plan, const char *spv) {
    const Json *list = json_field(plan, "globals");
    Range *globals = allocate(list->count, sizeof *globals);
    int64_t data_size = 0;
    char *data = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const Json *global = &list->items[i];
        int64_t size = json_number(global, "size"), offset = json_number(global, "offset");
        globals[i] = range_new(size);
        if (json_field(global, "offset")->present) {
            if (!data) data = read_beside(spv, ".data", &data_size);
            if (offset < 0 || offset > data_size - size) fail("global %zu is outside the .data file", i);
            memcpy(range_at(globals[i], 0, size), data + offset, (size_t)size);
        }
        const char *hex = json_text(global, "hex");
        for (int64_t at = 0; hex[0] && hex[1]; at++, hex += 2) {
            *range_at(globals[i], at, 1) = (uint8_t)strtol((char[]){hex[0], hex[1], 0}, NULL, 16);
        }
    }
    free(data);
    return globals;
}

// Reads an input, which is PATH or SHAPE=PATH.
static Value load_argument(const Json *type, const char *input) {
    const Json *shape = json_field(type, "shape");
    const char *equals = strchr(input, '='), *at = input;
    Value value = {.rank = shape->count};
    if (value.rank > MAX_RANK) fail("%s has too many dimensions", input);
    for (size_t d = 0; d < value.rank; d++) {
        int64_t declared = value.shape[d] = shape->items[d].number;
        if (equals) {
            char *end;
            value.shape[d] = strtoll(at, &end, 10);
            if (*end != (d + 1 < value.rank ? 'x' : '=')) fail("%s: the shape must have %zu sizes", input, value.rank);
            at = end + 1;
        }
        if (value.shape[d] < 0) fail("%s: the shape is dynamic, so write it first, as in 2x3=%s", input, input);
        if (declared >= 0 && declared != value.shape[d]) fail("%s: size %zu must be %lld", input, d, (long long)declared);
    }
    int64_t size;
    char *content = read_file(equals ? equals + 1 : input, &size);
    if (size != value_size(type, &value)) fail("%s has %lld bytes, not %lld", input, (long long)size, (long long)value_size(type, &value));
    value.data = range_new(size);
    memcpy(range_at(value.data, 0, size), content, (size_t)size);
    free(content);
    return value;
}

static void save(const char *name, size_t index, const Json *type, const Value *value) {
    char path[40];
    snprintf(path, sizeof path, "%s%zu.bin", name, index);
    size_t size = (size_t)value->data.size;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(range_at(value->data, 0, 0), 1, size, file) != size || fclose(file) != 0) fail("cannot write %s", path);
    printf("%s: ", path);
    for (size_t d = 0; d < value->rank; d++) printf("%lldx", (long long)value->shape[d]);
    puts(json_text(type, "dtype"));
}

int main(int argc, char **argv) {
    if (argc < 2) fail("usage: host OUT.spv [[SHAPE=]FILE]...");
    int64_t size;
    Json plan = json_parse(read_beside(argv[1], ".json", &size));
    if (!json_is(&plan, "format", "spvgen-plan") || json_number(&plan, "version") != 1) fail("this is not a launch plan of version 1");
    const Json *arg_types = json_field(&plan, "args"), *result_types = json_field(&plan, "results");
    if ((size_t)argc - 2 != arg_types->count) fail("@%s needs %zu inputs", json_text(&plan, "entry"), arg_types->count);

    char *spirv = read_file(argv[1], &size);
    device_open(&plan, spirv, (size_t)size);
    free(spirv);
    Range *globals = load_globals(&plan, argv[1]);
    Value *args = allocate(arg_types->count, sizeof *args), *results = allocate(result_types->count, sizeof *results);
    for (size_t i = 0; i < arg_types->count; i++) args[i] = load_argument(&arg_types->items[i], argv[2 + i]);

    plan_call(&plan, globals, args, results);

    for (size_t i = 0; i < result_types->count; i++) {
        save("result", i, &result_types->items[i], &results[i]);
        range_drop(&results[i].data);
    }
    for (size_t i = 0; i < arg_types->count; i++) {
        if (json_is(&arg_types->items[i], "kind", "memref")) save("arg", i, &arg_types->items[i], &args[i]);
        range_drop(&args[i].data);
    }
    for (size_t i = 0; i < json_field(&plan, "globals")->count; i++) range_drop(&globals[i]);
    device_close();
    return 0;
}
