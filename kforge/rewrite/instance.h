/* instance.h: makes a plain function of each template that is used with one set of arguments, so
 * that its types and sizes can be seen. Pure. */
#ifndef KFORGE_INSTANCE_H
#define KFORGE_INSTANCE_H

#include "rewrite/program.h"

void instance_templates(struct program *program);

#endif
