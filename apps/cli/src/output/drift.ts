import type { DriftFinding, SecretPlace } from '#contract';
import { showChange } from './changes.js';
import { counted, showTime } from './terminal.js';

const MAX_NAMED_SECRETS = 5;

function remarksOn({ absorbedIn, maybeSideEffectOf, ended, real }: DriftFinding): string[] {
  const remarks = [
    ended?.reason !== undefined && `Accepted by ${ended.actor}: ${ended.reason}`,
    real &&
      !ended &&
      absorbedIn &&
      `Version ${absorbedIn} took it into state. It stays open until it is put back, configured or accepted.`,
    maybeSideEffectOf &&
      `It may be a side effect of the apply that wrote version ${maybeSideEffectOf}, which was not read back.`,
  ];
  return remarks.flatMap((text) => (text ? `  ${text}` : []));
}

export function renderFinding(finding: DriftFinding): string[] {
  const { id, address, kind, perpetual, lastClean, firstSeen, ended, attributes, cure: fix } = finding;
  const clean = lastClean ? `, last seen clean ${showTime(lastClean)}` : '';
  const ending = ended ? `; ${ended.how} ${showTime(ended.time)}, at version ${ended.version}` : '';
  return [
    `#${id} ${address}: ${kind}${perpetual ? ', perpetual' : ''}`,
    `  first seen ${showTime(firstSeen)}${clean}${ending}`,
    ...attributes.map(
      (change) => `  ${showChange(change)}${change.kind === 'changed' ? '' : `  (${change.kind})`}`,
    ),
    ...remarksOn(finding),
    ...(fix
      ? [
          '  An apply set it, and it read back differently. To stop that:',
          ...fix.split('\n').map((line) => `    ${line}`),
        ]
      : []),
    '',
  ];
}

function renderBriefly({ id, address, kind, attributes, ended }: DriftFinding): string {
  const paths = attributes.map(({ path }) => path).join(', ');
  return `#${id} ${address}: ${kind} of ${paths}${ended ? `; ${ended.how}` : ''}`;
}

/** A secret that cannot be read back may have drifted unseen, so the report names it. */
function renderUndetectable(secrets: readonly SecretPlace[]): string[] {
  if (secrets.length === 0) return [];
  const named = secrets.slice(0, MAX_NAMED_SECRETS).map(({ address, path }) => `  ${address}  ${path}`);
  return [
    `Outside changes are undetectable for ${counted(secrets.length, 'secret')} that cannot be read back:`,
    ...named,
    ...(secrets.length > named.length ? ['  and more: tfledger secrets'] : []),
  ];
}

export function renderDriftByState(findings: readonly DriftFinding[], none: string): string[] {
  const states = [...new Set(findings.map(({ state }) => state))].sort();
  const sections = states.flatMap((state) => {
    const own = findings.filter((finding) => finding.state === state);
    return [`${state}:`, ...renderDrift(own, [], 'No open findings.').map((line) => line && `  ${line}`), ''];
  });
  return sections.length > 0 ? sections.slice(0, -1) : [none];
}

export function renderDrift(
  findings: readonly DriftFinding[],
  undetectable: readonly SecretPlace[],
  none: string,
): string[] {
  const open = findings.filter(({ ended }) => !ended);
  const real = open.filter((finding) => finding.real).length;
  const summary =
    open.length === 0 ? none : `${counted(real, 'real finding')}, ${open.length - real} harmless.`;
  // Providers often turn nulls into empty values after the first apply. One line each keeps real drift visible.
  const trivial = (finding: DriftFinding): boolean => finding.kind === 'formatting' && !finding.perpetual;
  const brief = findings.filter(trivial).map(renderBriefly);
  const detailed = findings.filter((finding) => !trivial(finding)).flatMap(renderFinding);
  return [
    ...brief,
    ...(brief.length > 0 ? [''] : []),
    ...detailed,
    summary,
    ...renderUndetectable(undetectable),
  ];
}
