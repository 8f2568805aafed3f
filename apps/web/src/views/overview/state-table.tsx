import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { StateOverview } from '#client';
import { linkTo, runLink } from '../../navigation/links.js';
import { Age } from '../../ui/age.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { RunStatus } from '../../ui/run-status.js';

const COLUMNS = [
  'State',
  'Last run',
  'Objects',
  'Doubts',
  'Drift',
  'Tainted',
  'Orphans',
  'Overdue secrets',
  'Version',
];

function row(state: StateOverview): ReactNode {
  const { name, lock, lastRun, updatedAt } = state;
  const findings = (count: number, tone: Tone): ReactNode => (
    <td>
      {count === 0 ? (
        <span className="muted">–</span>
      ) : (
        <Link href={linkTo('findings', { state: name })}>
          <Badge tone={tone}>{count.toLocaleString('en')}</Badge>
        </Link>
      )}
    </td>
  );
  return (
    <tr key={name}>
      <th scope="row">
        <span className="flow">
          <Link href={linkTo('history', { state: name })}>
            <strong className="wrap">{name}</strong>
          </Link>
          {lock && (
            <Badge tone="accent">
              <Lock role="img" aria-label="locked by" /> {lock.actor}
            </Badge>
          )}
        </span>
      </th>
      <td>
        {lastRun && (
          <Link className="line" href={runLink(name, lastRun.id)}>
            <RunStatus status={lastRun.status} /> {lastRun.command} <Age time={lastRun.startedAt} />
          </Link>
        )}
      </td>
      <td>{state.objects?.toLocaleString('en') ?? state.opaque}</td>
      {findings(state.doubts, 'bad')}
      {findings(state.drifted, 'bad')}
      {findings(state.tainted, 'warn')}
      {findings(state.orphans, 'accent')}
      {findings(state.overdueSecrets, 'warn')}
      <td className="fixed">
        {state.version > 0 ? `v${state.version}` : <span className="muted">none yet</span>}{' '}
        {updatedAt && <Age time={updatedAt} />}
      </td>
    </tr>
  );
}

export function StateTable({ states }: { states: readonly StateOverview[] }): ReactNode {
  return (
    <div className="card state-table">
      <table>
        <thead>
          <tr>
            {COLUMNS.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{states.map(row)}</tbody>
      </table>
    </div>
  );
}
