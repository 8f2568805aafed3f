import { parseAddress, selects, type Target } from '#terraform';

/** What a call or a change is about, as far as that is known. */
export interface RuleSubject {
  readonly type?: string | undefined;
  readonly address?: string | undefined;
}

interface Choice {
  readonly types: readonly { readonly value: string }[];
  readonly targets: readonly { readonly value: Target }[];
}

/** `maybe`: the rule has targets that could fit, and the address is not known. */
export function selection(
  { types, targets }: Choice,
  { type, address }: RuleSubject,
): 'yes' | 'no' | 'maybe' {
  if (types.length > 0 && !types.some(({ value }) => value === type)) return 'no';
  if (targets.length === 0) return 'yes';
  if (address === undefined) {
    return targets.some(({ value }) => (value.resource?.type ?? type) === type) ? 'maybe' : 'no';
  }
  const object = { address: parseAddress(address), tainted: false };
  return targets.some(({ value }) => selects(value, object)) ? 'yes' : 'no';
}
