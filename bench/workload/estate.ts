// The states of an organisation: nine AWS types, of which buckets are one instance in thirty.
import { History } from './history.js';
import {
  arn,
  type Attributes,
  hex,
  kmsKey,
  policy,
  RESOURCE_KINDS,
  type ResourceKind,
  type Slot,
} from './resources.js';

export const INSTANCES_IN_STATE = 300;

function bucket(slot: Slot): Attributes {
  const { index, name, region } = slot;
  const encryption = { kms_master_key_id: kmsKey(slot), sse_algorithm: 'aws:kms' };
  return {
    acceleration_status: '',
    arn: `arn:aws:s3:::${name}`,
    bucket: name,
    bucket_domain_name: `${name}.s3.amazonaws.com`,
    bucket_regional_domain_name: `${name}.s3.${region}.amazonaws.com`,
    cors_rule: [],
    force_destroy: false,
    grant: [{ id: hex('owner', 64), permissions: ['FULL_CONTROL'], type: 'CanonicalUser', uri: '' }],
    id: name,
    lifecycle_rule: [],
    logging: [{ target_bucket: 'access-logs', target_prefix: `${name}/` }],
    object_lock_enabled: false,
    policy: policy(slot, 2, ['s3:GetObject']),
    request_payer: 'BucketOwner',
    server_side_encryption_configuration: [
      { rule: [{ apply_server_side_encryption_by_default: [encryption], bucket_key_enabled: true }] },
    ],
    timeouts: null,
    versioning: [{ enabled: index % 19 !== 0, mfa_delete: false }],
    website: [],
  };
}

function record({ index, name, service, key, revision }: Slot): Attributes {
  const zone = `Z${hex(`zone${service % 7}`, 20).toUpperCase()}`;
  return {
    alias: [],
    fqdn: `${name}.example.com`,
    health_check_id: '',
    id: `${zone}_${name}.example.com_A`,
    name: `${name}.example.com`,
    records: [`10.${service % 256}.${key}.${index % 250}`],
    set_identifier: '',
    ttl: 300 + revision,
    type: 'A',
    zone_id: zone,
  };
}

function logGroup(slot: Slot): Attributes {
  const name = `/services/${slot.name}`;
  return {
    arn: arn(slot, 'logs', `log-group:${name}`),
    id: name,
    kms_key_id: kmsKey(slot),
    log_group_class: 'STANDARD',
    name,
    retention_in_days: [30, 90, 365][slot.revision % 3],
    skip_destroy: false,
  };
}

function parameter(slot: Slot): Attributes {
  const name = `/services/${slot.name}`;
  return {
    arn: arn(slot, 'ssm', `parameter${name}`),
    data_type: 'text',
    id: name,
    key_id: kmsKey(slot),
    name,
    tier: 'Standard',
    type: 'SecureString',
    value: hex(`parameter${slot.index}/${slot.revision}`, 40),
    version: 1 + slot.revision,
  };
}

const standalone = { schemaVersion: 0, dependsOn: [] };
const MORE_KINDS: ResourceKind[] = [
  { ...standalone, type: 'aws_s3_bucket', name: 'data', attributes: bucket },
  { ...standalone, type: 'aws_route53_record', name: 'dns', attributes: record },
  { ...standalone, type: 'aws_cloudwatch_log_group', name: 'logs', attributes: logGroup },
  { ...standalone, type: 'aws_ssm_parameter', name: 'setting', secret: 'value', attributes: parameter },
];

const MODULES = [
  ['instance', 'security_group', 'iam_role', 'sqs_queue', 'db_instance'],
  ['instance', 'security_group', 'iam_role', 'sqs_queue', 'route53_record'],
  ['instance', 'security_group', 'iam_role', 'sqs_queue', 'cloudwatch_log_group'],
  ['instance', 'security_group', 'iam_role', 'sqs_queue', 'route53_record'],
  ['iam_role', 'sqs_queue', 'cloudwatch_log_group', 'route53_record', 's3_bucket'],
  ['iam_role', 'sqs_queue', 'cloudwatch_log_group', 'route53_record', 'ssm_parameter'],
];

const KINDS = MODULES.flat().map((name) =>
  [...RESOURCE_KINDS, ...MORE_KINDS].find(({ type }) => type === `aws_${name}`)!,
);

export const stateName = (state: number): string => `team-${state % 40}/stack-${state}`;

/** No two states share an id or a secret. It goes on after `version`. */
export function historyOf(state: number, version = 0): History {
  return new History(INSTANCES_IN_STATE, version, { kinds: KINDS, first: state * INSTANCES_IN_STATE });
}
