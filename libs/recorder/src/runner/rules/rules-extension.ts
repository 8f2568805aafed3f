import { readRulesFile, RULES_FILE } from '#local';
import { fieldRulesOf } from '#recording';
import { checkAgainstPlan } from '../../rules/check-plan.js';
import { checkAgainstSchemas } from '../../rules/check-schema.js';
import { declareRules } from '../../rules/declared.js';
import { parseRules } from '../../rules/file/parse-rules.js';
import type { Rules, WaitRule } from '../../rules/rules.js';
import { mayMissWait, waitRuleFor } from '../../rules/values/waited-fields.js';
import type { Call } from '../../tap/call.js';
import { subjectOfCall } from '../../tap/rules/context.js';
import { applyingFieldRules } from '../../tap/rules/field-rules.js';
import { retrying } from '../../tap/rules/retrying.js';
import { waiting, type IsSecret } from '../../tap/rules/waiting.js';
import type { Recording } from '../recording.js';
import { notify, type RunExtension, type RunSettings } from '../settings.js';
import { secretFields } from './secret-fields.js';

/** Without a file there are still the built-in retries. */
export async function loadRules(settings: RunSettings): Promise<Rules> {
  const rules = parseRules((await readRulesFile(settings.directory)) ?? '', RULES_FILE);
  if (!settings.tapped && rules.retry.length + rules.resources.length > 0) {
    notify(settings, `The rules in ${RULES_FILE} work at the tap, so with --no-tap none of them applies.`);
  }
  return rules;
}

/** Applies the rules in one tapped job. */
export function rulesExtension(rules: Rules, settings: RunSettings, recording: Recording): RunExtension {
  const declared = declareRules(rules.resources);
  const fieldRulesFor = fieldRulesOf(declared);
  let isSecret: IsSecret = () => true;
  const waitFor = (call: Call): WaitRule | undefined => {
    if (mayMissWait(rules.resources, subjectOfCall(call))) {
      notify(
        settings,
        `The address of a ${call.type} is not known, so no wait_for with a target applies to it.`,
      );
    }
    return waitRuleFor(rules.resources, subjectOfCall(call));
  };
  return {
    checkProviders(providers) {
      checkAgainstSchemas(
        rules,
        providers.map(({ schema }) => schema),
      );
      if (declared.length > 0) recording.note({ type: 'RulesDeclared', rules: declared });
    },
    checkPlan(plan) {
      checkAgainstPlan(rules, plan);
      if (rules.resources.some(({ waitFor }) => waitFor)) isSecret = secretFields(plan, fieldRulesFor);
    },
    interceptors(phase, recorder) {
      const context = { recorder, notify: (text: string) => notify(settings, text) };
      // An apply starts from the state in its plan, whose placeholders were already restored from history.
      const history = phase === 'plan' ? recording.attributeHistory.bind(recording) : undefined;
      // The field rules and the retries also apply to a wait's reads.
      return [
        waiting(waitFor, { ...context, isSecret }),
        applyingFieldRules(fieldRulesFor, history, context),
        retrying(rules.retry, context),
      ];
    },
  };
}
