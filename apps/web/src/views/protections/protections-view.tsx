import type { ReactNode } from 'react';
import { demandsOf, mayEverywhere, type Protection } from '#client';
import { ProtectAction, UnprotectAction } from '../../actions/protect-actions.js';
import { NO_STATE, useLedger } from '../../data/use-ledger.js';
import { useSession } from '../../session/context.js';
import { Age } from '../../ui/age.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';

function ProtectionCard({
  protection,
  mayChange,
}: {
  protection: Protection;
  mayChange: boolean;
}): ReactNode {
  const { scope, changedBy, changedAt } = protection;
  return (
    <section className="card padded stack" aria-label={scope}>
      <div className="flow">
        <h2 className="wrap">{scope}</h2>
        <span className="muted wrap">
          by {changedBy} <Age time={changedAt} />
        </span>
        {mayChange && (
          <span className="flow push">
            <ProtectAction old={protection} />
            <UnprotectAction scope={scope} />
          </span>
        )}
      </div>
      <p className="wrap">An apply needs: {demandsOf(protection).join('; ')}.</p>
    </section>
  );
}

export function ProtectionsView(): ReactNode {
  const mayChange = mayEverywhere(useSession().identity, 'administer');
  const query = useLedger([NO_STATE, 'protections'], (client) => client.protections.list().all());
  return (
    <>
      <title>Protections · tfledger</title>
      <div className="bar">
        <h1>Protections</h1>
        <span className="push">{mayChange && <ProtectAction />}</span>
      </div>
      <Loaded query={query}>
        {(protections) =>
          protections.length === 0 ? (
            <Empty title="No state is protected">
              A protected state takes only applies that a second person approved. An admin protects some here,
              or with <code>tfledger protect</code>.
            </Empty>
          ) : (
            <div className="scroll padded stack" role="group" aria-label="Protections" tabIndex={0}>
              {protections.map((protection) => (
                <ProtectionCard key={protection.scope} protection={protection} mayChange={mayChange} />
              ))}
            </div>
          )
        }
      </Loaded>
    </>
  );
}
