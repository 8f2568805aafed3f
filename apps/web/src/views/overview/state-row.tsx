import { Lock, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { StateOverview } from '#client';
import { linkTo, runLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { counted } from '../../ui/format.js';
import { Home } from '../../ui/home.js';
import { RunStatus } from '../../ui/run-status.js';

function findingsOf(state: StateOverview): (readonly [count: number, Tone, text: string])[] {
  const { doubts, refusedWrites, drifted, overdueSecrets, tainted, orphans } = state;
  const all = [
    [doubts, 'bad', counted(doubts, 'doubt')],
    [refusedWrites, 'bad', counted(refusedWrites, 'refused write')],
    [drifted, 'bad', `${drifted.toLocaleString('en')} drifted`],
    [overdueSecrets, 'warn', counted(overdueSecrets, 'overdue secret')],
    [tainted, 'warn', `${tainted.toLocaleString('en')} tainted`],
    [orphans, 'accent', counted(orphans, 'orphan')],
  ] as const;
  return all.filter(([count]) => count > 0);
}

export function StateRow({ state, showsHome }: { state: StateOverview; showsHome: boolean }): ReactNode {
  const { name, lock, lastRun, objects, version, updatedAt } = state;
  return (
    <tr data-row>
      <th scope="row">
        <Link href={linkTo('history', { state: name })}>
          <strong className="wrap">{name}</strong>
        </Link>
        {state.protected && (
          <ShieldCheck className="muted protected-mark" role="img" aria-label="protected" />
        )}
        {showsHome && <Home state={state} />}
      </th>
      <td>
        {lastRun && (
          <Link className="flow" href={runLink(name, lastRun.id)}>
            <RunStatus run={lastRun} /> {lastRun.command} <Age time={lastRun.startedAt} />
          </Link>
        )}
      </td>
      <td>
        <span className="flow">
          {state.setAside && <Badge tone="bad">set aside</Badge>}
          {findingsOf(state).map(([, tone, text]) => (
            <Link key={text} href={linkTo('findings', { state: name })}>
              <Badge tone={tone}>{text}</Badge>
            </Link>
          ))}
          {state.unapprovedWrites > 0 && (
            <Link href={linkTo('history', { state: name })}>
              <Badge tone="bad">{counted(state.unapprovedWrites, 'unapproved write')}</Badge>
            </Link>
          )}
          {lock && (
            <Badge tone="accent">
              <Lock role="img" aria-label="locked by" /> <span className="wrap">{lock.actor}</span>
            </Badge>
          )}
        </span>
      </td>
      <td className="fixed">{objects === undefined ? state.opaque : counted(objects, 'object')}</td>
      <td className="fixed">
        {version > 0 ? `v${version}` : <span className="muted">none yet</span>}{' '}
        {updatedAt && <Age time={updatedAt} />}
      </td>
    </tr>
  );
}
