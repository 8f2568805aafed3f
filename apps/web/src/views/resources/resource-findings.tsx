import type { ReactNode } from 'react';
import type { DriftFinding, SecretSummary } from '#client';
import { Author } from '../../ui/author.js';
import { Facts } from '../../ui/facts.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { DriftList } from '../findings/drift-list.js';
import { useDrift, useSecrets } from '../findings/queries.js';
import { SecretHeading } from '../findings/secret-heading.js';

function secretHistory(state: string, secret: SecretSummary): ReactNode {
  const history = secret.history.toReversed().map((event, index) => (
    <div key={index} className="flow">
      {event.type} <Author state={state} of={event} />
    </div>
  ));
  const uses = secret.alsoUsedAt.map((place, index) => (
    <div key={index} className="flow">
      {place.state !== state && place.state} <ObjectLink state={place.state} object={place} />
      <code className="muted">{place.path}</code>
    </div>
  ));
  return (
    <div className="finding">
      <SecretHeading secret={secret} />
      <Facts facts={{ History: history, 'Also at': uses.length > 0 && uses }} />
    </div>
  );
}

/** An object's drift and the history of its secrets, where it has any. */
export function ResourceFindings({ state, address }: { state: string; address: string }): ReactNode {
  const drift = (findings: DriftFinding[]): ReactNode =>
    findings.length > 0 && (
      <Section title="Drift" count={findings.length}>
        <DriftList state={state} findings={findings} />
      </Section>
    );
  const secrets = (list: SecretSummary[]): ReactNode =>
    list.length > 0 && (
      <Section title="Secrets" count={list.length}>
        <ShortList items={list}>{(secret) => secretHistory(state, secret)}</ShortList>
      </Section>
    );
  return (
    <>
      <Loaded query={useDrift(state, { all: true, target: [address] })}>{drift}</Loaded>
      <Loaded query={useSecrets(state, { address })}>{secrets}</Loaded>
    </>
  );
}
