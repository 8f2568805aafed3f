// Each question as its three askers would write it. Every answer is a list of states and addresses.
import { uuid } from '../workload/resources.js';

export interface Question {
  title: string;
  tfledger: string;
  jq: string;
  duckdb: string;
}

/** `resources` and `instances` are filters. The first spares jq the instances of other types. */
function jq(resources: string, instances: string): string {
  return `
    .resources[] | ${resources} | . as $r | .instances[] | select(${instances})
    | "\\(input_filename | rtrimstr(".tfstate")),\\($r.module).\\($r.type).\\($r.name)[\\(.index_key)]"`;
}

/** Declaring the columns spares DuckDB a pass to infer them, and the conversion of all that is not asked about. */
function duckdb(attributesType: string, resources: string, instances: string): string {
  const instance = `STRUCT(index_key INTEGER, attributes ${attributesType})`;
  const resource = `STRUCT(module VARCHAR, type VARCHAR, name VARCHAR, instances ${instance}[])`;
  return `
    WITH resources AS (
      SELECT filename, unnest(resources) AS r
      FROM read_json('*/*.tfstate', format = 'unstructured', filename = true, columns = {resources: '${resource}[]'})
    ), instances AS (
      SELECT filename, r.module, r.type, r.name, unnest(r.instances) AS i FROM resources WHERE ${resources}
    )
    SELECT regexp_extract(filename, '([^/]+/[^/]+)[.]tfstate$', 1), format('{}.{}.{}[{}]', module, type, name, i.index_key)
    FROM instances WHERE ${instances}`;
}

export const ONE_TYPE: Question = {
  title: 'Buckets without versioning',
  tfledger: `SELECT state, address FROM resources
    WHERE type = 'aws_s3_bucket' AND attributes ->> '$.versioning[0].enabled' IS NOT TRUE`,
  jq: jq('select(.type == "aws_s3_bucket")', '.attributes.versioning[0].enabled != true'),
  duckdb: duckdb(
    'STRUCT(versioning STRUCT(enabled BOOLEAN)[])',
    `r.type = 'aws_s3_bucket'`,
    'i.attributes.versioning[1].enabled IS NOT TRUE',
  ),
};

/** The KMS key of the first module of the first state. */
const KEY_ID = uuid('k0');

export const EVERY_ATTRIBUTE: Question = {
  title: 'Uses of a key, in any attribute',
  tfledger: `SELECT state, address FROM resources WHERE instr(attributes, '${KEY_ID}')`,
  jq: jq('.', `.attributes | tojson | contains("${KEY_ID}")`),
  duckdb: duckdb('JSON', 'TRUE', `contains(i.attributes, '${KEY_ID}')`),
};
