/* Registers what another compiler might: an image for the ELF machine MACHINE, with an entry of the given VERSION. */
#include <stdint.h>

void __tgt_register_lib(void *descriptor);
void __tgt_unregister_lib(void *descriptor);

static uint16_t image[32] = {0x457f, 0x464c, [9] = MACHINE};
static uint16_t entry[28] = {[4] = VERSION};
static void *images[] = {image, image + 32, entry, entry + 28};
static void *descriptor[] = {(void *)1, images, entry, entry + 28};

__attribute__((constructor)) static void load(void) { __tgt_register_lib(descriptor); }

__attribute__((destructor)) static void unload(void) { __tgt_unregister_lib(descriptor); }
