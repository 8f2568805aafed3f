const REGIONS = ['us-east-1', 'eu-west-1'];
const VERSIONS: Record<string, string> = { ec2: '2016-11-15', iam: '2010-05-08' };

const signed = (region: string, service: string) => ({
  authorization: `AWS4-HMAC-SHA256 Credential=fake/20200101/${region}/${service}/aws4_request, Signature=0`,
});

async function textOf(url: string, init: RequestInit): Promise<string> {
  const response = await fetch(url, init);
  const text = await response.text();
  if (!response.ok) throw new Error(`moto answered ${response.status}: ${text}`);
  return text;
}

/** A request to any service. `url` includes its path. */
export function callMoto(
  url: string,
  service: string,
  init: RequestInit & { headers?: Record<string, string> },
): Promise<string> {
  return textOf(url, { ...init, headers: { ...signed(REGIONS[0]!, service), ...init.headers } });
}

/** A request to EC2 or IAM. */
export function askMoto(
  url: string,
  service: string,
  fields: Record<string, string>,
  region = REGIONS[0]!,
): Promise<string> {
  const body = new URLSearchParams({ Version: VERSIONS[service]!, ...fields });
  return textOf(url, { method: 'POST', body, headers: signed(region, service) });
}

export function tagsIn(xml: string, name: string): string[] {
  return [...new Set([...xml.matchAll(new RegExp(`<${name}>([^<]+)`, 'g'))].map(([, text]) => text!))];
}

/** Every object that moto has of the test stack's types, as `TYPE ID`, apart from what AWS makes with each VPC. */
export async function objectsInMoto(url: string): Promise<string[]> {
  const objects: string[] = [];
  const add = (type: string, ids: string[]) => objects.push(...ids.map((id) => `${type} ${id}`));
  for (const region of REGIONS) {
    const ec2 = (Action: string, fields = {}) => askMoto(url, 'ec2', { Action, ...fields }, region);
    const where = (name: string, value: string) => ({ 'Filter.1.Name': name, 'Filter.1.Value.1': value });
    const json = async (service: string, target: string) => {
      const headers = {
        ...signed(region, service),
        'x-amz-target': target,
        'content-type': 'application/x-amz-json-1.0',
      };
      return JSON.parse(await textOf(url, { method: 'POST', body: '{}', headers }));
    };
    const tables = await ec2('DescribeRouteTables');
    const main = await ec2('DescribeRouteTables', where('association.main', 'true'));
    const notMain = (name: string) => tagsIn(tables, name).filter((id) => !main.includes(id));
    const defaults = await ec2('DescribeSecurityGroups', where('group-name', 'default'));
    add('aws_vpc', tagsIn(await ec2('DescribeVpcs'), 'vpcId'));
    add('aws_subnet', tagsIn(await ec2('DescribeSubnets'), 'subnetId'));
    add('aws_internet_gateway', tagsIn(await ec2('DescribeInternetGateways'), 'internetGatewayId'));
    add('aws_route_table', notMain('routeTableId'));
    add('aws_route_table_association', notMain('routeTableAssociationId'));
    add(
      'aws_security_group',
      tagsIn(await ec2('DescribeSecurityGroups'), 'groupId').filter((id) => !defaults.includes(id)),
    );
    // The stack's other rules are part of their group.
    const rules = (await ec2('DescribeSecurityGroupRules'))
      .split('</item>')
      .filter((rule) => rule.includes('<fromPort>5432<'));
    add('aws_vpc_security_group_ingress_rule', tagsIn(rules.join(), 'securityGroupRuleId'));
    add('aws_launch_template', tagsIn(await ec2('DescribeLaunchTemplates'), 'launchTemplateId'));
    add(
      'aws_sqs_queue',
      ((await json('sqs', 'AmazonSQS.ListQueues')).QueueUrls ?? []).map((queue: string) =>
        queue.split('/').at(-1),
      ),
    );
    add(
      'aws_ssm_parameter',
      (await json('ssm', 'AmazonSSM.DescribeParameters')).Parameters.map(({ Name }: any) => Name),
    );
  }
  const iam = async (Action: string, name: string, fields = {}) =>
    tagsIn(await askMoto(url, 'iam', { Action, ...fields }), name);
  for (const RoleName of await iam('ListRoles', 'RoleName')) {
    add('aws_iam_role', [RoleName]);
    add(
      'aws_iam_role_policy',
      (await iam('ListRolePolicies', 'member', { RoleName })).map((name) => `${RoleName}:${name}`),
    );
  }
  for (const UserName of await iam('ListUsers', 'UserName')) {
    add('aws_iam_user', [UserName]);
    add('aws_iam_access_key', await iam('ListAccessKeys', 'AccessKeyId', { UserName }));
  }
  const s3 = (path: string) => textOf(url + path, { headers: signed(REGIONS[0]!, 's3') });
  for (const bucket of tagsIn(await s3('/'), 'Name')) {
    add('aws_s3_bucket', [bucket]);
    if ((await s3(`/${bucket}?versioning`)).includes('Enabled')) add('aws_s3_bucket_versioning', [bucket]);
  }
  return objects.sort();
}

/** The AWS objects of a state file, named as above. */
export function objectsInState(state: any): string[] {
  return state.resources
    .filter(({ mode, type }: any) => mode === 'managed' && type.startsWith('aws_'))
    .flatMap(({ type, instances }: any) =>
      instances.map(
        ({ attributes }: any) => `${type} ${type === 'aws_sqs_queue' ? attributes.name : attributes.id}`,
      ),
    )
    .sort();
}
