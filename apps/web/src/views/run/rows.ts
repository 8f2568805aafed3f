import type { CallStatus, RunCall, RunTask } from '#client';
import { sourceName } from '../../ui/format.js';

export type RowStatus = CallStatus | RunTask['status'];

/** A line of the waterfall: a provider call, or a task that the engine did itself. */
export interface Row {
  readonly call?: RunCall;
  readonly task?: RunTask;
  /** For its sign. */
  readonly action: string;
  readonly subject: string;
  /** What it does, where the sign does not say. */
  readonly label?: string;
  readonly status: RowStatus;
  /** For a create: how its last provisioner stands. */
  readonly provisioner?: RowStatus;
  readonly startedAt: string;
  readonly durationMs?: number;
}

export interface Selection {
  readonly address?: string;
  readonly status?: string;
  readonly order?: string;
}

function rowOfCall(call: RunCall): Row {
  const { operation, method, address, resourceType, provider, alias, status, startedAt, durationMs } = call;
  const label = operation === 'other' ? method : operation;
  return {
    ...{ call, status, startedAt, durationMs, action: operation },
    subject: address ?? resourceType ?? sourceName(provider, alias),
    label: method === 'ApplyResourceChange' ? undefined : label,
  };
}

function rowOfTask(task: RunTask): Row {
  const { kind, operation = kind, subject, status, startedAt, durationMs } = task;
  const row = { task, subject, status, startedAt, durationMs };
  return kind === 'change' ? { ...row, action: operation } : { ...row, action: kind, label: operation };
}

/** In the order in which they began. A create fails with its provisioner, whatever the provider answered. */
export function rowsOf(calls: readonly RunCall[], tasks: readonly RunTask[]): Row[] {
  const rows = [
    ...calls.toSorted((a, b) => a.call - b.call).map(rowOfCall),
    ...tasks.toSorted((a, b) => a.task - b.task).map(rowOfTask),
  ].sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
  const provisioners = new Map(
    rows.filter(({ action }) => action === 'provisioner').map((row) => [row.subject, row]),
  );
  return rows.map((row) => {
    const last = row.action === 'create' ? provisioners.get(row.subject) : undefined;
    if (!last || last.task?.continued || last.startedAt < row.startedAt) return row;
    return { ...row, provisioner: last.status, status: last.status === 'failed' ? 'failed' : row.status };
  });
}

export function isUnderWay({ status }: Row): boolean {
  return status === 'running' || status === 'waiting';
}

/** `follow` puts what is under way first, and then the newest. */
export function selectRows(rows: readonly Row[], { address = '', status, order }: Selection): Row[] {
  const wanted = address.trim().toLowerCase();
  const hasStatus = (row: Row): boolean => {
    if (status === 'retried') return (row.call?.attemptCount ?? 1) > 1;
    return status === 'running' ? isUnderWay(row) : (status ?? row.status) === row.status;
  };
  const kept = rows.filter((row) => hasStatus(row) && row.subject.toLowerCase().includes(wanted));
  if (order === 'follow')
    return [...kept.filter(isUnderWay), ...kept.filter((row) => !isUnderWay(row)).reverse()];
  if (order !== 'duration') return kept;
  const now = Date.now();
  const took = (row: Row): number =>
    row.durationMs ?? (isUnderWay(row) ? now - Date.parse(row.startedAt) : -1);
  return kept.sort((a, b) => took(b) - took(a));
}
