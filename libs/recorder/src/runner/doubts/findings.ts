import type { DoubtFacts } from '#contract';
import type { RecordedObject } from '#recording';

/** An object that fits a create in doubt, and that no state holds. Only `object` may hold secrets. */
export interface Match {
  readonly object: RecordedObject;
  /** Its id or identity, for people. */
  readonly name: string;
  /** Absent when the provider does not say. */
  readonly createdAt?: string | undefined;
  /** False only when it is known to be no older than the call. */
  readonly mayBeOlder: boolean;
  /** Attributes that the create had yet to set, which the next plan does. */
  readonly unfinished: readonly string[];
  /** Secrets that only the create's answer had. */
  readonly lost: readonly string[];
  /** The configuration no longer has the doubt's address, so a plan would destroy an object there. */
  readonly unconfigured: boolean;
}

export type Verdict =
  | { readonly outcome: 'found'; readonly match: Match }
  /** `otherDoubts` are those that one of the matches fits. */
  | {
      readonly outcome: 'ambiguous';
      readonly matches: readonly Match[];
      readonly otherDoubts: readonly DoubtFacts[];
    }
  | { readonly outcome: 'absent' }
  | { readonly outcome: 'unknown'; readonly reason: string };

/** What the lookup says of one doubt. */
export type Finding = Verdict & { readonly doubt: DoubtFacts };

export function nameOfDoubt({ address, resourceType }: DoubtFacts): string {
  return address ?? `${resourceType ?? 'an object'} (address unknown)`;
}

export function describeFinding(finding: Finding): string {
  const name = nameOfDoubt(finding.doubt);
  switch (finding.outcome) {
    case 'found':
      return `${name}: found ${finding.match.name}, which no state holds.`;
    case 'absent':
      return `${name}: no such object exists outside the state.`;
    case 'unknown':
      return `${name}: cannot tell whether the object exists: ${finding.reason}.`;
    case 'ambiguous': {
      const { matches, otherDoubts } = finding;
      const others = otherDoubts.map((other) => `${nameOfDoubt(other)} (doubt ${other.id})`).join(', ');
      const found = `${matches.length > 1 ? 'several objects fit:' : 'found'} ${matches.map((match) => match.name).join(', ')}`;
      return `${name}: ${found}${others && `, which may also be ${others}`}. None is chosen.`;
    }
  }
}
