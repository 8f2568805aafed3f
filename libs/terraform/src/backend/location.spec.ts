import { backendCredentials } from './credentials.js';
import { locateState, nameInWorkspace } from './location.js';

const S3 = { bucket: 'b', key: 'pay/terraform.tfstate' };
const AZURE = { storage_account_name: 'acct', container_name: 'c', key: 'pay.tfstate' };
const PG = 'pg://db:5432/app/terraform_remote_state.states/default';

describe('where a backend keeps a state', () => {
  it.each([
    ['s3', S3, 'default', 's3://b/pay/terraform.tfstate', 'pay'],
    ['s3', S3, 'prod', 's3://b/env:/prod/pay/terraform.tfstate', 'pay@prod'],
    ['s3', { ...S3, workspace_key_prefix: 'ws' }, 'prod', 's3://b/ws/prod/pay/terraform.tfstate', 'pay@prod'],
    ['s3', { ...S3, workspace_key_prefix: '' }, 'prod', 's3://b/prod/pay/terraform.tfstate', 'pay@prod'],
    ['s3', { ...S3, key: 'a/b' }, 'default', 's3://b/a/b', 'a/b'],
    ['gcs', { bucket: 'b', prefix: 'team/pay/' }, 'prod', 'gs://b/team/pay/prod.tfstate', 'team/pay@prod'],
    ['gcs', { bucket: 'b', prefix: null }, 'default', 'gs://b/default.tfstate', undefined],
    ['azurerm', AZURE, 'prod', 'azurerm://acct/c/pay.tfstateenv:prod', 'pay@prod'],
    ['pg', { conn_str: 'postgres://u:pw@DB/app?sslmode=disable' }, 'default', PG, undefined],
    ['pg', { conn_str: "host = db password='a \\' b' dbname=app" }, 'default', PG, undefined],
    ['local', {}, 'prod', 'file:///w/terraform.tfstate.d/prod/terraform.tfstate', undefined],
    ['local', { path: '../s.json' }, 'default', 'file:///s.json', undefined],
    ['http', { address: 'https://u:pw@h/s/1' }, 'default', 'https://h/s/1', undefined],
    ['consul', { address: 'u:pw@c:8500', path: 'pay' }, 'prod', 'consul://c:8500/pay/prod', undefined],
  ])('%s %j in %s', (type, config, workspace, location, name) => {
    expect(locateState({ type, config }, { workspace, directory: '/w' })).toEqual({ location, name });
  });

  it("tells queries apart without keeping them, and takes the engine's variables", () => {
    const at = (address: string) =>
      locateState({ type: 'http', config: {} }, { workspace: 'default', env: { TF_HTTP_ADDRESS: address } })!
        .location;
    expect(at('https://h/s?token=first-token')).not.toBe(at('https://h/s?token=other-token'));
    expect(at('https://h/s?token=first-token')).not.toContain('token');
  });

  it('does not guess', () => {
    expect(locateState({ type: 's3', config: { bucket: 'b' } }, { workspace: 'default' })).toBeUndefined();
    expect(locateState({ type: 'local', config: { path: 'x' } }, { workspace: 'default' })).toBeUndefined();
  });

  it('gives a name its suffix once', () => {
    expect(['pay', 'pay@prod'].map((name) => nameInWorkspace(name, 'prod'))).toEqual([
      'pay@prod',
      'pay@prod',
    ]);
  });
});

it("finds a backend's credentials, and leaves what locates the state", () => {
  const config = {
    ...S3,
    secret_key: 'one',
    assume_role_with_web_identity: { role_arn: 'arn', web_identity_token: 'two' },
    headers: { Authorization: 'three' },
    lock_address: 'https://u:four@h/?t=five',
    https_proxy: 'http://u:s%40x@proxy',
  };
  expect(backendCredentials({ type: 's3', config }, { PG_CONN_STR: 'postgres://u:a%2Fb@h/d' })).toEqual(
    'one two three four five s%40x s@x postgres://u:a%2Fb@h/d a%2Fb a/b'.split(' '),
  );
});
