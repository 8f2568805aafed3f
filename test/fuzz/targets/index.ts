import { ENGINE_TARGETS } from './engine.js';
import { JSON_TARGETS } from './json.js';
import { PLUGIN_TARGETS } from './plugin.js';
import { SETTING_TARGETS } from './settings.js';
import { STATE_TARGETS } from './state.js';
import { STORAGE_TARGETS } from './storage.js';
import { TRAVERSAL_TARGETS } from './traversals.js';

export const TARGETS = [
  ...JSON_TARGETS,
  ...STATE_TARGETS,
  ...TRAVERSAL_TARGETS,
  ...PLUGIN_TARGETS,
  ...ENGINE_TARGETS,
  ...STORAGE_TARGETS,
  ...SETTING_TARGETS,
];
