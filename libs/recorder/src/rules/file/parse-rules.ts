import { DEFAULT_RETRY_POLICY, parseDurationMs, type RetryPolicy } from '#core';
import type { CallOperation } from '#recording';
import { quoted, ruleError, SETTINGS, YamlValue } from '#rules-file';
import { READS } from '../built-in.js';
import type { ResourceRule, RetryRule, Rules, Selector, WaitRule } from '../rules.js';
import { readAttempts, readDurationMs, readFlag, readPath, readPattern, readTarget } from './scalars.js';

const OPERATIONS: Readonly<Record<(typeof SETTINGS.on)[number], readonly CallOperation[]>> = {
  read: READS,
  plan: ['plan'],
  create: ['create'],
  update: ['update'],
  delete: ['delete'],
};
const WAIT = { timeoutMs: 600_000, intervalMs: 1000 };

type Settings<Part extends keyof typeof SETTINGS> = Partial<
  Record<(typeof SETTINGS)[Part][number], YamlValue>
>;

function required(value: YamlValue | undefined, owner: YamlValue, name: string, example: string): YamlValue {
  if (value) return value;
  throw owner.error(`${name} is missing.`, `Add it, such as ${name}: ${example}`);
}

/** An empty list must not widen a rule to everything. */
function someItems(list: YamlValue | undefined): YamlValue[] {
  const items = list?.items() ?? [];
  if (list && items.length === 0) throw list.error('The list is empty.', 'Fill it, or remove the setting.');
  return items;
}

function readSelector({ type, target }: Settings<'resource' | 'retry'>): Selector {
  return {
    types: someItems(type).map((item) => item.located((text) => text)),
    targets: someItems(target).map(readTarget),
  };
}

function readPolicy({ attempts, backoff, max_backoff, timeout }: Settings<'retry'>): RetryPolicy {
  const defaults = DEFAULT_RETRY_POLICY;
  const backoffMs = readDurationMs(backoff, defaults.backoffMs);
  return {
    attempts: attempts ? readAttempts(attempts) : defaults.attempts,
    backoffMs,
    maxBackoffMs: readDurationMs(max_backoff, Math.max(defaults.maxBackoffMs, backoffMs)),
    timeoutMs: readDurationMs(timeout, defaults.timeoutMs),
  };
}

function readRetryRule(rule: YamlValue): RetryRule {
  const settings = rule.settings(SETTINGS.retry);
  const named = someItems(settings.on).map((item) => item.oneOf(SETTINGS.on, 'an operation'));
  return {
    name: rule.place,
    match: readPattern(required(settings.match, rule, 'match', "'409|Throttl'")).value,
    operations: (settings.on ? named : SETTINGS.on).flatMap((name) => OPERATIONS[name]),
    retryable: settings.retryable ? readFlag(settings.retryable) : true,
    policy: readPolicy(settings),
    ...readSelector(settings),
  };
}

function readWriteOnly(item: YamlValue): ResourceRule['writeOnly'][number] {
  if (item.isText) return { path: readPath(item) };
  const { path, placeholder } = item.settings(SETTINGS.write_only);
  return { path: readPath(required(path, item, 'path', 'data.token')), placeholder: placeholder?.text() };
}

function readUnordered(item: YamlValue): ResourceRule['unordered'][number] {
  if (item.isText) return { path: readPath(item) };
  const { path, key } = item.settings(SETTINGS.unordered);
  return { path: readPath(required(path, item, 'path', 'data.zones')), key: key && readPath(key) };
}

function readWait(wait: YamlValue): WaitRule {
  const { fields, timeout, interval } = wait.settings(SETTINGS.wait_for);
  const entries = fields?.entries() ?? [];
  if (entries.length === 0)
    throw wait.error('wait_for has no fields.', 'Add some, such as fields: { status: ready }');
  return {
    fields: entries.map(([path, pattern]) => ({ path: readPath(path), pattern: readPattern(pattern) })),
    timeoutMs: readDurationMs(timeout, WAIT.timeoutMs),
    intervalMs: readDurationMs(interval, WAIT.intervalMs),
  };
}

/** The paths are checked against a schema before the engine starts, so the resource types must be known. */
function requireTypes(rule: YamlValue, { types, targets }: Selector): void {
  if (types.length + targets.length === 0)
    throw rule.error('The rule selects nothing.', 'Add a type or a target.');
  for (const { value, text, place } of targets) {
    if (value.resource?.mode === 'data') {
      throw ruleError(place, `${quoted(text)} is a data source.`, 'These rules are for managed resources.');
    }
    if (!value.resource && types.length === 0) {
      throw ruleError(
        place,
        `${quoted(text)} is a whole module.`,
        'Add the type of resource that the paths are for.',
      );
    }
  }
}

function readResourceRule(rule: YamlValue): ResourceRule {
  const settings = rule.settings(SETTINGS.resource);
  const selector = readSelector(settings);
  requireTypes(rule, selector);
  return {
    ...selector,
    writeOnly: settings.write_only?.items().map(readWriteOnly) ?? [],
    unordered: settings.unordered?.items().map(readUnordered) ?? [],
    ignoreDrift: settings.ignore_drift?.items().map(readPath) ?? [],
    waitFor: settings.wait_for && readWait(settings.wait_for),
  };
}

/** `file` names the text in errors and in the names of rules. */
export function parseRules(text: string, file: string): Rules {
  const { state, quick, max_age, retry, resources } = YamlValue.parse(text, file).settings(SETTINGS.file);
  state?.text();
  return {
    quick: quick && readFlag(quick),
    maxAgeMs: max_age?.located(parseDurationMs).value,
    retry: retry?.items().map(readRetryRule) ?? [],
    resources: resources?.items().map(readResourceRule) ?? [],
  };
}
