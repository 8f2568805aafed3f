import { didYouMean, LedgerError } from '#core';
import { fieldRulesOf } from '#recording';
import { quoted, ruleError, type Located } from '#rules-file';
import {
  enclosingTargets,
  parseAddress,
  printConfigAddress,
  printFieldPath,
  printModulePath,
  withoutKeys,
  type Plan,
  type Target,
} from '#terraform';
import { declareRules } from './declared.js';
import type { Rules } from './rules.js';
import { placeholdersIn } from './values/placeholders.js';

function blockOf({ module, resource }: Target): string {
  const steps = module.map(({ name }) => ({ name }));
  return resource
    ? printConfigAddress({ ...resource, module: steps, key: undefined })
    : printModulePath(steps);
}

/** As in the engine, only a target's last step stands for all its keys. A rule that omits another key would select nothing. */
function lacksModuleKey({ module, resource }: Target, address: string): boolean {
  const actual = parseAddress(address).module;
  const inner = resource ? module : module.slice(0, -1);
  const isInside = module.every(({ name }, depth) => actual[depth]?.name === name);
  return isInside && inner.some(({ key }, depth) => key === undefined && actual[depth]?.key !== undefined);
}

function checkTargets(targets: readonly Located<Target>[], plan: Plan): void {
  if (targets.length === 0) return;
  const existing = [...plan.changes, ...plan.prior]
    .filter(({ mode }) => mode !== 'ephemeral')
    .map(({ address }) => address);
  const configured = [...plan.moduleCalls, ...plan.resources].map(({ address }) => address);
  const known = new Set([
    ...configured,
    ...[...new Set(existing.map(withoutKeys))].flatMap(enclosingTargets),
  ]);
  for (const { value, text, place } of targets) {
    const name = blockOf(value);
    if (!known.has(name)) {
      const remedy = didYouMean(name, configured, 'Remove it from the rule.');
      throw ruleError(place, `${quoted(text)} is in neither the configuration nor the state.`, remedy);
    }
    if (value.module.length > 0 && existing.some((address) => lacksModuleKey(value, address))) {
      throw ruleError(
        place,
        `${quoted(text)} is in a module that has keys.`,
        'Write [*] or a key after the name of the module.',
      );
    }
  }
}

/** A placeholder reaches a plan only when neither the configuration nor the history has the real value. */
function checkPlaceholders(rules: Rules, plan: Plan): void {
  const fieldRulesFor = fieldRulesOf(declareRules(rules.resources));
  for (const change of plan.changes) {
    if (!['create', 'update', 'replace'].includes(change.action)) continue;
    const [path] = placeholdersIn(change.after, fieldRulesFor(change));
    if (!path) continue;
    const message = `The plan would write the placeholder to ${printFieldPath(path)} of ${change.address}.`;
    throw new LedgerError('invalid', 'placeholder_planned', message, {
      remedy:
        'No earlier value of it is known. Set it in the configuration, and take it out of ignore_changes for one apply.',
    });
  }
}

/** Refuses a target that can select nothing, and a plan that would overwrite a secret with its placeholder. */
export function checkAgainstPlan(rules: Rules, plan: Plan): void {
  checkTargets(
    [...rules.retry, ...rules.resources].flatMap(({ targets }) => targets),
    plan,
  );
  checkPlaceholders(rules, plan);
}
