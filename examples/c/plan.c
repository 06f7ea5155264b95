#include "plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Json *plan;
    const Range *globals;
    const Value *args;
    Value *results;
    int64_t scalar_count, buffer_count;
    int64_t *scalars;
    Range *buffers;
    Range status;
} Machine;

int64_t value_size(const Json *type, const Value *value) {
    // The name of a type ends with its width: f32, bf16, ui8, i1.
    const char *dtype = json_text(type, "dtype");
    int64_t size = (atoi(dtype + strcspn(dtype, "123456789")) + 7) / 8;
    if (size < 1 || size > 8) fail("unknown dtype \"%s\"", dtype);
    for (size_t d = 0; d < value->rank; d++) {
        int64_t n = value->shape[d];
        if (n < 0 || (n > 0 && size > INT64_MAX / n)) fail("%lld is not a possible size", (long long)n);
        size *= n;
    }
    return size;
}

uint8_t *range_at(Range r, int64_t offset, int64_t size) {
    if (!r.buffer) fail("a buffer register is empty");
    if (offset < 0 || size < 0 || size > r.size || offset > r.size - size) {
        fail("%lld bytes at offset %lld are outside a buffer of %lld", (long long)size, (long long)offset, (long long)r.size);
    }
    return r.buffer->data + r.offset + offset;
}

static int64_t register_number(const Json *step, const char *list, size_t i, int64_t count) {
    int64_t number = json_item(step, list, (int64_t)i)->number;
    if (number < 0 || number >= count) fail("bad plan: there is no register %lld", (long long)number);
    return number;
}

static int64_t in(Machine *m, const Json *step, size_t i) { return m->scalars[register_number(step, "in", i, m->scalar_count)]; }
static int64_t *out(Machine *m, const Json *step, size_t i) { return &m->scalars[register_number(step, "out", i, m->scalar_count)]; }
static Range *buf(Machine *m, const Json *step, size_t i) { return &m->buffers[register_number(step, "bufs", i, m->buffer_count)]; }

// Puts a range in a register, which takes over one reference.
static void set_buf(Machine *m, const Json *step, size_t i, Range r) {
    Range *to = &m->buffers[register_number(step, "out_bufs", i, m->buffer_count)];
    range_drop(to);
    *to = r;
}

static Range slice(Range r, int64_t offset, int64_t size) {
    range_at(r, offset, size);
    return range_share((Range){r.buffer, r.offset + offset, size});
}

// Buffers are little-endian, and so are the hosts that Vulkan runs on.
static int64_t load(Range r, int64_t offset, int64_t size) {
    int64_t value = 0;
    memcpy(&value, range_at(r, offset, size), (size_t)size);
    return value;
}

static int width(const Json *step) {
    int64_t bits = json_number(step, "bits");
    if (bits < 1 || bits > 64) fail("bad plan: a step has %lld bits", (long long)bits);
    return (int)bits;
}

static uint64_t low_bits(uint64_t x, int bits) { return x << (64 - bits) >> (64 - bits); }
static int64_t sign_extend(uint64_t x, int bits) { return (int64_t)(x << (64 - bits)) >> (64 - bits); }

#define IS(name) (strcmp(op, name) == 0)

static _Noreturn void refuse(const char *op) { fail("this host does not know the step \"%s\"", op); }

static uint64_t divide(const char *op, uint64_t a, uint64_t b, int64_t sa, int64_t sb) {
    if (b == 0) fail("integer division by zero");
    if (IS("divui")) return a / b;
    if (IS("remui")) return a % b;
    if (IS("ceildivui")) return a / b + (a % b != 0);
    // C leaves the smallest integer over -1 undefined.
    uint64_t quotient = sb == -1 ? -(uint64_t)sa : (uint64_t)(sa / sb), rest = (uint64_t)sa - quotient * (uint64_t)sb;
    if (IS("divsi")) return quotient;
    if (IS("remsi")) return rest;
    if (IS("ceildivsi")) return quotient + (rest != 0 && (sa < 0) == (sb < 0));
    if (IS("floordivsi")) return quotient - (rest != 0 && (sa < 0) != (sb < 0));
    refuse(op);
}

