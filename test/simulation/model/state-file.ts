export const THING = 'test_thing';
export const PROVIDER = 'registry.terraform.io/hashicorp/test';

export interface Attributes {
  readonly id: string;
  readonly size: string;
  /** Marked as sensitive. */
  readonly password: string;
  /** Holds a password, its own or another's, without a mark. */
  readonly url: string;
}

export type Things = Readonly<Record<string, { readonly attributes: Attributes; readonly tainted: boolean }>>;

export interface StateFile {
  readonly serial: number;
  readonly lineage: string;
  readonly things: Things;
}

export function printState({ serial, lineage, things }: StateFile, indent = 2): Buffer {
  const resources = Object.entries(things).map(([name, { attributes, tainted }]) => ({
    mode: 'managed',
    type: THING,
    name,
    provider: `provider["${PROVIDER}"]`,
    instances: [
      {
        status: tainted ? 'tainted' : undefined,
        schema_version: 0,
        attributes,
        sensitive_attributes: [[{ type: 'get_attr', value: 'password' }]],
      },
    ],
  }));
  const state = { version: 4, terraform_version: '1.15.5', serial, lineage, outputs: {}, resources };
  return Buffer.from(`${JSON.stringify(state, null, indent)}\n`);
}

/** Undefined for an opaque file. It shares no code with the product's scanner. */
export function parseState(bytes: Buffer | undefined): StateFile | undefined {
  if (!bytes?.toString().startsWith('{')) return undefined;
  const { serial, lineage, resources } = JSON.parse(bytes.toString());
  const things = resources.map(({ name, instances: [{ attributes, status }] }: any) => [
    name,
    { attributes, tainted: status === 'tainted' },
  ]);
  return { serial, lineage, things: Object.fromEntries(things) };
}
