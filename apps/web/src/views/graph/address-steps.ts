const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const STEP = new RegExp(String.raw`(module\.[^.[]+|(?:data\.)?[^.[]+\.[^.[]+)(${KEY})?\.?`, 'gy');

/** A module call or the resource, such as `module.app` with the key `["eu"]`. */
export interface AddressStep {
  readonly name: string;
  readonly key?: string;
}

/** Splits an address as the API prints it. */
export function addressSteps(address: string): AddressStep[] {
  return [...address.matchAll(STEP)].map(([, name = '', key]) => ({ name, key }));
}

export function isDataSource(address: string): boolean {
  return addressSteps(address).at(-1)?.name.startsWith('data.') ?? false;
}
