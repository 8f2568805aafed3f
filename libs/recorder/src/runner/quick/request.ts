import { LedgerError } from '#core';
import type { Rules } from '../../rules/rules.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { RunSettings } from '../settings.js';

export interface QuickRequest {
  /** Objects that were last seen longer ago are read too. */
  readonly maxAgeMs: number | undefined;
}

function ownRefreshFlag(args: EngineArguments): string | undefined {
  if (!args.isOn('refresh', true)) return '-refresh=false';
  return ['-refresh-only', '-minimal-refresh'].find((flag) => args.isOn(flag.slice(1)));
}

/** The command line comes before tfledger.yaml, the engine's own flags included. */
export function quickRequest(
  { quick, maxAgeMs }: Pick<RunSettings, 'quick' | 'maxAgeMs'>,
  rules: Rules,
  args: EngineArguments,
): QuickRequest | undefined {
  const flag = ownRefreshFlag(args);
  if (flag !== undefined && (quick === true || maxAgeMs !== undefined)) {
    const message = `A quick plan and ${flag} each say what is refreshed.`;
    throw new LedgerError('invalid', 'bad_arguments', message, { remedy: 'Leave out one of them.' });
  }
  if (maxAgeMs !== undefined && (quick ?? rules.quick) === undefined) {
    throw new LedgerError('invalid', 'bad_arguments', '--max-age is for a quick plan.', {
      remedy: 'Add --quick. Without it, every object is read.',
    });
  }
  return flag === undefined && (quick ?? rules.quick) ? { maxAgeMs: maxAgeMs ?? rules.maxAgeMs } : undefined;
}
