import type { ReactNode } from 'react';
import type { SecretAllowance } from '#client';
import { DisallowValueAction } from '../../actions/allow-value-action.js';
import { useLedger } from '../../data/use-ledger.js';
import { Age } from '../../ui/age.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

/** For admins only. */
export function Allowances({ state }: { state: string }): ReactNode {
  const query = useLedger([state, 'allowances'], (client) => client.secrets.allowances(state).all());
  const draw = (allowances: SecretAllowance[]): ReactNode =>
    allowances.length > 0 && (
      <Section title="Allowed values" count={allowances.length}>
        <ShortList items={allowances} keyOf={({ id }) => String(id)}>
          {(allowance) => (
            <div className="flow">
              <ObjectLink state={state} object={allowance} />
              <code className="wrap">{allowance.path}</code>
              <span className="muted wrap">
                {allowance.actor}: {allowance.reason}
              </span>
              <Age time={allowance.time} />
              <span className="push" />
              <DisallowValueAction state={state} allowance={allowance} />
            </div>
          )}
        </ShortList>
      </Section>
    );
  return <Loaded query={query}>{draw}</Loaded>;
}
