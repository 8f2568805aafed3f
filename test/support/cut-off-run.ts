import { zipSync } from 'fflate';
import { ProtoMessage } from '#terraform';
import { stateOf } from './states.js';

const PROVIDER = 'registry.terraform.io/hashicorp/test';
const CREATE = 1;

export const APPLY = {
  command: 'apply',
  context: { engine: { name: 'terraform', version: '1.15.5' }, providers: [], tapped: true, args: [] },
} as const;

/** The artifacts of a plan that creates a `test_thing` for each name, whose `password` is sensitive. */
export function planCreating(names: readonly string[], prior = stateOf(0, {}), importing?: object) {
  const saved = names.map((name) =>
    ProtoMessage.of({
      8: `provider["${PROVIDER}"]`,
      9: ProtoMessage.of({ 1: CREATE }),
      13: `test_thing.${name}`,
    }),
  );
  const change = {
    actions: ['create'],
    before: null,
    after: {},
    after_sensitive: { password: true },
    importing,
  };
  const changes = names.map((name) => ({
    ...{ address: `test_thing.${name}`, mode: 'managed', type: 'test_thing' },
    ...{ provider_name: PROVIDER, change },
  }));
  const tfplan = ProtoMessage.of({ 3: saved }).encode();
  return {
    'plan-file': Buffer.from(zipSync({ tfplan, tfstate: Buffer.from(prior) })),
    'plan-json': Buffer.from(JSON.stringify({ format_version: '1.2', resource_changes: changes })),
  };
}

export const PASSWORD = 'a-password-that-was-sent';

/** Without a name, a create that the tap could not attribute. */
export function createSent(call: number, name?: string) {
  const sent = { value: { name: `name-${call}`, password: PASSWORD, size: null } };
  return {
    ...{ type: 'CallStarted', at: Date.now(), call, method: 'ApplyResourceChange', operation: 'create' },
    ...{ provider: PROVIDER, resourceType: 'test_thing', address: name && `test_thing.${name}` },
    request: { planned: sent, config: sent },
  };
}

export function createAnswered(call: number, id: string) {
  const object = { value: { id, password: PASSWORD }, schemaVersion: 0, sensitive: [['password']] };
  return { type: 'CallSucceeded', at: Date.now(), call, object };
}
