// What a student does in the playground, in one headless Chromium. SITE names the built site.
import "./page/tools.mjs";
import "./page/limits.mjs";
import "./page/keeping.mjs";
import "./page/reach.mjs";
import "./page/c.mjs";
import "./page/offline.mjs";
