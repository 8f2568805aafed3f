import { split } from 'shlex';
import { LedgerError } from '#core';
import type { Environment } from '#local';

interface Flag {
  readonly name: string;
  readonly value?: string | undefined;
}

/** The flags that may have their value in the next argument. */
const TAKES_VALUE = new Set(
  (
    'var var-file target target-file exclude exclude-file replace invoke out parallelism lock-timeout ' +
    'chdir state state-out backup generate-config-out deprecation json-into backend-config'
  ).split(' '),
);
const FLAG = /^--?([^-=][^=]*)(?:=(.*))?$/s;
const TRUE = /^(1|t|true)$/i;
const FALSE = /^(0|f|false)$/i;

function wordsOf(env: Environment, name: string): string[] {
  try {
    return split(env[name] ?? '');
  } catch {
    throw new LedgerError('invalid', 'bad_arguments', `${name} has a quote that is never closed.`);
  }
}

const DEFAULT_PARALLELISM = 10;

/** The arguments of an engine command. Flags that we do not know are kept for the engine to judge. */
export class EngineArguments {
  private constructor(
    private readonly flags: readonly Flag[],
    readonly operands: readonly string[],
  ) {}

  static parse(words: readonly string[]): EngineArguments {
    const [flags, operands, rest]: [Flag[], string[], string[]] = [[], [], [...words]];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [, name, given] = FLAG.exec(word) ?? [];
      if (name === undefined) {
        operands.push(...(word === '--' ? rest.splice(0) : [word]));
        continue;
      }
      const value = given ?? (TAKES_VALUE.has(name) ? rest.shift() : undefined);
      if (value === undefined && TAKES_VALUE.has(name)) {
        throw new LedgerError('invalid', 'bad_arguments', `-${name} needs a value.`);
      }
      flags.push({ name, value });
    }
    return new EngineArguments(flags, operands);
  }

  /** With the arguments that the engine would have added from TF_CLI_ARGS and TF_CLI_ARGS_<command>. */
  static forCommand(command: string, words: readonly string[], env: Environment): EngineArguments {
    return EngineArguments.parse([
      ...wordsOf(env, `TF_CLI_ARGS_${command}`),
      ...wordsOf(env, 'TF_CLI_ARGS'),
      ...words,
    ]);
  }

  /** The last one wins, as it does in the engine. */
  isOn(name: string, otherwise = false): boolean {
    const flag = this.flags.findLast((candidate) => candidate.name === name);
    if (!flag) return otherwise;
    const { value = 'true' } = flag;
    if (TRUE.test(value) || FALSE.test(value)) return TRUE.test(value);
    throw new LedgerError('invalid', 'bad_arguments', `-${name} must be true or false.`);
  }

  values(name: string): string[] {
    return this.flags.flatMap((flag) => (flag.name === name && flag.value !== undefined ? [flag.value] : []));
  }

  only(...names: string[]): EngineArguments {
    return new EngineArguments(
      this.flags.filter(({ name }) => names.includes(name)),
      [],
    );
  }

  without(...names: string[]): EngineArguments {
    return new EngineArguments(
      this.flags.filter(({ name }) => !names.includes(name)),
      this.operands,
    );
  }

  plus(...words: string[]): EngineArguments {
    return EngineArguments.parse([...this.words(), ...words, '--', ...this.operands]);
  }

  /** The flags, without the operands. */
  words(): string[] {
    return this.flags.map(({ name, value }) => (value === undefined ? `-${name}` : `-${name}=${value}`));
  }

  /** The engine's, which a provider may need to be kept to. */
  get parallelism(): number {
    return Math.max(1, Math.floor(Number(this.values('parallelism').at(-1))) || DEFAULT_PARALLELISM);
  }

  variables(): string[] {
    return this.only('var', 'var-file').words();
  }

  /** The arguments as a run shows them: a variable's name is kept and its value is not. */
  recordable(): string[] {
    return this.words().map((word) => word.replace(/^(-backend-config|-var(?:=[\w-]+)?)=.*/s, '$1'));
  }
}

/** The environment without the arguments that `forCommand` has taken from it. */
export function withoutCliArguments(env: Environment): Environment {
  return {
    ...env,
    TF_CLI_ARGS: undefined,
    TF_CLI_ARGS_plan: undefined,
    TF_CLI_ARGS_apply: undefined,
    TF_CLI_ARGS_show: undefined,
  };
}
