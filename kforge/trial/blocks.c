#include "trial/blocks.h"

enum {
    WORTH_ASKING = 16 << 20, /* for less, asking how much is free costs more than allocating */
    LARGEST_PAGE = 64 << 10, /* what a machine may have added to a private block */
};

static bool take_spare(struct machine *machine, size_t bytes, struct block *block)
{
    for (size_t i = 0; i < MACHINE_SPARES; i++) {
        struct block *spare = &machine->spares[i];
        if (spare->address && spare->bytes >= bytes && spare->bytes - bytes <= LARGEST_PAGE) {
            *block = *spare;
            *spare = (struct block){0};
            return true;
        }
    }
    return false;
}

bool blocks_take(struct machine *machine, size_t bytes, bool to_lend, struct block *block,
                 struct error *err)
{
    if (!to_lend && take_spare(machine, bytes, block))
        return true;
    blocks_free_spares(machine);
    if ((bytes < WORTH_ASKING || bytes < machine->ops->free_memory(machine)) &&
        machine->ops->allocate(machine, bytes, to_lend, block))
        return true;
    return error_set(err, "%s has no room for another %zu MiB; free some of its memory",
                     machine->name, (bytes >> 20) + 1);
}

void blocks_give_back(struct machine *machine, struct block *block)
{
    for (size_t i = 0; i < MACHINE_SPARES && block->address && block->fd < 0; i++) {
        if (!machine->spares[i].address) {
            machine->spares[i] = *block;
            *block = (struct block){0};
        }
    }
    if (block->address)
        machine->ops->release(machine, block);
}

void blocks_free_spares(struct machine *machine)
{
    for (size_t i = 0; i < MACHINE_SPARES; i++)
        if (machine->spares[i].address)
            machine->ops->release(machine, &machine->spares[i]);
}
