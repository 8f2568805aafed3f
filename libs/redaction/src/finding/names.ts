import { LRUCache } from 'lru-cache';
import type { JsonObject, JsonValue } from '#core';
import type { FieldPath } from '#terraform';

const SECRET_NAME =
  /password$|._(pwd|pw)$|(^|_)(pass|passwd|passphrase|secret|token|psk|(api|access|secret|private|master|account|shared|preshared)_?key|secret_key_base|private_key_[a-z0-9_]*(pem|openssh|pkcs8)|secret_(string|binary|data)|connection_string|bcrypt_hash|kube_(admin_)?config_raw|client_key|ses_smtp_password_v4|authorization)$/;

/** Tokens that only make a request idempotent, and the upstreams of nginx. */
const HARMLESS_NAME = /(^|_)((creation|idempotency|change|lock)_token|(proxy|fastcgi|uwsgi|grpc)_pass)$/;

/** These name a whole document as often as one credential. */
const DOCUMENT_NAME = /(^|_)(secrets?|secret_(string|binary|data)|credentials?)$/;

const CREDENTIAL_WORD =
  /passw(or)?d|passphrase|(^|_)(pass|pwd|tokens?|psk|(api|secret|private|master|shared)_?keys?)($|[_\d])/;
const REFERENCE_NAME = /_(arn|id)s?$/;

/** An API Gateway method's `authorization` is a word such as AWS_IAM. */
const AUTHORIZATION_TYPE = /^(NONE|AWS_IAM|CUSTOM|COGNITO_USER_POOLS)$/;

const MAX_NAME_LENGTH = 100;

/** The end of a name, as lower-case words joined by underscores. */
export function snakeCase(name: string): string {
  return name
    .slice(-MAX_NAME_LENGTH)
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll(/[-. /:]/g, '_')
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

export function isSecretName(name: string): boolean {
  return verdicts.memo(name.slice(-MAX_NAME_LENGTH));
}

/** Wider than `isSecretName`, for a value that is marked anyway: `passwords`, `token_ci`, but not `token_arn`. */
export function mentionsCredential(name: string): boolean {
  const words = snakeCase(name);
  return (
    (isSecretName(name) && !isDocumentName(name)) ||
    (CREDENTIAL_WORD.test(words) && !REFERENCE_NAME.test(words))
  );
}

export function isDocumentName(name: string): boolean {
  return DOCUMENT_NAME.test(snakeCase(name));
}

/** The name that a path ends in. The one attribute of an output or a variable goes by the name of that. */
export function nameAt(type: string, path: FieldPath): string | number | undefined {
  return path.length === 1 && /^(output|var)\./.test(type) ? type : path.at(-1);
}

export function hasSecretName(type: string, path: FieldPath, value: JsonValue): boolean {
  if (typeof value !== 'string' || value === '') return false;
  const name = nameAt(type, path);
  if (name === 'authorization' && AUTHORIZATION_TYPE.test(value)) return false;
  return typeof name === 'string' && isSecretName(name);
}

/** The name in `{name: "DB_PASSWORD", value: …}`, as environment variables are written. */
export function pairName({ name, value }: JsonObject): string | undefined {
  return typeof name === 'string' && typeof value === 'string' && value !== '' ? name : undefined;
}
