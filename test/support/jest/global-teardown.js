import { describeMissing, missingTools } from '../tools.js';
import { toolSets } from './tool-sets.js';

export default function reportSkippedTests() {
  const missing = missingTools(toolSets);
  if (missing.length > 0) {
    process.stderr.write(
      `\nSKIPPED: every test that needs a missing program.\n${describeMissing(missing)}\n`,
    );
  }
}
