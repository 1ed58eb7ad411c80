// The player, driven in headless Chromium.
//
// PGASIM names the program, CHROMIUM the browser, and SCREENSHOTS a folder for pictures to look at.
import "./player/basics.mjs";
import "./player/panels.mjs";
import "./player/finding.mjs";
import "./player/fitting.mjs";
import "./player/keys.mjs";
