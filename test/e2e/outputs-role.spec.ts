import { describeEachEngine, Ledger, stateFixture, Workspace } from '../support/index.js';

const SECRET = 'correct-horse-battery';

const PRODUCER = `
  variable "password" {
    default   = "${SECRET}"
    sensitive = true
  }
  resource "terraform_data" "db" { input = var.password }
  resource "terraform_data" "net" { input = "internal-detail" }
  output "network" { value = { id = "vpc-1", zones = toset(["a", "b"]), big = 9007199254740993 } }
  output "marked" {
    value     = var.password
    sensitive = true
  }
  output "copy" { value = nonsensitive(var.password) }
  output "url" { value = { db = "postgres://app:\${nonsensitive(var.password)}@db" } }
  output "encoded" { value = base64encode(nonsensitive(var.password)) }`;

let ledger: Ledger;
let token: string;

beforeAll(async () => {
  ledger = await Ledger.start();
  ({ token } = await ledger.cli.json([
    'token',
    'create',
    'consumer',
    '--role',
    'outputs',
    '--scope',
    'shared/*',
  ]));
});

describeEachEngine('terraform_remote_state with the outputs role', (engine) => {
  async function consume(state: string): Promise<Workspace> {
    const main = `
      data "terraform_remote_state" "source" {
        backend = "http"
        config  = { address = "${ledger.url}/state/${state}", username = "x", password = "${token}" }
      }
      output "seen" { value = jsonencode(data.terraform_remote_state.source.outputs) }`;
    const consumer = new Workspace(engine, { files: { 'main.tf': main } });
    await consumer.init();
    await consumer.apply();
    return consumer;
  }

  it('gets the harmless outputs exactly, and no secret, copy of one, or resource', async () => {
    const state = `shared/${engine}`;
    const producer = ledger.workspace(engine, state, { 'main.tf': PRODUCER });
    await producer.init();
    await producer.apply();

    expect((await (await consume(state)).state()).outputs.seen.value).toBe(
      '{"network":{"big":9007199254740993,"id":"vpc-1","zones":["a","b"]}}',
    );
    const served = (await ledger.download(`/state/${state}`, { token })).toString();
    expect(served).not.toMatch(/horse|internal-detail|terraform_data/);
    expect((await ledger.readState(state)).toString()).toContain(SECRET);
  });

  it('reads a state of format 3', async () => {
    const outputs = {
      id: { sensitive: false, type: 'list', value: ['vpc-1'] },
      key: { sensitive: true, type: 'string', value: SECRET },
    };
    const modules = [{ path: ['root'], outputs, resources: {} }];
    const state = `shared/old-${engine}`;
    await ledger.writeState(state, {
      version: 3,
      terraform_version: '0.11.14',
      serial: 1,
      lineage: 'l',
      modules,
    });
    expect((await (await consume(state)).state()).outputs.seen.value).toBe('{"id":["vpc-1"]}');
  });
});

it('the outputs role gets nothing of an encrypted, deleted or missing state', async () => {
  await ledger.writeState('shared/encrypted', stateFixture('tofu-1.11-encrypted-pbkdf2'));
  await ledger.writeState('shared/deleted', stateFixture('terraform-1.15-rich-clean'));
  await ledger.download('/state/shared/deleted', { method: 'DELETE' });
  const answers = ['encrypted', 'deleted', 'missing'].map((name) =>
    ledger.fetch(`/state/shared/${name}`, { token }),
  );
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([409, 404, 404]);
});
