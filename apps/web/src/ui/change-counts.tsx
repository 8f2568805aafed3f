import type { ReactNode } from 'react';
import { ActionSign } from './action-sign.js';

export function ChangeCounts({ counts = {} }: { counts?: Readonly<Record<string, number>> }): ReactNode {
  return (
    <span className="line fixed">
      {Object.entries(counts).map(
        ([action, count]) => count > 0 && <ActionSign key={action} action={action} count={count} />,
      )}
    </span>
  );
}
