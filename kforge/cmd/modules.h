/* modules.h: gives the project's PyTorch modules their contracts. Python is the last resort. */
#ifndef KFORGE_MODULES_H
#define KFORGE_MODULES_H

#include "cmd/project.h"

/* From this machine's notes, the pins or a cached entry. Where a run will not need a contract, as
 * when it changes nothing, a module may be left without one; it is then a miss. */
bool modules_bind(const struct project *project, struct error *err);

/* Has Python read the contracts that are still missing. */
bool modules_describe(const struct project *project, struct error *err);

/* Before a search: gives a module its plain C, or notes why it has none. One whose contract was
 * remembered is read again for that. Anything else is left alone. */
void modules_lower(const struct project *project, const struct kernel *kernel);

/* `init --torch`: annotates the class Model in each file, after copying the file to the root if it
 * is outside the project. */
bool modules_adopt(const struct project *project, struct strings files, struct error *err);

#endif
