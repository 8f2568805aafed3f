import { LedgerError } from '#core';
import type { RunRecord } from '#recording';
import {
  parseAddress,
  withoutKeys,
  withoutProvisioners,
  type Backend,
  type Plan,
  type PlanFile,
} from '#terraform';
import type { RecordedApply } from '../recorded-apply.js';

/** Appears in the error that stands in for a provisioner's failure. */
export const FAILED_PROVISIONER = 'tfledger-failed-provisioner';

export interface ProvisionerFailure {
  readonly address: string;
  readonly action: string;
  /** False if another instance of its resource got through, since a stand-in fails them all. */
  readonly isSimulated: boolean;
}

export function cannotReplay(reason: string): LedgerError {
  return new LedgerError('conflict', 'cannot_replay', `The run cannot be replayed: ${reason}.`, {
    remedy: 'Walk through it without an engine, with: tfledger replay RUN --step',
  });
}

export function provisionerFailures(records: readonly RunRecord[]): ProvisionerFailure[] {
  const errored = new Set<string>();
  const completed = new Set<string>();
  const actions = new Map<string, string>();
  for (const { event, address, action = '' } of records.filter(
    (record) => record.type === 'EngineReported',
  )) {
    if (event === 'apply_start' && !errored.has(address)) actions.set(address, action);
    if (event === 'provision_errored') errored.add(address);
    if (event !== 'apply_complete') continue;
    // With `on_failure = continue` the change completes all the same.
    errored.delete(address);
    if (action !== 'read') completed.add(`${action} ${withoutKeys(address)}`);
  }
  return [...errored].map((address) => {
    const action = actions.get(address) ?? 'delete';
    return { address, action, isSimulated: !completed.has(`${action} ${withoutKeys(address)}`) };
  });
}

/** Its command cannot be evaluated, so the engine fails the object as a provisioner would, before starting one. */
function failingOverride(type: string, name: string, action: string): string {
  return `resource "${type}" "${name}" {
  provisioner "local-exec" {
    ${action === 'delete' ? 'when = destroy' : ''}
    command = tonumber("${FAILED_PROVISIONER}")
  }
}
`;
}

function refuseOutsideReads({ plan }: RecordedApply): void {
  const read = plan.changes.find(
    ({ type, action }) => type === 'terraform_remote_state' && action === 'read',
  );
  if (read)
    throw cannotReplay(`its apply reads ${read.address}, which the engine would fetch from a real backend`);
}

/** The run's plan file, with `backend` in place of its own and no provisioner that could start. */
export function offlinePlan(
  apply: RecordedApply,
  file: PlanFile,
  failures: readonly ProvisionerFailure[],
  backend: Backend,
): Buffer {
  refuseOutsideReads(apply);
  const modules = new Map(
    [...file.modules].map(([path, files]) => [
      path,
      new Map([...files].map(([name, source]) => [name, withoutProvisioners(name, source)])),
    ]),
  );
  const configured = new Set(apply.plan.resources.map(({ address }) => address));
  for (const { address, action, isSimulated } of failures) {
    if (!isSimulated || !configured.has(withoutKeys(address))) continue;
    const { module, type, name } = parseAddress(address);
    modules
      .get(module.map((step) => step.name).join('.'))
      ?.set(`tfledger.${type}.${name}_override.tf`, failingOverride(type, name, action));
  }
  return file.withModules(modules).withBackend(backend);
}

/** Takes the engine's own reading of the edited plan, so that a fault in ours cannot let a provisioner run. */
export function requireNoProvisioners({ resources }: Plan, failures: readonly ProvisionerFailure[]): void {
  const overridden = new Set(
    failures.filter(({ isSimulated }) => isSimulated).map(({ address }) => withoutKeys(address)),
  );
  const left = resources.find(
    ({ address, provisioners }) => provisioners.length > Number(overridden.has(address)),
  );
  if (left) throw cannotReplay(`a provisioner of ${left.address} could not be taken out`);
}
