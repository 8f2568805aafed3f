import { existsSync, readFileSync } from 'node:fs';
import { ExactNumber } from '#core';
import { readPlan } from './read-plan.js';

const planOf = (fields: object) =>
  readPlan(JSON.stringify({ format_version: '1.2', planned_values: {}, ...fields }));

describe('readPlan', () => {
  it('reads a replacement with its order, reason, origin and marks', () => {
    const change = {
      actions: ['create', 'delete'],
      before: { tags: { key: 'old secret' } },
      after: { tags: { key: 'new secret' }, list: [1, null] },
      after_unknown: { id: true, list: [false, true] },
      before_sensitive: { tags: { key: true } },
      after_sensitive: { tags: true },
      replace_paths: [['tags']],
    };
    const plan = planOf({
      resource_changes: [
        { address: 'a.b', previous_address: 'a.c', action_reason: 'replace_by_request', change },
      ],
    });
    expect(plan.changes[0]).toMatchObject({
      action: 'replace',
      createBeforeDestroy: true,
      reason: 'replace_by_request',
      movedFrom: 'a.c',
      replacePaths: [['tags']],
      unknown: [['id'], ['list', 1]],
    });
    expect(plan.secrets).toEqual(['old secret', { key: 'new secret' }]);
  });

  it('finds secrets in variables, outputs, the prior state and module arguments', () => {
    const child = { variables: { token: { sensitive: true, default: 'default' } } };
    const resource = { address: 'module.m.a.b', values: { key: 'prior' }, sensitive_values: { key: true } };
    const plan = planOf({
      variables: { password: { value: 'variable' }, region: { value: 'public' } },
      output_changes: { out: { actions: ['create'], after: 'output', after_sensitive: true } },
      prior_state: { values: { root_module: { child_modules: [{ resources: [resource] }] } } },
      configuration: {
        root_module: {
          variables: { password: { sensitive: true }, region: {} },
          module_calls: { m: { expressions: { token: { constant_value: 'argument' } }, module: child } },
        },
      },
    });
    expect([...plan.secrets].sort()).toEqual(['argument', 'default', 'output', 'prior', 'variable']);
  });

  it('keeps every digit', () => {
    const plan = readPlan(
      '{"format_version":"1.2","errored":true,"variables":{"n":{"value":9007199254740993}}}',
    );
    expect(plan.errored).toBe(true);
    expect(plan.variables[0]?.value).toEqual(new ExactNumber('9007199254740993'));
  });

  it.each([
    ['a state', '{"version":4,"resources":[]}', /not the JSON of a plan/],
    ['the JSON of a state', '{"format_version":"1.0","values":{}}', /not the JSON of a plan/],
    ['a cut-off plan', '{"format_version":"1.2","variables":{"a":"secr', /not the JSON of a plan/],
    ['a later format', '{"format_version":"2.0","planned_values":{}}', /newer/],
  ])('refuses %s', (_name, json, message) => expect(() => readPlan(json)).toThrow(message));
});

const CORPUS = '../shared/data/public';

(existsSync(CORPUS) ? describe : describe.skip)('plans from other projects', () => {
  const read = (name: string) => readPlan(readFileSync(`${CORPUS}/${name}.plan.json`, 'utf8'));

  it('have the number of changes that their index gives', () => {
    const rows = readFileSync(`${CORPUS}/SOURCES.tsv`, 'utf8')
      .split('\n')
      .map((line) => line.split('\t'));
    const plans = rows.filter(([file]) => file?.endsWith('.plan.json'));
    expect(plans.length).toBeGreaterThan(0);
    for (const [file, , , , , count] of plans) {
      expect([file, read(file!.replace('.plan.json', '')).changes.length]).toEqual([file, Number(count)]);
    }
  });

  it('show moves, drift, imports, taint and secrets', () => {
    const moved = read('opentofu-moved-with-drift');
    expect(moved.changes.filter((change) => change.movedFrom)).toHaveLength(1);
    expect(moved.drift.map((change) => change.action)).toEqual(['update']);
    expect(read('tfjson-import-identity').changes[0]?.importing).toEqual({});
    expect(read('tfjson-replace-tainted').changes[0]?.reason).toBe('replace_because_tainted');
    const sensitive = read('tfjson-sensitive-values');
    expect(sensitive.secrets.length).toBeGreaterThan(0);
    expect(sensitive.resources.some(({ address }) => address.startsWith('module.'))).toBe(true);
  });
});
