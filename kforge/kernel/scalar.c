#include "kernel/scalar.h"

#include <float.h>
#include <stdint.h>

const struct scalar_info scalar_info[SCALAR_COUNT] = {
    [SCALAR_F32] = {"f32", "float", 4, true, -FLT_MAX, FLT_MAX},
    [SCALAR_F64] = {"f64", "double", 8, true, -DBL_MAX, DBL_MAX},
    [SCALAR_F16] = {"f16", "__half", 2, true, -65504, 65504},
    [SCALAR_BF16] = {"bf16", "__nv_bfloat16", 2, true, -0x1.fep127, 0x1.fep127},
    [SCALAR_BOOL] = {"bool", "bool", 1, false, 0, 1},
    [SCALAR_I8] = {"i8", "signed char", 1, false, INT8_MIN, INT8_MAX},
    [SCALAR_U8] = {"u8", "unsigned char", 1, false, 0, UINT8_MAX},
    [SCALAR_I16] = {"i16", "short", 2, false, INT16_MIN, INT16_MAX},
    [SCALAR_U16] = {"u16", "unsigned short", 2, false, 0, UINT16_MAX},
    [SCALAR_I32] = {"i32", "int", 4, false, INT32_MIN, INT32_MAX},
    [SCALAR_U32] = {"u32", "unsigned", 4, false, 0, UINT32_MAX},
    [SCALAR_I64] = {"i64", "long long", 8, false, (double)INT64_MIN, (double)INT64_MAX},
    [SCALAR_U64] = {"u64", "unsigned long long", 8, false, 0, (double)UINT64_MAX},
};
