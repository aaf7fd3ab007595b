/* contract.h: what was read off a PyTorch module, and how it travels with a key. Pure.
 *
 * The helper gives a trace of the module's operators, and a contract in JSON:
 *
 *     {"format": 1,
 *      "arguments": [{"buffer": "x"}, {"constant": "0.5"}],     forward's, constants as literals
 *      "returns": "tensor",                                     or "tuple" or "list"
 *      "buffers": [{"name": "conv_bias", "role": "in", "dtype": "float32", "shape": [96],
 *                   "state": "conv.bias", "range": [0, 1]}],    the last two are optional
 *      "values": {"net.SCALE": "2.0"}}                          what else forward may read
 *
 * A module's key is the hash of its source alone, so that a lookup needs no Python. Its material
 * goes on with the contract, which a hit must match, and after KERNEL_MATERIAL_END with the trace,
 * which differs between releases of PyTorch. So every entry can describe its module. */
#ifndef KFORGE_PYTORCH_CONTRACT_H
#define KFORGE_PYTORCH_CONTRACT_H

#include "kernel/kernel.h"

/* Gives a module that was only scanned its parameters. A failure leaves it as it was. */
bool module_bind(struct arena *arena, struct kernel *kernel, const char *contract,
                 const char *trace, struct error *err);

/* The same from the material of an earlier run. False if that is not this module's. */
bool module_bind_material(struct arena *arena, struct kernel *kernel, const char *material);

#endif
