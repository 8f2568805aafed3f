import type { ReactNode } from 'react';
import type { HiddenValue, SecretExplanation } from '#client';
import { AllowValueAction } from '../../actions/allow-value-action.js';
import { useLedger } from '../../data/use-ledger.js';
import { useIsAdmin } from '../../session/context.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

const REASONS: Readonly<Record<HiddenValue['reason'], string>> = {
  marked: 'marked as sensitive',
  schema: "sensitive in its provider's schema",
  name: "has a credential's name",
  shape: 'looks like a credential',
  unreadable: 'compressed, and cannot be inspected',
  copy: 'holds a value that is secret elsewhere',
};

/** Why parts of an object are hidden. */
export function HiddenValues({
  state,
  address,
  version,
}: {
  state: string;
  address: string;
  version: number;
}): ReactNode {
  const at = String(version);
  const isAdmin = useIsAdmin();
  const query = useLedger([state, 'hidden', address, version], (client) =>
    client.secrets.explain(state, { address, at }),
  );
  const draw = ({ hidden }: SecretExplanation): ReactNode =>
    hidden.length > 0 && (
      <Section title="Hidden values" count={hidden.length}>
        <ShortList items={hidden}>
          {({ path, reason, copyOf }) => (
            <div className="flow">
              <code className="wrap">{path}</code>
              <span className="muted">{REASONS[reason]}</span>
              {copyOf && (
                <code className="muted wrap">
                  {[copyOf.state !== state && copyOf.state, copyOf.address, copyOf.attribute]
                    .filter(Boolean)
                    .join(' ')}
                </code>
              )}
              <span className="push" />
              {isAdmin && ['copy', 'name', 'shape'].includes(reason) && (
                <AllowValueAction state={state} place={{ address, path, at }} />
              )}
            </div>
          )}
        </ShortList>
      </Section>
    );
  return <Loaded query={query}>{draw}</Loaded>;
}
