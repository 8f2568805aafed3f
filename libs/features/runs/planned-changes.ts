import { mapPage, pageOfList, type Paging } from '#bus';
import type { Page, RunChange, RunOutputChange } from '#contract';
import { diffsThrough, type Reader, type Redactor, type Shown, type Subject } from '#redaction';
import {
  actionsOf,
  isChange,
  printFieldPath,
  withoutKeys,
  type FieldPath,
  type OutputChange,
  type ResourceChange,
} from '#terraform';
import { contextOf } from './field-context.js';
import { RunView } from './run-view.js';

type Query = Paging & { readonly id: string };
type Differences = Pick<RunChange, 'fields' | 'unknown' | 'unknownBefore'>;

function differences(
  redactor: Redactor,
  sides: readonly [before: Subject, after: Subject],
  unknownPaths: readonly FieldPath[],
): Shown<Differences> {
  const [before, after] = sides.map((side) => (side.value === null ? undefined : side));
  const diffAt = diffsThrough(redactor, before, after);
  const unknown = unknownPaths.map((path) => redactor.text(printFieldPath(path)));
  return {
    fields: diffAt([]).filter(
      (field) => !unknown.includes(field.path) && (field.before ?? field.after ?? null) !== null,
    ),
    unknown,
    unknownBefore: unknownPaths
      .flatMap((path) => (before ? diffAt(path, true) : []))
      .filter((field) => (field.before ?? null) !== null && unknown.includes(field.path))
      .map((field) => ({ path: field.path, before: field.before })),
  };
}

function provisionersOf({ plan }: RunView, change: ResourceChange): readonly string[] | undefined {
  if (!actionsOf(change).some((step) => step === 'create' || step === 'delete')) return undefined;
  const block = withoutKeys(change.address);
  return plan?.resources.find(({ address, provisioners }) => provisioners.length > 0 && address === block)
    ?.provisioners;
}

function changeView(view: RunView, change: ResourceChange): Shown<RunChange> {
  const { redactor } = view;
  const { address, deposed, action, reason, createBeforeDestroy, movedFrom, type, importing } = change;
  const sides = [
    { type, value: change.before, marks: change.beforeSensitive },
    { type, value: change.after, marks: change.afterSensitive },
  ] as const;
  const [before, after] = [redactor.value(sides[0]), redactor.value(sides[1])];
  const found = differences(redactor, sides, change.unknown);
  return {
    ...{ address, deposed, action, reason, createBeforeDestroy, movedFrom, before, after },
    replacePaths: change.replacePaths.map((path) => redactor.text(printFieldPath(path))),
    importing: importing !== undefined,
    importId: importing?.id && redactor.text(importing.id),
    provisioners: provisionersOf(view, change),
    ...found,
    context: before && after ? contextOf(before, after, found) : undefined,
  };
}

function outputView({ redactor, knowsValues }: RunView, change: OutputChange): Shown<RunOutputChange> {
  const { name, action } = change;
  if (!knowsValues) return { name, action, fields: [], unknown: [] };
  const inside = (paths: readonly FieldPath[]): FieldPath[] => paths.map((path) => ['value', ...path]);
  // An output is secret as a whole, and one that stops being so still hides its old value.
  const marks = change.beforeSensitive.length + change.afterSensitive.length > 0 ? inside([[]]) : [];
  const side = (value: OutputChange['before']): Subject => ({
    type: `output.${name}`,
    value: value === null ? null : { value },
    marks,
  });
  return {
    name,
    action,
    ...differences(redactor, [side(change.before), side(change.after)], inside(change.unknown)),
  };
}

export async function listChanges(reader: Reader, query: Query): Promise<Page<Shown<RunChange>>> {
  const view = await RunView.open(reader, query.id);
  const changes = (view.plan?.changes ?? []).filter(
    ({ action, movedFrom, importing }) =>
      action !== 'no-op' || movedFrom !== undefined || importing !== undefined,
  );
  return mapPage(pageOfList(changes, query), (change) => changeView(view, change));
}

export async function listOutputChanges(reader: Reader, query: Query): Promise<Page<Shown<RunOutputChange>>> {
  const view = await RunView.open(reader, query.id);
  const outputs = (view.plan?.outputs ?? []).filter(isChange);
  return mapPage(pageOfList(outputs, query), (change) => outputView(view, change));
}
