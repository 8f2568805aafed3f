import { describeMissing, installTools } from '../tools.js';
import { toolSets } from './tool-sets.js';

export default function installBeforeTests() {
  const missing = installTools(toolSets);
  if (missing.length > 0 && process.env.CI === 'true') {
    throw new Error(`CI=true, so no test may be skipped. ${describeMissing(missing)}`);
  }
}
