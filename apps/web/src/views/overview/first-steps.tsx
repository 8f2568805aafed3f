import type { ReactNode } from 'react';
import { scopesWith } from '#client';
import { SERVER_URL } from '../../navigation/links.js';
import { useSession } from '../../session/context.js';
import { Empty } from '../../ui/empty.js';
import { shellWord } from '../../ui/shell-word.js';

const BACKEND = 'terraform {\n  backend "http" {}\n}';

function commandsFor(scope: string, signsIn: boolean): string {
  const state = scope === '*' ? 'prod/network' : scope.replaceAll('*', 'network');
  return [
    `export TFLEDGER_URL=${shellWord(SERVER_URL)}`,
    ...(signsIn ? ['tfledger login'] : []),
    `eval "$(tfledger env --state ${shellWord(state)})"`,
    'terraform init',
    'tfledger apply',
  ].join('\n');
}

/** In place of an overview with no state. A token with a scope cannot tell whether there are others. */
export function FirstSteps(): ReactNode {
  const { identity } = useSession();
  const scope = scopesWith(identity, 'query').join(', ');
  const [writable] = scopesWith(identity, 'write');
  const title = scope === '*' ? 'No states yet' : `No states match ${scope}`;
  const reach = scope !== '*' && 'That is the scope of your token, which sees no state outside it. ';
  if (writable === undefined)
    return <Empty title={title}>{reach}A state appears here when a writer first applies it.</Empty>;
  return (
    <div className="scroll padded">
      <div className="stack first-steps">
        <h2>{title}</h2>
        <p>{reach}To start one, put this in a configuration:</p>
        <pre className="card wrap">{BACKEND}</pre>
        {identity.session ? (
          <p>Then run:</p>
        ) : (
          <p>
            Then, with a writer's token in <code>TFLEDGER_TOKEN</code>, run:
          </p>
        )}
        <pre className="card wrap">{commandsFor(writable, identity.session !== undefined)}</pre>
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
