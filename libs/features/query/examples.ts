import type { QueryExample } from '#contract';

export const EXAMPLES: readonly QueryExample[] = [
  {
    name: 'unversioned-buckets',
    question: 'Which buckets lack versioning?',
    sql: `WITH versioned AS MATERIALIZED (
  SELECT attributes ->> '$.bucket' AS bucket FROM resources
  WHERE type = 'aws_s3_bucket_versioning' AND attributes ->> '$.versioning_configuration[0].status' = 'Enabled'
)
SELECT state, address, attributes ->> '$.bucket' AS bucket
FROM resources
WHERE type = 'aws_s3_bucket' AND mode = 'managed'
  AND attributes ->> '$.versioning[0].enabled' IS NOT 1
  AND NOT EXISTS (SELECT 1 FROM versioned WHERE versioned.bucket = attributes ->> '$.bucket')`,
  },
  {
    name: 'open-to-the-world',
    question:
      'Which groups are open to the world, and on which ports? Drift that state has not seen counts too.',
    sql: `WITH objects AS (
  SELECT r.state, r.address, r.type, coalesce(d.actual, r.attributes) AS attributes
  FROM resources r LEFT JOIN drift d USING (state, address)
  WHERE r.type IN ('aws_security_group', 'aws_default_security_group', 'aws_security_group_rule',
                   'aws_vpc_security_group_ingress_rule')
    AND d.kind IS NOT 'deleted'
), rules AS (
  SELECT state, address, attributes ->> '$.id' AS group_id, value AS rule
  FROM objects, json_each(attributes, '$.ingress')
  UNION ALL
  SELECT state, address, attributes ->> '$.security_group_id', attributes
  FROM objects WHERE type LIKE '%ingress_rule' OR attributes ->> '$.type' = 'ingress'
)
SELECT state, address, group_id, coalesce(rule ->> '$.protocol', rule ->> '$.ip_protocol') AS protocol,
  rule ->> '$.from_port' AS from_port, rule ->> '$.to_port' AS to_port
FROM rules
WHERE EXISTS (SELECT 1 FROM json_tree(rule) WHERE atom IN ('0.0.0.0/0', '::/0') AND fullkey LIKE '%cidr%')`,
  },
  {
    name: 'provider-version',
    question: 'Who uses version 5 of the AWS provider, or may?',
    sql: `SELECT state, version, seenAt
FROM providers
WHERE source LIKE '%hashicorp/aws' AND (version LIKE '5.%' OR version IS NULL)`,
  },
  {
    name: 'module-users',
    question: 'Who uses the module terraform-aws-modules/vpc, or may?',
    sql: `SELECT state, address, source, version
FROM modules
WHERE source LIKE '%terraform-aws-modules/%vpc%' OR source IS NULL`,
  },
  {
    name: 'last-tuesday',
    question: 'What changed in prod last Tuesday, by UTC?',
    sql: `SELECT time, state, address, action, path, old, new, actor, commit_id
FROM changes
WHERE state LIKE 'prod%' AND date(time) = date('now', '-7 days', 'weekday 2')
ORDER BY time`,
  },
  {
    name: 'named-payments',
    question: 'What has "payments" in its name?',
    sql: `SELECT state, address, name_in_cloud FROM (
  SELECT state, address, coalesce(
    attributes ->> '$.name', attributes ->> '$.bucket', attributes ->> '$.identifier',
    attributes ->> '$.function_name', attributes ->> '$.tags.Name'
  ) AS name_in_cloud, attributes ->> '$.tags.Name' AS tag
  FROM resources
)
WHERE address LIKE '%payments%' OR name_in_cloud LIKE '%payments%' OR tag LIKE '%payments%'`,
  },
];
