/* What the player knows of a run, as JSON. viz/player/run.js describes and reads it. */
#ifndef VIZ_PLAYER_TABLES_H
#define VIZ_PLAYER_TABLES_H

#include "viz/narration/narration.h"

/* Appends one object, which is safe inside a script element. */
void player_add_tables(struct text *json, const struct narration *narration);

#endif
