import { planCheckLines, refusedByChecks } from '#contract';
import { hasCode, messageOf } from '#core';
import type { Job } from './job.js';
import { notifyOfOutside, type RunExtension } from './settings.js';

/** Shows what the ledger's checks say of each plan, and stops an apply that one refuses before it is offered. */
export function checksExtension({ command, settings, recording }: Job): RunExtension {
  const tell = (line: string): void => notifyOfOutside(settings, line);
  return {
    async checkPlan() {
      const results = await recording.checksOfPlan().catch((error: unknown) => {
        // An older server has none. A newer one decides for itself when the apply starts.
        if (!hasCode(error, 'unknown_route'))
          tell(`The checks could not be run on this plan. ${messageOf(error)}`);
        return [];
      });
      results.flatMap(planCheckLines).forEach(tell);
      const refusing = results.filter(({ refuses }) => refuses).map(({ check }) => check);
      if (refusing.length === 0) return;
      if (command !== 'plan') throw refusedByChecks(refusing, recording.session.id);
      tell(`Warning: a recorded apply of this plan will be refused, because of ${refusing.join(', ')}.`);
    },
  };
}
