import { LRUCache } from 'lru-cache';
import type { JsonObject, JsonValue } from '#core';
import type { FieldPath } from '#terraform';

const SECRET_NAME =
  /(^|_)(password|passwd|passphrase|secret|token|(api|access|secret|private|master|account|shared)_?key|private_key_[a-z0-9_]*(pem|openssh|pkcs8)|secret_(string|binary|data)|connection_string|bcrypt_hash|kube_(admin_)?config_raw|client_key|ses_smtp_password_v4|authorization)$/;

/** Tokens that only make a request idempotent. */
const HARMLESS_NAME = /(^|_)(creation|idempotency|change|lock)_token$/;

/** Secret attributes with ordinary names, by resource type. */
const SECRET_ATTRIBUTES: ReadonlyMap<string, readonly string[]> = new Map([
  ['random_password', ['result']],
  ['random_bytes', ['base64', 'hex']],
  ['local_sensitive_file', ['content', 'content_base64']],
  ['aws_ssm_parameter', ['value']],
  ['azurerm_key_vault_secret', ['value']],
  ['kubernetes_secret', ['data', 'binary_data']],
  ['kubernetes_secret_v1', ['data', 'binary_data']],
  ['vault_generic_secret', ['data', 'data_json']],
  ['vault_kv_secret_v2', ['data', 'data_json']],
]);

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll(/[-. ]/g, '_')
    .toLowerCase();
}

/** The objects of a state repeat the same few names. */
const verdicts = new LRUCache<string, boolean>({
  max: 2000,
  memoMethod: (name) => {
    const words = snakeCase(name);
    return SECRET_NAME.test(words) && !HARMLESS_NAME.test(words);
  },
});

function isSecretName(name: string): boolean {
  return verdicts.memo(name.slice(-100));
}

/** States from before Terraform 1.8 do not mark what the provider's schema calls sensitive; names must do. */
export function hasSecretName(type: string, path: FieldPath, value: JsonValue): boolean {
  const name = path.at(-1);
  if (typeof name !== 'string' || value === '') return false;
  if (path.length === 1 && SECRET_ATTRIBUTES.get(type)?.includes(name)) return true;
  if (typeof value !== 'string') return false;
  return isSecretName(path.length === 1 && type.startsWith('output.') ? type : name);
}

/** For `{name: "DB_PASSWORD", value: …}`, as environment variables are written. */
export function isSecretPair(object: JsonObject): boolean {
  const { name, value } = object;
  return typeof name === 'string' && typeof value === 'string' && value !== '' && isSecretName(name);
}
