import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '#local';
import { assignedStrings, ephemeralVariables, sensitiveVariables, type ProviderArgument } from '#terraform';
import type { Provider } from '../tap/providers/provider.js';
import { Withheld } from '../tap/recording/withheld.js';
import { usesEncryption } from './directory/encryption.js';
import type { WorkingDirectory } from './directory/working-directory.js';
import type { Engine } from './engine/engine.js';
import type { RunSettings } from './settings.js';

/** The first line of a question names what it asks for. Those beneath it are indented. */
const VARIABLE = /^var\.(\S+)/;
const PROVIDER_ARGUMENT = /^provider\.([^\s.]+)\.(?:([^\s.]+)\.)?([^\s.]+)$/;

export interface Asking {
  readonly settings: RunSettings;
  readonly workingDirectory: WorkingDirectory;
  readonly engine: Engine;
  readonly providers: readonly Provider[];
  readonly withheld: Withheld;
  /** The engine then asks every question again. */
  readonly mayPlanAgain?: boolean;
}

function hasRequiredText({ schema }: Provider): boolean {
  return [...schema.configuration.attributes.values()].some(
    ({ required, type }) => required && type === 'string',
  );
}

/**
 * Keeps the answers to the engine's questions for its later commands. A plan holds none of these: ephemeral
 * variables, those that decrypt it, and a provider's required arguments.
 */
export class TypedAnswers {
  private readonly answers = new Map<string, string>();
  private question = '';

  private constructor(
    private readonly asking: Asking,
    private readonly ephemeral: readonly string[],
    private readonly keepsEveryVariable: boolean,
  ) {}

  /** Undefined where no answer is needed twice, so that the engine can read them for itself. */
  static ifNeeded(asking: Asking): TypedAnswers | undefined {
    const { settings, workingDirectory, engine, providers } = asking;
    const ephemeral = workingDirectory.find(ephemeralVariables);
    const isEncrypted = engine.name === 'tofu' && usesEncryption(workingDirectory, settings.env);
    const isNeeded =
      ephemeral.length > 0 ||
      isEncrypted ||
      asking.mayPlanAgain === true ||
      // This is common, and a wrapper may have its own use for standard input.
      (!engine.isWrapped && providers.some(hasRequiredText));
    return isNeeded ? new TypedAnswers(asking, ephemeral, isEncrypted) : undefined;
  }

  /** For a command that only opens the backend. Whatever OpenTofu asks for then, every later command needs. */
  static ofBackend(asking: Omit<Asking, 'providers' | 'withheld'>): TypedAnswers {
    return new TypedAnswers({ ...asking, providers: [], withheld: new Withheld() }, [], true);
  }

  /** Not as arguments, which every user of the machine can see. */
  get env(): Environment {
    return Object.fromEntries(
      this.matching(VARIABLE)
        .filter(([[, name = '']]) => this.keepsEveryVariable || this.ephemeral.includes(name))
        .map(([[, name], value]) => [`TF_VAR_${name}`, value]),
    );
  }

  get providerArguments(): ProviderArgument[] {
    return this.matching(PROVIDER_ARGUMENT).map(([[, provider = '', alias, name = ''], value]) => ({
      provider,
      alias,
      name,
      value,
    }));
  }

  /** Takes each line of the engine's output. */
  addLine(line: string): void {
    const text = stripVTControlCharacters(line);
    if (/^\S/.test(text)) this.question = text;
  }

  readonly answer = async (prompt: string): Promise<string | undefined> => {
    const { question, asking } = this;
    if (asking.mayPlanAgain && this.answers.has(question)) return this.answers.get(question);
    const { settings, workingDirectory, withheld } = asking;
    const [, variable = ''] = VARIABLE.exec(question) ?? [];
    const isEphemeral = this.ephemeral.includes(variable);
    const sensitive = workingDirectory.find(sensitiveVariables);
    const hidden =
      variable === '' ? !PROVIDER_ARGUMENT.test(question) : isEphemeral || sensitive.includes(variable);
    const value = (await settings.terminal.ask(prompt, settings.stop, { hidden }))?.trimEnd();
    if (value === undefined) return undefined;
    this.answers.set(question, value);
    if (isEphemeral) withheld.add([value, ...assignedStrings('', `value = ${value}`, ['value'])]);
    return value;
  };

  private matching(pattern: RegExp): (readonly [RegExpExecArray, string])[] {
    return [...this.answers].flatMap(([question, value]) => {
      const match = pattern.exec(question);
      return match ? [[match, value] as const] : [];
    });
  }
}
