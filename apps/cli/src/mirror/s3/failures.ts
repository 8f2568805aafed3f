import { LedgerError, messageOf } from '#core';
import { changedMeanwhile } from '../source.js';

const BAD_CREDENTIALS =
  /^(CredentialsProviderError|TokenProviderError|ExpiredToken|Invalid(AccessKeyId|Token|ClientTokenId)|SignatureDoesNotMatch|UnrecognizedClient|TokenRefreshRequired|RequestTimeTooSkewed)/;
const DENIED =
  /^(AccessDenied|AllAccessDisabled|KMS\.(AccessDenied|Disabled|NotFound|KMSInvalidState|InvalidState))/;

export function nameOfFailure(error: unknown): string {
  return (error as Partial<Error> | undefined)?.name ?? '';
}

/** Says what an error of the SDK's means. `permission` is what the request needs, and `subject` what it was about. */
export function awsFailure(error: unknown, subject: string, permission: string): LedgerError {
  if (error instanceof LedgerError) return error;
  const name = nameOfFailure(error);
  const { code } = error as { code?: string };
  const said = (messageOf(error) || (code ?? name)).replace(/\.?$/, '.');
  const failure = (
    kind: LedgerError['kind'],
    failureCode: string,
    message: string,
    remedy?: string,
  ): LedgerError => new LedgerError(kind, failureCode, message, { remedy, cause: error });

  if (name === 'PreconditionFailed') return changedMeanwhile();
  if (BAD_CREDENTIALS.test(name))
    return failure(
      'invalid',
      'aws_credentials',
      `AWS has no valid credentials: ${said}`,
      'Set AWS_PROFILE or the AWS_* keys, or sign in again.',
    );
  if (DENIED.test(name))
    return failure(
      'invalid',
      'source_denied',
      `Access to ${subject} is refused: ${said}`,
      `It takes ${permission}.`,
    );
  if (name === 'InvalidObjectState')
    return failure('invalid', 'version_archived', 'It is archived.', 'Restore it in S3 first.');
  if (name === 'NoSuchVersion' || name === 'NoSuchKey')
    return failure('not-found', 'version_gone', 'It has been removed since it was listed.');
  if (name === 'NoSuchBucket' || name === 'ResourceNotFoundException')
    return failure(
      'not-found',
      'bad_source',
      `There is no such ${name === 'NoSuchBucket' ? 'bucket' : 'table'}: ${subject}`,
      'Check the name, the account and AWS_ENDPOINT_URL.',
    );
  // S3 says this of an object that is encrypted with the customer's own key.
  if (name === 'InvalidRequest' && /Server Side Encryption/i.test(said))
    return failure(
      'invalid',
      'source_denied',
      'It is encrypted with a key that only its writer has (SSE-C).',
    );
  const status = (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode ?? 500;
  const mayPass = status >= 500 || status < 300 || status === 429 || /Throttl|Timeout|SlowDown/.test(name);
  return mayPass && status !== 501
    ? failure(
        'unavailable',
        'source_unavailable',
        `A request for ${subject} failed: ${said}`,
        'Check the network and AWS_ENDPOINT_URL, and try again.',
      )
    : failure('invalid', 'source_refused', `A request for ${subject} was refused (${name}): ${said}`);
}
