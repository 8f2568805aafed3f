import type { ReactNode } from 'react';
import type { RunDetail } from '#client';
import { counted } from '../../ui/format.js';
import type { Row } from './rows.js';

const CHANGES = new Set(['create', 'update', 'delete']);

/** As the command counts them: a replacement is two. */
function plannedChanges(objects: Readonly<Record<string, number>>): number {
  return Object.entries(objects).reduce((sum, [action, count]) => {
    const steps = action === 'replace' ? 2 : action.split('+').filter((part) => CHANGES.has(part)).length;
    return sum + steps * count;
  }, 0);
}

/** How far an apply has got. */
export function Progress({ run, rows }: { run: RunDetail; rows: readonly Row[] }): ReactNode {
  const planned = plannedChanges(run.effects?.objects ?? {});
  if (!run.applier || planned === 0) return null;
  const changes = rows.filter(({ action }) => CHANGES.has(action));
  const done = changes.filter(
    ({ status, provisioner }) =>
      status === 'succeeded' && provisioner !== 'running' && provisioner !== 'in-doubt',
  ).length;
  const failed = changes.filter(({ status }) => status === 'failed').length;
  return (
    <span className="line push">
      <progress value={done} max={planned} aria-label="Changes done" />
      <span>
        {done.toLocaleString('en')} of {counted(planned, 'change')} done
        {failed > 0 && `, ${failed.toLocaleString('en')} failed`}
      </span>
    </span>
  );
}
