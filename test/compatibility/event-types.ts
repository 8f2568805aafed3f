import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { openEventStore, scanLog } from '#store';
import { PROJECT_ROOT } from '../support/index.js';
import { compile, exportsOf } from './declarations.js';
import type { Release } from './release.js';

const LIBS = join(PROJECT_ROOT, 'dist/libs');

/** The `type` of every event that the built features declare. */
export function declaredEventTypes(): string[] {
  const files = readdirSync(LIBS, { recursive: true, encoding: 'utf8' })
    .filter((path) => /(\/domain\/.*|\/raw-reads)\.d\.ts$/.test(path))
    .map((path) => join(LIBS, path));
  const program = compile(files);
  const checker = program.getTypeChecker();
  const members = (type: ts.Type): ts.Type[] => (type.isUnion() ? type.types : [type]);
  const names = files
    .flatMap((file) => [...exportsOf(program, file).values()])
    .flatMap((symbol) => members(checker.getDeclaredTypeOfSymbol(symbol)))
    .flatMap((event) => (event.getProperty('data') && event.getProperty('type')) ?? [])
    .flatMap((field) => members(checker.getTypeOfSymbol(field)))
    .flatMap((name) => (name.isStringLiteral() ? [name.value] : []));
  return [...new Set(['Pack', ...names])].sort();
}

export async function storedEventTypes(dataDirectory: string): Promise<Set<string>> {
  const store = await openEventStore({ dataDirectory });
  const types = new Set<string>();
  for await (const { type } of scanLog(store)) types.add(type);
  await store.close();
  return types;
}

export function coverageGaps(
  { eventTypes, absentEventTypes }: Pick<Release, 'eventTypes' | 'absentEventTypes'>,
  stored: ReadonlySet<string>,
): string[] {
  return [...new Set([...eventTypes, ...stored])].flatMap((type) => {
    if (!eventTypes.includes(type)) return `${type} is in the store, but is not declared`;
    return stored.has(type) || absentEventTypes[type]
      ? []
      : `${type} is not in the store, and no reason is given`;
  });
}
