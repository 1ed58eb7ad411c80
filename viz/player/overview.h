/* The profile, small enough to lie above the player's panels. viz/player/overview.js draws it. */
#ifndef VIZ_PLAYER_OVERVIEW_H
#define VIZ_PLAYER_OVERVIEW_H

#include "viz/selection.h"

/* Appends a JSON object. It covers the whole selection, even if the player is cut short. */
void player_add_overview(struct text *json, const struct selection *selection);

#endif
