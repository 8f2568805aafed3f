// Five AWS resource types with realistic attributes. Every value is a function of position and revision.
import { createHash } from 'node:crypto';

export type Attributes = Record<string, unknown>;

/** Where an instance sits, and the version that last changed it (0 for none). */
export interface Slot {
  index: number;
  service: number;
  key: number;
  name: string;
  region: string;
  revision: number;
}

export interface ResourceKind {
  type: string;
  name: string;
  schemaVersion: number;
  dependsOn: string[];
  secret?: string;
  attributes(slot: Slot): Attributes;
}

const ACCOUNT = '123456789012';

export const hex = (seed: string | number, length = 17): string =>
  createHash('sha256').update(String(seed)).digest('hex').slice(0, length);
export const uuid = (seed: string): string =>
  hex(seed, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export const arn = (slot: Slot, service: string, id: string): string =>
  `arn:aws:${service}:${slot.region}:${ACCOUNT}:${id}`;
const groupId = (slot: Slot): string => `sg-${hex(slot.service * 50 + 10 + slot.key)}`;
export const kmsKey = (slot: Slot): string => arn(slot, 'kms', `key/${uuid(`k${slot.service}`)}`);

export function policy(slot: Slot, statements: number, actions: string[]): string {
  return JSON.stringify({
    Statement: Array.from({ length: statements }, (_, n) => ({
      Action: actions,
      Effect: 'Allow',
      Resource: arn(slot, 'sqs', `svc${slot.service}-jobs-${(n + slot.revision) % 10}`),
      Sid: `S${hex(`${slot.index}s${n}`, 8)}`,
    })),
    Version: '2012-10-17',
  });
}

function instance(slot: Slot): Attributes {
  const { index, service, key, region, revision } = slot;
  const ip = `10.${service % 256}.${key}.${4 + (parseInt(hex(index, 2), 16) % 250)}`;
  return {
    ami: `ami-${hex('ami' + revision)}`,
    arn: arn(slot, 'ec2', `instance/i-${hex(index)}`),
    associate_public_ip_address: false,
    availability_zone: region + 'abc'[key % 3],
    cpu_options: [{ amd_sev_snp: '', core_count: 2, threads_per_core: 2 }],
    disable_api_stop: false,
    disable_api_termination: false,
    ebs_block_device: [],
    ebs_optimized: true,
    hibernation: false,
    host_id: '',
    iam_instance_profile: `svc${service}-task-${key}`,
    id: `i-${hex(index)}`,
    instance_initiated_shutdown_behavior: 'stop',
    instance_state: 'running',
    instance_type: ['m6i.large', 'm6i.xlarge', 'c7g.large'][revision % 3],
    ipv6_addresses: [],
    key_name: '',
    metadata_options: [{ http_endpoint: 'enabled', http_put_response_hop_limit: 1, http_tokens: 'required' }],
    monitoring: true,
    primary_network_interface_id: `eni-${hex('e' + index)}`,
    private_dns: `ip-${ip.replaceAll('.', '-')}.ec2.internal`,
    private_ip: ip,
    public_ip: '',
    root_block_device: [
      {
        delete_on_termination: true,
        device_name: '/dev/xvda',
        encrypted: true,
        iops: 3000,
        kms_key_id: kmsKey(slot),
        throughput: 125,
        volume_id: `vol-${hex('v' + index)}`,
        volume_size: 50,
        volume_type: 'gp3',
      },
    ],
    source_dest_check: true,
    subnet_id: `subnet-${hex('s' + service + (key % 3))}`,
    tenancy: 'default',
    timeouts: null,
    user_data: hex('u' + index + '/' + revision, 40),
    vpc_security_group_ids: [groupId(slot)],
  };
}

function securityGroup(slot: Slot): Attributes {
  const { service, name, revision } = slot;
  const rule = (port: number, n: number): Attributes => ({
    cidr_blocks: [`10.${(service + n + revision) % 256}.0.0/16`],
    description: `port ${port}`,
    from_port: port,
    ipv6_cidr_blocks: [],
    prefix_list_ids: [],
    protocol: 'tcp',
    security_groups: [],
    self: false,
    to_port: port,
  });
  return {
    arn: arn(slot, 'ec2', 'security-group/' + groupId(slot)),
    description: 'Managed by Terraform',
    egress: [rule(443, 0)],
    id: groupId(slot),
    ingress: [80, 443, 5432, 8080, 9100].map(rule),
    name,
    name_prefix: '',
    owner_id: ACCOUNT,
    revoke_rules_on_delete: false,
    timeouts: null,
    vpc_id: `vpc-${hex('vpc' + (service % 4))}`,
  };
}

function role(slot: Slot): Attributes {
  const { index, name } = slot;
  return {
    arn: `arn:aws:iam::${ACCOUNT}:role/${name}`,
    assume_role_policy:
      '{"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}',
    create_date: new Date(1.7e12 + index * 61e3).toISOString(),
    description: '',
    force_detach_policies: false,
    id: name,
    inline_policy: [{ name: 'queues', policy: policy(slot, 4, ['sqs:SendMessage', 'sqs:ReceiveMessage']) }],
    managed_policy_arns: ['arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore'],
    max_session_duration: 3600,
    name,
    path: '/',
    permissions_boundary: '',
    unique_id: 'AROA' + hex(index).toUpperCase(),
  };
}

function database(slot: Slot): Attributes {
  const { index, service, name, region, revision } = slot;
  return {
    address: `${name}.${hex(service, 12)}.${region}.rds.amazonaws.com`,
    allocated_storage: 100 + revision,
    apply_immediately: false,
    arn: arn(slot, 'rds', 'db:' + name),
    auto_minor_version_upgrade: true,
    availability_zone: region + 'a',
    backup_retention_period: 14,
    backup_window: '03:00-04:00',
    ca_cert_identifier: 'rds-ca-rsa2048-g1',
    copy_tags_to_snapshot: true,
    db_name: 'app',
    db_subnet_group_name: `svc${service}`,
    deletion_protection: true,
    enabled_cloudwatch_logs_exports: ['postgresql', 'upgrade'],
    endpoint: `${name}.${hex(service, 12)}.${region}.rds.amazonaws.com:5432`,
    engine: 'postgres',
    engine_version: '16.4',
    id: 'db-' + hex(index, 26).toUpperCase(),
    identifier: name,
    instance_class: 'db.r6g.large',
    kms_key_id: kmsKey(slot),
    maintenance_window: 'sun:05:00-sun:06:00',
    multi_az: true,
    parameter_group_name: 'default.postgres16',
    password: hex(`pw${index}/${revision}`, 32),
    port: 5432,
    publicly_accessible: false,
    replicas: [],
    skip_final_snapshot: false,
    status: 'available',
    storage_encrypted: true,
    storage_type: 'gp3',
    timeouts: null,
    username: 'app',
    vpc_security_group_ids: [groupId(slot)],
  };
}

function queue(slot: Slot): Attributes {
  const { name, region, revision } = slot;
  return {
    arn: arn(slot, 'sqs', name),
    content_based_deduplication: false,
    delay_seconds: 0,
    fifo_queue: false,
    id: `https://sqs.${region}.amazonaws.com/${ACCOUNT}/${name}`,
    kms_data_key_reuse_period_seconds: 300,
    kms_master_key_id: kmsKey(slot),
    max_message_size: 262144,
    message_retention_seconds: 345600,
    name,
    policy: policy(slot, 3, ['sqs:SendMessage']),
    receive_wait_time_seconds: 20,
    redrive_policy: JSON.stringify({
      deadLetterTargetArn: arn(slot, 'sqs', name + '-dlq'),
      maxReceiveCount: 5,
    }),
    url: `https://sqs.${region}.amazonaws.com/${ACCOUNT}/${name}`,
    visibility_timeout_seconds: 30 + revision,
  };
}

export const RESOURCE_KINDS: ResourceKind[] = [
  {
    type: 'aws_instance',
    name: 'app',
    schemaVersion: 1,
    dependsOn: ['aws_security_group.app', 'aws_iam_role.task'],
    attributes: instance,
  },
  { type: 'aws_security_group', name: 'app', schemaVersion: 1, dependsOn: [], attributes: securityGroup },
  {
    type: 'aws_iam_role',
    name: 'task',
    schemaVersion: 0,
    dependsOn: ['aws_sqs_queue.jobs'],
    attributes: role,
  },
  {
    type: 'aws_db_instance',
    name: 'db',
    schemaVersion: 2,
    dependsOn: ['aws_security_group.app'],
    secret: 'password',
    attributes: database,
  },
  { type: 'aws_sqs_queue', name: 'jobs', schemaVersion: 0, dependsOn: [], attributes: queue },
];
