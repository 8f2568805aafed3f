import {
  categoryOf,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type PayloadRef,
  type Recorded,
  type StreamFormat,
} from '#core';

/** Each query of the state loads them all. */
const MAX_ALLOWANCES = 500;

interface Allowance {
  /** Counts 1, 2, 3… per state. */
  readonly id: number;
  readonly address: string;
  /** The first step of the path. Keys further in may be secret, so the whole is in a payload. */
  readonly attribute: string;
  readonly note?: PayloadRef;
}

/** An admin declared a value harmless. `texts` is a JSON list of its forms, and `path` is text. */
export type SecretAllowed = DomainEvent<
  'SecretAllowed',
  Allowance & { readonly path: PayloadRef; readonly texts: PayloadRef }
>;
export type AllowanceEvent = SecretAllowed | DomainEvent<'AllowanceRevoked', Allowance>;

export interface AllowanceHead {
  readonly last: number;
  /** By id. Those under an earlier key of the state were erased with it. */
  readonly standing: Readonly<Record<number, SecretAllowed['data'] | undefined>>;
}

export const allowanceAggregate: Aggregate<AllowanceHead, AllowanceEvent> = {
  initial: { last: 0, standing: {} },
  evolve: ({ last, standing }, event) => ({
    last: Math.max(last, event.data.id),
    standing: { ...standing, [event.data.id]: event.type === 'SecretAllowed' ? event.data : undefined },
  }),
  loading: 'fold',
};

export function decideAllow(
  { last, standing }: AllowanceHead,
  allowance: Omit<SecretAllowed['data'], 'id'>,
): SecretAllowed[] {
  if (Object.values(standing).filter((one) => one?.texts.key === allowance.texts.key).length < MAX_ALLOWANCES)
    return [{ type: 'SecretAllowed', data: { id: last + 1, ...allowance } }];
  throw new LedgerError(
    'conflict',
    'too_many_allowances',
    `A state may have ${MAX_ALLOWANCES} allowed values.`,
    {
      remedy: 'Take back those that are no longer needed, with: tfledger secrets disallow',
    },
  );
}

export function decideRevoke({ standing }: AllowanceHead, id: number, note?: PayloadRef): AllowanceEvent[] {
  const allowed = standing[id];
  if (allowed)
    return [
      {
        type: 'AllowanceRevoked',
        data: { id, address: allowed.address, attribute: allowed.attribute, note },
      },
    ];
  throw new LedgerError('not-found', 'unknown_allowance', `No allowance ${id} stands.`, {
    remedy: 'List them with: tfledger secrets allowed',
  });
}

export function isAllowanceEvent(
  event: Recorded,
): event is Recorded<AllowanceEvent> & { readonly state: string } {
  return categoryOf(event.stream) === 'allowances';
}

export const allowanceFormat: StreamFormat = {
  category: 'allowances',
  describe: ({ data: { id, address, attribute } }: AllowanceEvent) => ({ id, address, attribute }),
};
