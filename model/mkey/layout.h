/* Making sure, before any key is exchanged, that all PEs have the same segments. */
#ifndef MODEL_MKEY_LAYOUT_H
#define MODEL_MKEY_LAYOUT_H

struct runtime;

/* Collective, and a barrier too. Any difference is a `layout-mismatch` finding. */
void layout_compare(struct runtime *runtime);

#endif
