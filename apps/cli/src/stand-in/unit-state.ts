import { LedgerError } from '#core';
import { RULES_FILE } from '#local';
import { sharedVariables, sharesRulesFile } from '#recorder';
import { stateFor } from '../directory-state.js';
import { remark } from '../output/terminal.js';

const OWN_NAMES = `A unit's state is named by its backend, by a ${RULES_FILE} of its own, or in its env_vars.`;

/** Terragrunt gives its own environment to every unit, so a state that is named there is not this unit's. */
export async function dropSharedVariables(directory: string): Promise<void> {
  const names = await sharedVariables(directory, process.env);
  if (names.length === 0) return;
  for (const name of names) Reflect.deleteProperty(process.env, name);
  remark(
    `tfledger: Warning: ignoring ${names.join(', ')}, which every Terragrunt unit would share. ${OWN_NAMES}`,
  );
}

/** As `stateFor`, but never a name that other Terragrunt units may have too. */
export async function unitState(directory: string): Promise<string | undefined> {
  const state = await stateFor(directory, undefined);
  if (state === undefined || process.env.TFLEDGER_STATE || !(await sharesRulesFile(directory, process.env)))
    return state;
  throw new LedgerError(
    'invalid',
    'shared_state',
    `The module's ${RULES_FILE} names the state ${state}, which every unit with that module would share.`,
    { remedy: `Take "state" out of it. ${OWN_NAMES}` },
  );
}
