/** With these, `version` says on standard error which providers the engine takes from elsewhere. */
export const LOG_OVERRIDES = { TF_LOG: 'debug', TF_LOG_PATH: undefined };

const OVERRIDDEN = /\bProvider (\S+) is overridden (?:by dev_overrides|as an "unmanaged provider")/g;

/**
 * The source addresses under `dev_overrides` or in TF_REATTACH_PROVIDERS. The engine is asked because each
 * engine and release reads its settings from other places.
 */
export function overriddenProviders(log: string): string[] {
  return [...log.matchAll(OVERRIDDEN)].map(([, source = '']) => source);
}
