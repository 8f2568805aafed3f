import type { AddCheck, Check } from '#contract';
import { EVERY_STATE, type Principal } from '#core';
import type { Ledger } from '#store';
import {
  checkNamed,
  CHECKS_STREAM,
  checksAggregate,
  decideAddCheck,
  type CheckEvent,
  type SavedCheck,
} from './domain/checks.js';
import { runOn } from './run-on.js';

const KEY_ID = 'checks';

export type LoadedCheck = Check & Pick<SavedCheck, 'id'>;

async function withSql({ vaults }: Ledger, check: SavedCheck): Promise<LoadedCheck> {
  return { ...check, sql: (await vaults.get(check.sql)).toString() };
}

export async function loadChecks(ledger: Ledger): Promise<LoadedCheck[]> {
  const { head } = await ledger.journal.load(CHECKS_STREAM, checksAggregate);
  return Promise.all(head.map((check) => withSql(ledger, check)));
}

export function shownCheck({
  name,
  sql,
  scope,
  blocking,
  history,
  createdAt,
  createdBy,
}: LoadedCheck): Check {
  return { name, sql, scope, blocking, history, createdAt, createdBy };
}

export async function changeChecks(
  { journal }: Ledger,
  { actor }: Principal,
  decide: (checks: readonly SavedCheck[]) => CheckEvent[],
): Promise<readonly SavedCheck[]> {
  return (await journal.commit(CHECKS_STREAM, checksAggregate, { actor }, decide)).head;
}

export async function checkOf(ledger: Ledger, checks: readonly SavedCheck[], name: string): Promise<Check> {
  return shownCheck(await withSql(ledger, checkNamed(checks, name)));
}

export async function addCheck(ledger: Ledger, caller: Principal, request: AddCheck): Promise<Check> {
  const { name, scope = EVERY_STATE, blocking = false, history = false } = request;
  // On empty tables, so that a mistake is told now.
  await runOn(ledger, [], request.sql);
  const sql = (await ledger.vaults.forWriting(KEY_ID)).seal(Buffer.from(request.sql));
  const settings = { id: ledger.newId(), name, scope: scope.normalize('NFC'), blocking, history, sql };
  return checkOf(
    ledger,
    await changeChecks(ledger, caller, (checks) => decideAddCheck(checks, settings)),
    name,
  );
}
