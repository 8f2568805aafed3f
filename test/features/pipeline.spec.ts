import { join } from 'node:path';
import ts from 'typescript';
import { REST_OPERATIONS, stateOperations } from '#contract';
import { HANDLERS } from '../../apps/server/src/features.js';
import { InProcessLedger } from '../support/in-process.js';
import { PROJECT_ROOT } from '../support/index.js';
import { stateText } from '../support/state-files.js';

it('has exactly one handler for each operation', () => {
  const operations = Object.values(REST_OPERATIONS).flatMap((group) => Object.entries(group));
  const handlersOf = (operation: object) => HANDLERS.filter((handler) => handler.operation === operation);
  expect(operations.filter(([, operation]) => handlersOf(operation).length !== 1)).toEqual([]);
});

it('waits for the reactors that a query names', async () => {
  const site = await InProcessLedger.open();
  const waited: string[] = [];
  for (const name of ['drift', 'secrets', 'webhooks'])
    site.models.addReactor({ name, wants: () => true, react: async () => void waited.push(name) });
  await site.write('app', stateText({}));
  await site.ask(stateOperations.overview);
  expect(waited).toEqual(['drift', 'secrets']);
});

it('does not compile a query that returns a value which no redactor has seen', () => {
  const source = `
    import { handleQuery } from '#bus';
    import type { Operation } from '#contract';
    import type { JsonValue } from '#core';
    declare const operation: Operation<{ state: string }, { value: JsonValue }, 'query'>;
    declare const value: JsonValue;
    handleQuery(operation, async (reader) => ({ value: (await reader.open(() => value)).content }));
    handleQuery(operation, async (reader) => ({ value: (await reader.open(() => value)).redactor.value({ type: '', value, marks: [] }) }));
  `;
  const file = join(PROJECT_ROOT, 'libs/example.ts');
  // Without the condition for the source, imports lead to the built declarations, which is quicker.
  const options = { strict: true, module: ts.ModuleKind.NodeNext, skipLibCheck: true, types: ['node'] };
  const host = ts.createCompilerHost(options);
  const program = ts.createProgram([file], options, {
    ...host,
    readFile: (name) => (name === file ? source : host.readFile(name)),
    getSourceFile: (name, format) =>
      name === file ? ts.createSourceFile(name, source, format) : host.getSourceFile(name, format),
  });
  const faultyLines = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ start }) => source.slice(0, start).split('\n').length);
  expect(faultyLines).toEqual([7]);
});
