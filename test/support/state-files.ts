import { parseAddress, printModulePath, scanState, type ReadableState } from '#terraform';

/** A format 4 state from instance fields by address. A list stands for several objects at one address. */
export function stateText(objects: Record<string, object | object[]>, top: object = {}, indent = 2): string {
  const resources = new Map<string, { instances: object[] }>();
  for (const [text, instances] of Object.entries(objects)) {
    const { module, mode, type, name, key } = parseAddress(text);
    const header = { module: printModulePath(module) || undefined, mode, type, name };
    const provider = `provider["registry.terraform.io/hashicorp/${type.split('_')[0]}"]`;
    const resource = resources.get(JSON.stringify(header)) ?? {
      ...header,
      provider,
      instances: [] as object[],
    };
    resources.set(JSON.stringify(header), resource);
    for (const fields of [instances].flat()) {
      resource.instances.push({ index_key: key, schema_version: 0, attributes: {}, ...fields });
    }
  }
  const header = { version: 4, terraform_version: '1.9.0', serial: 1, lineage: 'lineage', outputs: {} };
  return `${JSON.stringify({ ...header, resources: [...resources.values()], ...top }, null, indent)}\n`;
}

export function readable(bytes: Buffer | string, previous?: ReadableState): ReadableState {
  const state = scanState(Buffer.from(bytes), { maxDepth: 100, previous });
  if (state.kind === 'opaque') throw new Error(state.detail);
  return state;
}
