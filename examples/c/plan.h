// Runs the steps of a launch plan.
#ifndef PLAN_H
#define PLAN_H

#include "device.h"

enum { MAX_RANK = 32 };

// An argument or a result. A scalar is its bytes, with rank 0.
typedef struct {
    size_t rank;
    int64_t shape[MAX_RANK];
    Range data;
} Value;

// The size in bytes of a value of a type in "args" or "results".
int64_t value_size(const Json *type, const Value *value);

// The address of size bytes at an offset of a range. It is an error if they lie outside.
uint8_t *range_at(Range r, int64_t offset, int64_t size);

// Calls the function once. The caller drops the data of the results.
void plan_call(const Json *plan, const Range *globals, const Value *args, Value *results);

#endif
