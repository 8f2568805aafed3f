import { Argument, Option, type Command } from 'commander';
import { baseCommand } from '../../options.js';
import { printLines } from '../../output/terminal.js';

/** Each script asks the command at every Tab, so it never falls behind an upgrade. With no answer it offers files. */
const SCRIPTS = {
  bash: `_tfledger() { COMPREPLY=($(tfledger completion bash --complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _tfledger tfledger`,
  zsh: `_tfledger() { compadd -- $(tfledger completion zsh --complete -- "\${(@)words[2,CURRENT]}") || _files; }
compdef _tfledger tfledger`,
  fish: `function _tfledger
  set -l word (commandline -ct)
  tfledger completion fish --complete -- (commandline -opc)[2..] "$word" | string match -e '' || __fish_complete_path "$word"
end
complete -c tfledger -f -a '(_tfledger)'`,
};

/** What the last of `words`, which may be empty, can become. */
function completions(program: Command, words: string[]): string[] {
  const [word = '', previous] = words.toReversed();
  const command = words
    .slice(0, -1)
    .reduce((parent, name) => parent.commands.find((child) => child.name() === name) ?? parent, program);
  const options = command.createHelp().visibleOptions(command);
  const awaitingValue = options.find(({ long, required }) => required && long === previous);
  const flags = options.flatMap(({ long }) => long ?? []);
  const operands = [
    ...command.commands.map((child) => child.name()),
    ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
  ];
  const all = awaitingValue ? (awaitingValue.argChoices ?? []) : word.startsWith('-') ? flags : operands;
  return all.filter((candidate) => candidate.startsWith(word));
}

export function completionCommand(): Command {
  return baseCommand('completion', 'print the script that makes a shell complete commands and flags')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--complete').hideHelp())
    .allowExcessArguments()
    .action((shell: keyof typeof SCRIPTS, { complete }: { complete?: boolean }, command: Command) => {
      const [program, words] = [command.parent ?? command, command.args.slice(1)];
      printLines(complete ? completions(program, words) : SCRIPTS[shell].split('\n'));
    });
}
