import { cursorNumber, mapPage, pageOf, type Paging } from '#bus';
import type { Page, RunTask } from '#contract';
import { mutationsIn, type Diagnostic, type RunRecord } from '#recording';
import type { Reader } from '#redaction';
import type { Plan } from '#terraform';
import { RunView } from './run-view.js';

export interface Task extends Pick<RunTask, 'kind' | 'operation' | 'subject' | 'continued'> {
  /** The numbers of the records that begin and end it. They are equal until it has an outcome. */
  readonly first: number;
  last: number;
  outcome?: 'succeeded' | 'ended' | 'failed';
  /** That of an evaluation. */
  readonly error?: Diagnostic;
}

const PROVISIONER_OUTCOMES: Readonly<Record<string, Task['outcome']>> = {
  provision_complete: 'succeeded',
  provision_errored: 'failed',
};

function unseenChanges(records: readonly RunRecord[], plan: Plan | undefined, tapped: boolean): Task[] {
  return mutationsIn(records, plan, tapped)
    .filter(({ call }) => !call)
    .map(({ operation, address = '', outcome, firstRecord, lastRecord }) => ({
      ...{ kind: 'change', operation, subject: address, first: firstRecord, last: lastRecord },
      outcome: outcome === 'succeeded' || outcome === 'failed' ? outcome : undefined,
    }));
}

/** Printing for people, the engine tells of a provisioner's end only by going on with its object. */
function provisioners(records: readonly RunRecord[]): Task[] {
  const tasks: Task[] = [];
  const open = new Map<string | undefined, Task>();
  const failed = new Map<string, Task>();
  const end = (address: string | undefined, last: number, outcome: Task['outcome'] = 'ended'): void => {
    const task = open.get(address);
    if (task) Object.assign(task, { last, outcome });
    if (task && outcome === 'failed') failed.set(task.subject, task);
    open.delete(address);
  };
  records.forEach((record, index) => {
    if (record.type === 'CallStarted' && record.operation === 'delete') end(record.address, index);
    if (record.type !== 'EngineReported') return;
    const { event, address, provisioner } = record;
    const earlier = failed.get(address);
    if (earlier && event !== 'apply_errored') Object.assign(earlier, { last: index, continued: true });
    failed.delete(address);
    end(address, index, PROVISIONER_OUTCOMES[event]);
    if (event !== 'provision_start') return;
    const task: Task = {
      kind: 'provisioner',
      operation: provisioner,
      subject: address,
      first: index,
      last: index,
    };
    tasks.push(task);
    open.set(address, task);
  });
  return tasks;
}

/** As a .tf file has it, or a .tf.json file. */
const RESOURCE_BLOCK = /^(resource|data)(?: "|\.)([\p{L}\p{N}_-]+)(?:" "|\.)([\p{L}\p{N}_-]+)/u;

/** Without an address the module is not known, so the file stands for it. */
function subjectOf({ address, location }: Diagnostic): string | undefined {
  const [, mode, type, name] = RESOURCE_BLOCK.exec(location?.block ?? '') ?? [];
  return address ?? (mode && `${mode === 'data' ? 'data.' : ''}${type}.${name} in ${location?.file}`);
}

/** The apply's errors about a resource that no call and no other task has failed with. */
function failedEvaluations(records: readonly RunRecord[], others: readonly Task[]): Task[] {
  const applyStart = records.findIndex(({ type }) => type === 'ApplyStarted');
  const failures = records.filter((record) => record.type === 'CallFailed');
  const failedCalls = new Set(failures.map(({ call }) => call));
  const answered = new Set(
    failures.flatMap(({ diagnostics = [] }) => diagnostics.map(({ summary }) => summary)),
  );
  const explained = new Set([
    ...records.map(
      (record) => record.type === 'CallStarted' && failedCalls.has(record.call) && record.address,
    ),
    ...others.map(({ outcome, subject, continued }) => outcome === 'failed' && !continued && subject),
  ]);
  return records.flatMap((record, index): Task[] => {
    if (record.type !== 'EngineDiagnosed' || applyStart === -1 || index < applyStart) return [];
    const { diagnostic: error } = record;
    const subject = subjectOf(error);
    if (error.severity !== 'error' || !subject || explained.has(subject) || answered.has(error.summary))
      return [];
    return [{ kind: 'evaluation', subject, first: index, last: index, outcome: 'failed', error }];
  });
}

export function tasksOf(records: readonly RunRecord[], plan: Plan | undefined, tapped: boolean): Task[] {
  const reported = [...unseenChanges(records, plan, tapped), ...provisioners(records)];
  return [...reported, ...failedEvaluations(records, reported)];
}

/** One record may end a provisioner, and end or begin another task. Each still needs a cursor of its own. */
function cursorOf({ kind, last, outcome }: Task): number {
  return 2 * last + (kind === 'provisioner' && outcome ? 1 : 2);
}

function taskView({ records, isLive, redactor }: RunView, task: Task): RunTask {
  const { kind, operation, first, last, outcome, continued } = task;
  const subject = kind === 'evaluation' ? redactor.text(task.subject) : task.subject;
  const [start, end] = [records[first]?.at ?? 0, records[last]?.at ?? 0];
  return {
    ...{ cursor: String(cursorOf(task)), task: first, kind, operation, subject, continued },
    status: outcome ?? (isLive ? 'running' : 'in-doubt'),
    startedAt: new Date(start).toISOString(),
    durationMs: last > first ? end - start : undefined,
  };
}

export async function listTasks(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<RunTask>> {
  const view = await RunView.open(reader, query.id);
  const after = cursorNumber(query);
  const tasks = tasksOf(view.records, view.plan, view.run.head.job.tapped)
    .filter((task) => cursorOf(task) > after)
    .sort((a, b) => cursorOf(a) - cursorOf(b));
  return mapPage(pageOf(tasks, query, cursorOf), (task) => taskView(view, task));
}
