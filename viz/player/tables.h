/* What the player knows of a run, as JSON. viz/player/run.js describes and reads it. */
#ifndef VIZ_PLAYER_TABLES_H
#define VIZ_PLAYER_TABLES_H

#include "viz/narration/narration.h"
#include "viz/player/packer.h"

/* Appends "name": [packed rows] for each table, each followed by a comma. */
void player_add_tables(struct text *json, struct packer *packer, const struct narration *narration);

/* Appends the profile as an object. It covers the whole selection, even in a player cut short. */
void player_add_overview(struct text *json, const struct selection *selection);

#endif
