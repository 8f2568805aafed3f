import type { ReactNode } from 'react';
import { SERVER_URL } from '../../navigation/links.js';
import { useMayWrite, useSession } from '../../session/context.js';
import { Empty } from '../../ui/empty.js';
import { shellWord } from '../../ui/shell-word.js';

const BACKEND = 'terraform {\n  backend "http" {}\n}';

function commandsFor(scope: string): string {
  const state = scope === '*' ? 'prod/network' : scope.replaceAll('*', 'network');
  return [
    `export TFLEDGER_URL=${shellWord(SERVER_URL)}`,
    `eval "$(tfledger env --state ${shellWord(state)})"`,
    'terraform init',
    'tfledger apply',
  ].join('\n');
}

/** In place of an overview with no state. A token with a scope cannot tell whether there are others. */
export function FirstSteps(): ReactNode {
  const { scope } = useSession().identity;
  const mayWrite = useMayWrite();
  const title = scope === '*' ? 'No states yet' : `No states match ${scope}`;
  const reach = scope !== '*' && 'That is the scope of your token, which sees no state outside it. ';
  if (!mayWrite)
    return <Empty title={title}>{reach}A state appears here when a writer first applies it.</Empty>;
  return (
    <div className="scroll padded">
      <div className="stack first-steps">
        <h2>{title}</h2>
        <p>{reach}To start one, put this in a configuration:</p>
        <pre className="card wrap">{BACKEND}</pre>
        <p>
          Then, with a writer's token in <code>TFLEDGER_TOKEN</code>, run:
        </p>
        <pre className="card wrap">{commandsFor(scope)}</pre>
        <p className="muted">
          To bring an existing state, add <code>-migrate-state</code> to <code>init</code>, or give its files
          to <code>tfledger import</code>. To leave states where they are and keep their history here, run{' '}
          <code>tfledger mirror s3://BUCKET</code>, or <code>tfledger plan</code> in a directory with any
          backend.
        </p>
      </div>
    </div>
  );
}
