// What earlier releases offered must still be there. Never change a release's folder to make these pass.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger, tempDir } from '../support/index.js';
import { breakingChanges, type Schema } from './breaking-changes.js';
import { compile, CURRENT_TYPES, entryPointIn, errorsIn, surfaceOfTypes } from './declarations.js';
import { surfaceOfOpenApi } from './openapi.js';
import { readReleased, releaseNames, RELEASES_DIR } from './release.js';
import { currentRuntime, surfaceOfRuntime } from './runtime.js';

const FIRST = join(RELEASES_DIR, '0.1.0');

describe.each(releaseNames())('since release %s', (name) => {
  const directory = join(RELEASES_DIR, name);

  it('the OpenAPI document has only grown', async () => {
    const current = await (await Ledger.start()).api('/openapi.json');
    const released = readReleased(directory, 'openapi.json');
    expect(breakingChanges(surfaceOfOpenApi(released), surfaceOfOpenApi(current))).toEqual([]);
  });

  it('the exported types have only grown, and its program compiles', () => {
    const [released, user] = [entryPointIn(join(directory, 'types')), join(directory, 'user-program.ts')];
    const program = compile([released, user, CURRENT_TYPES]);
    expect([...errorsIn(program, released), ...errorsIn(program, user)]).toEqual([]);
    expect(
      breakingChanges(surfaceOfTypes(program, released), surfaceOfTypes(program, CURRENT_TYPES)),
    ).toEqual([]);
  });

  it('no export, command or flag has gone', async () => {
    const released = readReleased(directory, 'runtime.json');
    expect(breakingChanges(surfaceOfRuntime(released), surfaceOfRuntime(await currentRuntime()))).toEqual([]);
  });
});

describe('the checks', () => {
  function changesAfter(
    file: string,
    surfaceOf: (content: any) => any,
    edit: (content: any) => unknown,
  ): string[] {
    const edited = readReleased(FIRST, file);
    edit(edited);
    return breakingChanges(surfaceOf(readReleased(FIRST, file)), surfaceOf(edited));
  }

  const verify = (api: Schema) => api.paths['/api/v1/verify'].post;
  const report = (api: Schema) => api.components.schemas.VerifyReport;

  it.each<[string, (api: Schema) => unknown]>([
    ['post /api/v1/verify: is gone', (api) => delete api.paths['/api/v1/verify']],
    ['query checkpoint: is gone', (api) => (verify(api).parameters = [])],
    ['query checkpoint: is now required', (api) => (verify(api).parameters[0].required = true)],
    ['query checkpoint: has a tighter maxLength', (api) => (verify(api).parameters[0].schema.maxLength = 1)],
    ['checkpointProblem: is gone', (api) => delete report(api).properties.checkpointProblem],
    [
      'ok: may now be absent',
      (api) => (report(api).required = report(api).required.filter((name: string) => name !== 'ok')),
    ],
    ['events: can now be null', (api) => (report(api).properties.events.type = ['number', 'null'])],
    [
      'faults items revision: can no longer be number',
      (api) => (api.components.schemas.VerifyFault.properties.revision.type = 'string'),
    ],
  ])('find in the OpenAPI document that %s', (problem, edit) => {
    expect(changesAfter('openapi.json', surfaceOfOpenApi, edit)).toContainEqual(
      expect.stringContaining(problem),
    );
  });

  it('allow a new route, optional parameter, field and status', () => {
    const changes = changesAfter('openapi.json', surfaceOfOpenApi, (api) => {
      api.paths['/api/v1/new'] = { post: verify(api) };
      verify(api).parameters.push({ in: 'query', name: 'new' });
      report(api).properties.new = { type: 'string' };
      report(api).required.push('new');
      api.components.schemas.RunStatus.enum.push('new');
    });
    expect(changes).toEqual([]);
  });

  it('find a lost export, command and flag, and a new argument', () => {
    const changes = changesAfter('runtime.json', surfaceOfRuntime, ({ exports, commands }) => {
      delete exports.retry;
      delete commands['tfledger token create'];
      commands['tfledger export'] = commands['tfledger export'].filter(({ name }: any) => name !== '--at');
      commands['tfledger states'].push({ name: 'argument 1', takes: 'value', required: true });
    });
    expect(changes.sort()).toEqual([
      'export retry: is gone',
      'tfledger export arguments --at: is gone',
      'tfledger states arguments argument 1: is now required',
      'tfledger token create: is gone',
    ]);
  });

  it('find what breaks the exported types, or a program', () => {
    const copy = tempDir('types');
    cpSync(join(FIRST, 'types'), copy, { recursive: true });
    const edit = (file: string, from: string, to: string): void =>
      writeFileSync(join(copy, file), readFileSync(join(copy, file), 'utf8').replace(from, to));
    edit('libs/api/src/audit.d.ts', 'readonly checkpointProblem?: string;', 'readonly added: string;');
    edit('libs/api/src/audit.d.ts', 'readonly checkpoint?: string;', 'readonly checkpoint: string;');
    edit('libs/client/src/audit.d.ts', 'verify(', 'verify(first: number, ');
    edit('libs/client/src/client.d.ts', 'readonly drift:', 'private readonly drift:');
    const [released, edited, user] = [
      entryPointIn(join(FIRST, 'types')),
      entryPointIn(copy),
      join(copy, 'user.ts'),
    ];
    writeFileSync(user, "import { neverExported } from 'tfledger';");

    const program = compile([released, edited, user]);
    expect(breakingChanges(surfaceOfTypes(program, released), surfaceOfTypes(program, edited))).toEqual(
      expect.arrayContaining([
        'type VerifyReport checkpointProblem: is gone',
        'type VerifyQuery checkpoint: can no longer be undefined',
        'type LedgerClient drift: is gone',
        'type LedgerClient audit verify arguments 1: is now required',
      ]),
    );
    expect(errorsIn(program, user)).toEqual([expect.stringContaining('neverExported')]);
  });
});
