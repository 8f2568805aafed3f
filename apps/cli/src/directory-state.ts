import { readRulesFile, RULES_FILE } from '#local';
import { remark } from './output/terminal.js';

async function stateInFile(directory: string): Promise<string | undefined> {
  const text = await readRulesFile(directory);
  return text === undefined ? undefined : (await import('#rules-file')).parseStateSetting(text, RULES_FILE);
}

/** `--state`, or else TFLEDGER_STATE, or else the `state` of the directory's tfledger.yaml. */
export async function stateFor(directory: string, state: string | undefined): Promise<string | undefined> {
  if (state !== undefined) return state;
  const fromEnvironment = process.env.TFLEDGER_STATE;
  if (!fromEnvironment) return stateInFile(directory);

  // The variable outlives a `cd`, and one configuration applied to another's state would destroy all that is in it.
  const inFile = await stateInFile(directory).catch(() => undefined);
  if (inFile !== undefined && inFile !== fromEnvironment) {
    remark(`Warning: TFLEDGER_STATE names ${fromEnvironment}, which overrides ${inFile} in ${RULES_FILE}.`);
  }
  return fromEnvironment;
}
