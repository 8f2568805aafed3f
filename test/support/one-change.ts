import { zipSync } from 'fflate';
import { recoverState, type Recovery } from '#recording';

// The plans are built by hand, since no offline provider has objects without an id.
const SOURCE = 'registry.terraform.io/hashicorp/x';
const PROVIDER = `provider["${SOURCE}"]`;
export const [NO_OP, CREATE, UPDATE, DELETE, REPLACE, CREATE_FIRST, FORGET] = [0, 1, 3, 5, 6, 7, 8];

/** Attributes by address, which may be followed by a deposed key and by `tainted`: `x_t.a 0000000a tainted`. */
type Objects = Record<string, object>;

export function stateOf(objects: Objects): Buffer {
  const resources = Object.entries(objects).map(([place, attributes]) => {
    const [address = '', ...words] = place.split(' ');
    const [name, type, mode = 'managed'] = address.split('.').reverse();
    const [status, deposed] = [true, false].map((is) => words.find((word) => (word === 'tainted') === is));
    return { mode, type, name, provider: PROVIDER, instances: [{ status, deposed, attributes }] };
  });
  return Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: 'l', outputs: {}, resources }));
}

function field(number: number, ...parts: any[]): Buffer {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.from([(number << 3) | 2, bytes.length, ...bytes]);
}

export function planFileOf(changes: readonly any[], prior: Objects, previous = prior): Uint8Array {
  const saved = changes.map(({ action, address = 'x_t.a', movedFrom, deposed }) =>
    field(
      3,
      field(8, PROVIDER),
      field(9, [8, action]),
      field(13, address),
      movedFrom ? field(14, movedFrom) : [],
      deposed ? field(7, deposed) : [],
    ),
  );
  return zipSync({
    tfstate: stateOf(prior),
    'tfstate-prev': stateOf(previous),
    tfplan: Buffer.concat(saved),
  });
}

/** Recovers a run that planned one change, to `x_t.a`, and the delete of each deposed object there. */
export function recover(run: any): Recovery {
  const { action, prior = {}, movedFrom, records, later, saved, tapped = true, since = 0 } = run;
  const keys = Object.keys(prior).flatMap((place) => /^x_t\.a (\w{8})\b/.exec(place)?.[1] ?? []);
  return recoverState({
    planFile: planFileOf(
      [{ action, movedFrom }, ...keys.map((deposed) => ({ action: DELETE, deposed }))],
      prior,
    ),
    records: [{ type: 'ApplyStarted' }, ...records],
    stored: stateOf(run.stored ?? (movedFrom ? { [movedFrom]: prior['x_t.a'] } : prior)),
    saved: saved && stateOf(saved),
    later: later && stateOf(later),
    ...{ tapped, since, reported: since },
  });
}

/** The objects that the state has after the recovery, with `deposed` for any key, and the calls in doubt. */
export function outcomeOf(run: any): { objects: Objects; doubts: string[] } {
  const { state, doubts } = recover(run);
  const bytes = state?.toBytes() ?? stateOf(run.later ?? run.saved ?? run.stored ?? run.prior ?? {});
  const objects = JSON.parse(String(bytes)).resources.flatMap(({ mode, type, name, instances }: any) =>
    instances.map(({ deposed, status, attributes }: any) => [
      [`${mode === 'data' ? 'data.' : ''}${type}.${name}`, deposed && 'deposed', status]
        .filter(Boolean)
        .join(' '),
      attributes,
    ]),
  );
  expect(new Map(objects).size).toBe(objects.length);
  return {
    objects: Object.fromEntries(objects),
    doubts: doubts.map(({ mutation, cause }) => `${cause} ${mutation.operation}`),
  };
}

let calls = 0;

export function started(operation: string, more: object = {}): any[] {
  const call = { call: ++calls, operation, address: 'x_t.a', resourceType: 'x_t', provider: SOURCE };
  return [{ type: 'CallStarted', ...call, ...more }];
}

export function answered(operation: string, value: object | null, more?: object): any[] {
  return [
    ...started(operation, more),
    { type: 'CallSucceeded', call: calls, object: { value, schemaVersion: 0 } },
  ];
}

export function refused(operation: string, value: object | null, more?: object): any[] {
  const [start, end] = answered(operation, value, more);
  return [start, { ...end, type: 'CallFailed', reason: 'error' }];
}

/** The engine's messages about a change, which are all that is known of it without the tap. */
export function reported(action: string, ...ends: string[]): any[] {
  return ['apply_start', ...ends].map((event) => ({
    type: 'EngineReported',
    event,
    action,
    address: 'x_t.a',
  }));
}
