/* dataset.h: a search's attempts as JSON Lines, to train on. docs/models.md lists the members. */
#ifndef KFORGE_DATASET_H
#define KFORGE_DATASET_H

#include "report/searches.h"

void dataset_print(const struct recorded *search, FILE *stream);

#endif