static uint64_t arithmetic(const char *op, uint64_t a, uint64_t b, int bits) {
    int64_t sa = sign_extend(a, bits), sb = sign_extend(b, bits);
    if (IS("addi")) return a + b;
    if (IS("subi")) return a - b;
    if (IS("muli")) return a * b;
    if (IS("andi")) return a & b;
    if (IS("ori")) return a | b;
    if (IS("xori")) return a ^ b;
    if (IS("shli")) return b < 64 ? a << b : 0;
    if (IS("shrui")) return b < 64 ? a >> b : 0;
    if (IS("shrsi")) return (uint64_t)(sa >> (b < 64 ? b : 63));
    if (IS("minui")) return a < b ? a : b;
    if (IS("maxui")) return a > b ? a : b;
    if (IS("minsi")) return sa < sb ? a : b;
    if (IS("maxsi")) return sa > sb ? a : b;
    if (IS("eq")) return a == b;
    if (IS("ne")) return a != b;
    if (IS("ult")) return a < b;
    if (IS("ule")) return a <= b;
    if (IS("ugt")) return a > b;
    if (IS("uge")) return a >= b;
    if (IS("slt")) return sa < sb;
    if (IS("sle")) return sa <= sb;
    if (IS("sgt")) return sa > sb;
    if (IS("sge")) return sa >= sb;
    if (strstr(op, "div") || strstr(op, "rem")) return divide(op, a, b, sa, sb);
    refuse(op);
}

static _Noreturn void fail_with_message(Machine *m, int64_t index) {
    const Json *message = json_item(m->plan, "messages", index);
    fail("%s: %s", json_text(message, "loc"), json_text(message, "text"));
}

static void launch(Machine *m, const Json *step) {
    int64_t index = json_number(step, "index"), groups[3] = {in(m, step, 0), in(m, step, 1), in(m, step, 2)};
    if (groups[0] == 0 || groups[1] == 0 || groups[2] == 0) return;
    const Json *kernel = json_item(m->plan, "kernels", index), *params = json_field(kernel, "params");
    uint32_t *words = allocate(2 * params->count, sizeof *words);
    size_t word_count = 0;
    for (size_t i = 0; i < params->count; i++) {
        const char *kind = params->items[i].text ? params->items[i].text : "";
        int64_t value = in(m, step, 3 + i);
        if (strcmp(kind, "index") == 0 && value != (int32_t)value) fail("the index %lld does not fit 32 bits", (long long)value);
        words[word_count++] = (uint32_t)value;
        if (strcmp(kind, "pair") == 0) words[word_count++] = (uint32_t)(value >> 32);
    }
    size_t binding_count = json_field(kernel, "bindings")->count;
    Range *ranges = allocate(binding_count, sizeof *ranges);
    for (size_t i = 0; i < binding_count; i++) {
        ranges[i] = *buf(m, step, i);
        range_at(ranges[i], 0, 0);
    }
    device_launch(index, groups, ranges, words, word_count);
    free(ranges);
    free(words);
    int64_t status = load(m->status, 0, 4);
    if (status != 0) fail_with_message(m, status - 1);
}

// Reads every source before it sets any register.
static void move(Machine *m, const Json *step) {
    size_t scalar_count = json_field(step, "in")->count, buffer_count = json_field(step, "bufs")->count;
    int64_t *scalars = allocate(scalar_count, sizeof *scalars);
    Range *buffers = allocate(buffer_count, sizeof *buffers);
    for (size_t i = 0; i < scalar_count; i++) scalars[i] = in(m, step, i);
    for (size_t i = 0; i < buffer_count; i++) buffers[i] = range_share(*buf(m, step, i));
    for (size_t i = 0; i < scalar_count; i++) *out(m, step, i) = scalars[i];
    for (size_t i = 0; i < buffer_count; i++) set_buf(m, step, i, buffers[i]);
    free(scalars);
    free(buffers);
}

static void set_results(Machine *m, const Json *step) {
    const Json *types = json_field(m->plan, "results");
    size_t next_scalar = 0, next_buffer = 0;
    for (size_t i = 0; i < types->count; i++) {
        Value *result = &m->results[i];
        result->rank = json_field(&types->items[i], "shape")->count;
        if (result->rank > MAX_RANK) fail("result %zu has too many dimensions", i);
        for (size_t d = 0; d < result->rank; d++) result->shape[d] = in(m, step, next_scalar++);
        int64_t size = value_size(&types->items[i], result);
        if (json_is(&types->items[i], "kind", "scalar")) {
            int64_t bits = in(m, step, next_scalar++);
            result->data = range_new(size);
            memcpy(range_at(result->data, 0, size), &bits, (size_t)size);
        } else {
            result->data = slice(*buf(m, step, next_buffer++), 0, size);
        }
    }
}

