import type { ReactNode } from 'react';
import type { Diagnostic } from '#client';
import { Notice } from '../../ui/notice.js';

export function Diagnostics({ diagnostics }: { diagnostics: readonly Diagnostic[] }): ReactNode {
  return diagnostics.map(({ severity, summary, detail, address }, index) => (
    <Notice key={index} tone={severity === 'error' ? 'bad' : 'warn'}>
      <strong className="wrap">{summary}</strong>
      <p>
        <code>{address}</code>
      </p>
      <p className="wrap">{detail}</p>
    </Notice>
  ));
}
