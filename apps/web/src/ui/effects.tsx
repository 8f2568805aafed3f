import type { ReactNode } from 'react';
import type { RunEffects } from '#client';
import { ChangeCounts } from './change-counts.js';

/** The engine's signs where they tell the whole of a plan, and words where they do not. */
export function Effects({ effects }: { effects: RunEffects | undefined }): ReactNode {
  if (!effects) return <span />;
  const { plan, objects, outputs, actions, drift, text } = effects;
  if (plan === 'complete' && Object.keys(objects).length > 0 && outputs + actions + drift === 0)
    return <ChangeCounts counts={objects} />;
  return (
    <span className="clip muted" title={text}>
      {text}
    </span>
  );
}