static void run(Machine *m, const Json *steps);

static void run_step(Machine *m, const Json *step) {
    const char *op = json_text(step, "op");
    int64_t index = json_number(step, "index"), value = json_number(step, "value");
    if (IS("const")) {
        *out(m, step, 0) = value;
    } else if (IS("arg")) {
        if (json_is(json_item(m->plan, "args", index), "kind", "scalar")) {
            *out(m, step, 0) = load(m->args[index].data, 0, m->args[index].data.size);
        } else {
            set_buf(m, step, 0, range_share(m->args[index].data));
        }
    } else if (IS("dim")) {
        json_item(json_item(m->plan, "args", index), "shape", value); // it must exist
        *out(m, step, 0) = m->args[index].shape[value];
    } else if (IS("move")) {
        move(m, step);
    } else if (IS("select")) {
        *out(m, step, 0) = in(m, step, in(m, step, 0) & 1 ? 1 : 2);
    } else if (IS("trunci")) {
        *out(m, step, 0) = (int64_t)low_bits((uint64_t)in(m, step, 0), width(step));
    } else if (IS("extsi")) {
        *out(m, step, 0) = sign_extend((uint64_t)in(m, step, 0), width(step));
    } else if (IS("alloc")) {
        set_buf(m, step, 0, range_new(in(m, step, 0)));
    } else if (IS("slice")) {
        set_buf(m, step, 0, slice(*buf(m, step, 0), in(m, step, 0), in(m, step, 1)));
    } else if (IS("free")) {
        for (size_t i = 0; i < json_field(step, "bufs")->count; i++) range_drop(buf(m, step, i));
    } else if (IS("global")) {
        json_item(m->plan, "globals", index); // it must exist
        set_buf(m, step, 0, range_share(m->globals[index]));
    } else if (IS("status")) {
        set_buf(m, step, 0, range_share(m->status));
    } else if (IS("launch")) {
        launch(m, step);
    } else if (IS("copy")) {
        int64_t size = in(m, step, 2);
        if (size == 0) return;
        memmove(range_at(*buf(m, step, 0), in(m, step, 0), size), range_at(*buf(m, step, 1), in(m, step, 1), size), (size_t)size);
    } else if (IS("zero")) {
        memset(range_at(*buf(m, step, 0), in(m, step, 0), in(m, step, 1)), 0, (size_t)in(m, step, 1));
    } else if (IS("read")) {
        *out(m, step, 0) = load(*buf(m, step, 0), in(m, step, 0), width(step) / 8);
    } else if (IS("write")) {
        memcpy(range_at(*buf(m, step, 0), in(m, step, 0), width(step) / 8), &(int64_t){in(m, step, 1)}, (size_t)width(step) / 8);
    } else if (IS("if")) {
        run(m, json_field(step, in(m, step, 0) & 1 ? "body" : "else"));
    } else if (IS("while")) {
        for (run(m, json_field(step, "cond")); in(m, step, 0) & 1; run(m, json_field(step, "cond"))) run(m, json_field(step, "body"));
    } else if (IS("assert")) {
        if (!(in(m, step, 0) & 1)) fail_with_message(m, index);
    } else if (IS("return")) {
        set_results(m, step);
    } else if (json_field(step, "bits")->present && json_field(step, "in")->count == 2) {
        int bits = width(step);
        uint64_t a = low_bits((uint64_t)in(m, step, 0), bits), b = low_bits((uint64_t)in(m, step, 1), bits);
        *out(m, step, 0) = (int64_t)low_bits(arithmetic(op, a, b, bits), bits);
    } else {
        refuse(op);
    }
}

static void run(Machine *m, const Json *steps) {
    for (size_t i = 0; i < steps->count; i++) run_step(m, &steps->items[i]);
}

void plan_call(const Json *plan, const Range *globals, const Value *args, Value *results) {
    const Json *body = json_field(plan, "plan");
    Machine m = {.plan = plan, .globals = globals, .args = args, .results = results, .status = range_new(4)};
    m.scalar_count = json_number(body, "scalars");
    m.buffer_count = json_number(body, "buffers");
    m.scalars = allocate((size_t)m.scalar_count, sizeof *m.scalars);
    m.buffers = allocate((size_t)m.buffer_count, sizeof *m.buffers);
    run(&m, json_field(body, "steps"));
    for (int64_t i = 0; i < m.buffer_count; i++) range_drop(&m.buffers[i]);
    range_drop(&m.status);
    free(m.scalars);
    free(m.buffers);
}
