import { Program, PROJECT_ROOT, tempDir } from '../support/index.js';
import { objectOf, type Schema, type Surface } from './breaking-changes.js';

interface Input {
  readonly name: string;
  readonly takes: string;
  readonly required: boolean;
  readonly choices?: readonly string[];
}

export interface Runtime {
  /** The `typeof` of each. */
  readonly exports: Readonly<Record<string, string>>;
  readonly commands: Readonly<Record<string, readonly Input[]>>;
}

export async function currentRuntime(): Promise<Runtime> {
  const node = new Program([process.execPath], { cwd: PROJECT_ROOT, env: { HOME: tempDir('home') } });
  return JSON.parse((await node.run(['test/compatibility/print-runtime.js'])).stdout);
}

function commandOf(inputs: readonly Input[]): Schema {
  const schemaOf = ({ takes: type, choices }: Input): Schema =>
    choices ? { anyOf: choices.map((choice) => ({ type, const: choice })) } : { type };
  return {
    type: 'command',
    arguments: objectOf(inputs.map((one) => [one.name, schemaOf(one), one.required])),
  };
}

export function surfaceOfRuntime({ exports, commands }: Runtime): Surface {
  const root = objectOf([
    ...Object.entries(exports).map(([name, type]): [string, Schema] => [`export ${name}`, { type }]),
    ...Object.entries(commands).map(([name, inputs]): [string, Schema] => [name, commandOf(inputs)]),
  ]);
  return { root, definitions: {} };
}
