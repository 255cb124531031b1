/* Element types. */
#ifndef ORW_IR_DTYPE_H
#define ORW_IR_DTYPE_H

#include <stdbool.h>
#include <stdint.h>

/* A number of TensorProto.DataType. A file may hold any number here. */
typedef int32_t orw_dtype;

enum {
    ORW_UNDEFINED = 0,
    ORW_FLOAT = 1,
    ORW_UINT8 = 2,
    ORW_INT8 = 3,
    ORW_UINT16 = 4,
    ORW_INT16 = 5,
    ORW_INT32 = 6,
    ORW_INT64 = 7,
    ORW_STRING = 8,
    ORW_BOOL = 9,
    ORW_FLOAT16 = 10,
    ORW_DOUBLE = 11,
    ORW_UINT32 = 12,
    ORW_UINT64 = 13,
    ORW_COMPLEX64 = 14,
    ORW_COMPLEX128 = 15,
    ORW_BFLOAT16 = 16,
    ORW_DTYPE_COUNT = 29
};

typedef enum orw_dtype_class {
    ORW_CLASS_OTHER,
    ORW_CLASS_FLOAT,
    ORW_CLASS_SIGNED,
    ORW_CLASS_UNSIGNED,
    ORW_CLASS_BOOL
} orw_dtype_class;

typedef struct orw_dtype_info {
    const char *name; /* as in the text syntax */
    int bits;         /* of an element in raw_data; 0 for strings and unknown types */
    orw_dtype_class class;
    int ir_version; /* the first that has it */
    bool ordinary;  /* we can compute with it: bool, and numbers of whole bytes other than float8 and complex */
} orw_dtype_info;

/* An unknown number gives the row of ORW_UNDEFINED. */
const orw_dtype_info *orw_dtype_of(orw_dtype dtype);
const char *orw_dtype_name(orw_dtype dtype);
/* ORW_UNDEFINED if there is no such type. */
orw_dtype orw_dtype_named(const char *name);
bool orw_dtype_is_float(orw_dtype dtype);
bool orw_dtype_is_integer(orw_dtype dtype);

/* For ORW_FLOAT16 and ORW_BFLOAT16. Encoding rounds to the nearest, ties to even. */
double orw_half_decode(orw_dtype dtype, uint16_t bits);
uint16_t orw_half_encode(orw_dtype dtype, double number);

#endif
