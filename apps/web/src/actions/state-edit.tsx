import './actions.css';
import type { ReactNode } from 'react';
import { useStateSummary } from '../data/queries.js';
import { Loaded } from '../ui/loaded.js';
import { shellWord } from '../ui/shell-word.js';

interface Props {
  state: string;
  /** The words after `tfledger` that make the same edit. */
  command: readonly string[];
  /** The form for a hosted state. */
  children: ReactNode;
}

/** Only the engine can write to a mirrored state, so for one of those this gives the command in place of the form. */
export function StateEdit({ state, command, children }: Props): ReactNode {
  return (
    <Loaded query={useStateSummary(state)}>
      {({ mirror }) =>
        mirror ? (
          <div className="padded stack">
            <p className="wrap">
              {state} lives at <code>{mirror.location}</code>, where only the engine can write. Run this in
              the directory whose backend that is, with its credentials:
            </p>
            <pre className="card wrap command">
              {['tfledger', ...command, '--state', state].map(shellWord).join(' ')}
            </pre>
          </div>
        ) : (
          children
        )
      }
    </Loaded>
  );
}
