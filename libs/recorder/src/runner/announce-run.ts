import { runPage } from '#contract';
import type { Job } from './job.js';
import { notify } from './settings.js';

/** Says `text`, and then gives the run's page in the web UI, unless the server ends with this command. */
export function announceRun({ settings, recording }: Job, text: string): void {
  const { url, state, temporary } = settings.ledger;

  notify(settings, text);
  if (!temporary) notify(settings, `See it at ${runPage(url, { state, id: recording.session.id })}`);
}
