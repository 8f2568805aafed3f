// Prints the built package's exports and commands. A process of its own, as jest cannot import the build.
import * as client from '../../dist/libs/contract/src/client/index.js';
import { createProgram } from '../../dist/bundle/program.js';

const input = (name, takes, required, choices) => ({ name, takes, required, choices });

function commandsOf(command, name) {
  const operands = command.registeredArguments.map(({ variadic, required, argChoices }, index) =>
    input(`argument ${index + 1}`, variadic ? 'values' : 'value', required, argChoices),
  );
  const flags = command.options.flatMap((option) =>
    [option.short, option.long]
      .filter(Boolean)
      .map((flag) => input(flag, option.required ? 'value' : 'nothing', option.mandatory, option.argChoices)),
  );
  const inner = command.commands.flatMap((sub) =>
    [sub.name(), ...sub.aliases()].flatMap((word) => commandsOf(sub, `${name} ${word}`)),
  );
  return [[name, [...operands, ...flags]], ...inner];
}

console.log(
  JSON.stringify({
    exports: Object.fromEntries(Object.entries(client).map(([name, value]) => [name, typeof value])),
    commands: Object.fromEntries(commandsOf(await createProgram(), 'tfledger')),
  }),
);
