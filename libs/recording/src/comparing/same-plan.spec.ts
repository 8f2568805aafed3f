import { zipSync } from 'fflate';
import { PlanFile, ProtoMessage, readPlan } from '#terraform';
import { differencesFromApproved, type ComparedPlan } from './same-plan.js';

const SOURCE = 'example.com/acme/db';

interface Parts {
  readonly files?: Record<string, string>;
  readonly address?: string;
  readonly actions?: string[];
  readonly alias?: string;
  readonly variables?: Record<string, unknown>;
}

/** One object, whose `url` is unknown. */
function planOf({
  files = {},
  address = 'db.a',
  actions = ['create'],
  alias = '',
  variables = {},
}: Parts): ComparedPlan {
  const change = {
    actions,
    before: actions.length > 1 ? { id: '1' } : null,
    after: { size: 1, password_wo: null },
    after_unknown: { url: true },
  };
  const json = {
    format_version: '1.2',
    variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, { value }])),
    resource_changes: [{ address, type: 'db', provider_name: SOURCE, change }],
  };
  const saved = ProtoMessage.of({
    8: `provider["${SOURCE}"]${alias}`,
    9: ProtoMessage.of({ 1: 1 }),
    13: address,
  });
  const sources = Object.entries(files).map(([path, text]) => [
    `tfconfig/m-${path.includes('/') ? path : `/${path}`}`,
    Buffer.from(text),
  ]);
  const zip = zipSync({
    tfplan: ProtoMessage.of({ 3: [saved] }).encode(),
    tfstate: Buffer.from('{}'),
    ...Object.fromEntries(sources),
  });
  return { plan: readPlan(JSON.stringify(json)), file: PlanFile.open(zip), mode: 'normal' };
}

const causes = (old: Parts, fresh: Parts) =>
  differencesFromApproved(planOf(old), planOf(fresh)).map(({ cause }) => cause);

/** The same files with A and with B in place of each `§`. */
function between(files: Record<string, string>, a: string, b: string, more: Parts = {}) {
  const filled = (text: string) =>
    Object.fromEntries(Object.entries(files).map(([name, source]) => [name, source.replaceAll('§', text)]));
  return causes({ ...more, files: filled(a) }, { ...more, files: filled(b) });
}

describe('a new plan is not the approved one with', () => {
  it.each([
    ['provider', 'another argument of the same value', 'provider "db" {\n§ = "eu"\n}', 'region', 'profile'],
    ['provider', 'a nested block', 'provider "db" {\nrole {\narn = "§"\n}\n}', 'a', 'b'],
    [
      'provider',
      'a data source behind it',
      'provider "db" { host = data.x.y.host }\ndata "x" "y" { name = "§" }',
      'a',
      'b',
    ],
    ['provider', 'a block that was implied', '§', '', 'provider "db" { region = "eu" }'],
    [
      'provider',
      'another local name',
      `terraform {\nrequired_providers {\nown = { source = "${SOURCE}" }\n}\n}\nprovider "own" { region = "§" }`,
      'a',
      'b',
    ],
    [
      'provisioner',
      'a new one',
      'resource "db" "a" {\n§\n}',
      '',
      'provisioner "local-exec" { command = "x" }',
    ],
    [
      'provisioner',
      'another type',
      'resource "db" "a" {\nprovisioner "§" { command = "x" }\n}',
      'local-exec',
      'remote-exec',
    ],
    ['provisioner', 'another host', 'resource "db" "a" {\nconnection { host = "§" }\n}', 'a', 'b'],
    [
      'provisioner',
      'one of a removed block',
      'removed {\nfrom = db.a\nprovisioner "local-exec" { command = "§" }\n}',
      'a',
      'b',
    ],
    ['values', 'an unknown value', 'resource "db" "a" { url = "${db.b.id}§" }', 'a', 'b'],
    ['values', 'a write-only value', 'resource "db" "a" { password_wo = "§" }', 'a', 'b'],
  ])('%s: %s', (cause, _what, source, a, b) => {
    expect([between({ 'main.tf': source }, a, b), between({ 'main.tf': source }, b, b)]).toEqual([
      [cause],
      [],
    ]);
  });

  it('another number in a JSON file', () => {
    expect(between({ 'main.tf.json': '{"provider": {"db": {"port": §}}}' }, '1', '2')).toEqual(['provider']);
  });

  it("another value of a provider's variable, or another alias", () => {
    const files = { 'main.tf': 'provider "db" { region = var.region }' };
    expect(causes({ files, variables: { region: 'a' } }, { files, variables: { region: 'b' } })).toEqual([
      'provider',
    ]);
    expect(causes({}, { alias: '.eu' })).toEqual(['provider']);
  });

  it.each([
    ['a default', 'module "m" {}', 'variable "command" { default = "§" }'],
    ["the call's for_each", 'module "m" {\nfor_each = { k = "§" }\ncommand = each.value\n}', ''],
  ])("a module's provisioner that gets its command from %s", (_what, root, variable) => {
    const inner = `${variable}\nresource "db" "a" {\nprovisioner "local-exec" { command = var.command }\n}`;
    expect(
      between({ 'main.tf': root, 'm/main.tf': inner }, 'a', 'b', { address: 'module.m["k"].db.a' }),
    ).toEqual(['provisioner']);
  });

  it('an update that would also take away what was added since', () => {
    const update = (before: object): ComparedPlan => {
      const change = { actions: ['update'], before: { rules: before }, after: { rules: { web: 443 } } };
      const json = {
        format_version: '1.2',
        resource_changes: [{ address: 'db.a', provider_name: SOURCE, change }],
      };
      return { ...planOf({}), plan: readPlan(JSON.stringify(json)) };
    };
    expect(differencesFromApproved(update({ web: 80 }), update({ web: 80 }))).toEqual([]);
    expect(differencesFromApproved(update({ web: 80 }), update({ web: 80, deny: 'all' }))).toMatchObject([
      { reverted: ['rules'] },
    ]);
  });

  it('half of a replacement, or its halves in another order', () => {
    expect(causes({ actions: ['delete', 'create'] }, {})).toEqual(['missing']);
    expect(causes({ actions: ['create', 'delete'] }, { actions: ['delete', 'create'] })).toEqual(['missing']);
  });

  it('no configuration to read, unless both are of one clean commit', () => {
    const encrypted = (cleanCommit?: string) => ({ ...planOf({}), file: undefined, cleanCommit });
    const results = [['a', 'a'], ['a', 'b'], []].map(([old, fresh]) =>
      differencesFromApproved(encrypted(old), encrypted(fresh)),
    );
    expect(results).toMatchObject([[], [{ cause: 'unreadable' }], [{ cause: 'unreadable' }]]);
  });
});

describe('a new plan is the approved one with', () => {
  it.each([
    [
      'comments, spacing and order',
      'provider "db" {\na = 1\nb = 2\n}',
      '# Why\nprovider "db" {\n  b   = 2 # Two\n\n  a = 1\n}',
    ],
    [
      'a provider that it does not use',
      '',
      'provider "other" { region = "eu" }\nprovider "db" { alias = "eu" }',
    ],
    [
      "another resource's provisioner",
      '',
      'resource "db" "b" {\nprovisioner "local-exec" { command = "x" }\n}',
    ],
  ])('%s', (_what, a, b) => expect(between({ 'main.tf': '§' }, a, b)).toEqual([]));
});
