import type { ReactNode } from 'react';
import { Age } from '../../ui/age.js';
import { Notice } from '../../ui/notice.js';

export function SetAside({
  name,
  since,
  reason,
}: {
  name: string;
  since: string;
  reason: string;
}): ReactNode {
  return (
    <div className="padded">
      <Notice tone="bad" role="alert">
        This server set the state aside <Age time={since} />. {reason} Its history is kept, and plain engine
        commands still work. An admin can see the server's log, and try again with{' '}
        <code className="wrap">tfledger rebuild --state {name}</code>.
      </Notice>
    </div>
  );
}
