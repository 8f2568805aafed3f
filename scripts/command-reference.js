// Prints docs/commands.md from the built CLI. `npm run docs:commands` writes it.
import { createProgram } from '../dist/bundle/program.js';

const COMMON_FLAGS = ['--state', '--json', '--yes'];

const program = await createProgram();
const help = program.createHelp();

const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];
const nameOf = (command) => (command.parent === program ? '' : `${nameOf(command.parent)} `) + command.name();
const sentence = (text) => text.replace(/^./, (letter) => letter.toUpperCase()).replace(/[*<|]/g, '\\$&');
const row = (term, meaning) => `| \`${term.replace('|', '\\|')}\` | ${sentence(meaning)} |`;
const optionRow = (option) =>
  row(option.flags, help.optionDescription(option) + (option.mandatory ? ' (required)' : ''));
const table = (heading, rows) =>
  rows.length > 0 && [`| ${heading} | Meaning |`, '|---|---|', ...rows].join('\n');

/** A command that gives one of these flags a meaning of its own lists it with its other flags. */
const common = program.commands
  .find((command) => command.name() === 'versions')
  .options.filter(({ long }) => COMMON_FLAGS.includes(long));
const isCommon = (option) => common.some((other) => optionRow(other) === optionRow(option));

function section(command) {
  const options = command.options.filter(({ hidden }) => !hidden);
  const shared = options.filter(isCommon).map(({ long }) => `\`${long}\``);
  return [
    `### ${nameOf(command)}`,
    `\`${help.commandUsage(command)}\``,
    `${sentence(command.description())}.${shared.length > 0 ? ` Takes ${shared.join(', ')}.` : ''}`,
    table('Argument or flag', [
      ...command.registeredArguments.map((argument) =>
        row(argument.name(), help.argumentDescription(argument)),
      ),
      ...options.filter((option) => !isCommon(option)).map(optionRow),
    ]),
  ];
}

const groups = [...new Set(program.commands.map((command) => command.helpGroup()))].map((heading) => ({
  title: heading.replace(/:$/, ''),
  commands: program.commands.filter((command) => command.helpGroup() === heading),
}));
const link = (command) => `[${command.name()}](#${command.name()})`;

const blocks = [
  '<!-- Generated from the CLI. Change the command, then run: npm run docs:commands -->',
  '# Commands',
  '`tfledger help COMMAND` prints the same. [The CLI](cli.md) has the settings, the exit codes and the syntax of\naddresses, paths and times.',
  [
    '| Group | Commands |',
    '|---|---|',
    ...groups.map((g) => `| ${g.title} | ${g.commands.map(link).join(', ')} |`),
  ].join('\n'),
  table('Common flag', common.map(optionRow)),
  ...groups.flatMap(({ title, commands }) => [
    `## ${title}`,
    ...commands.flatMap(withSubcommands).flatMap(section),
  ]),
];
console.log(blocks.filter(Boolean).join('\n\n'));
