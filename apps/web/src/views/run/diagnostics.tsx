import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunDetail, RunDiagnostic } from '#client';
import { linkTo } from '../../navigation/links.js';
import { Notice } from '../../ui/notice.js';

interface Props {
  diagnostics: readonly RunDiagnostic[];
  /** With their run, errors link to what failed. */
  run?: RunDetail;
}

export function Diagnostics({ diagnostics, run }: Props): ReactNode {
  return diagnostics.map(({ severity, summary, detail, address, location, call, task }, index) => (
    <Notice key={index} tone={severity === 'error' ? 'bad' : 'warn'}>
      <strong className="wrap">{summary}</strong>
      <p>
        <code>{address ?? location?.block}</code>
      </p>
      {location && (
        <p className="muted">
          <code>{location.file}</code> line {location.line}
        </p>
      )}
      <p className="wrap">{detail}</p>
      {run && (call ?? task) !== undefined && (
        <p>
          <Link href={linkTo('run', { state: run.state, id: run.id, call, task })}>
            {call === undefined ? 'Show its row' : 'Show its call'}
          </Link>
        </p>
      )}
    </Notice>
  ));
}
