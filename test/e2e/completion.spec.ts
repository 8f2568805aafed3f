import { Cli, describeWithPackage, pathWithCli, Program, tempDir } from '../support/index.js';

/** Each loads the script as the manual says, and prints what it offers for the command line in `$LINE`. */
const SHELLS = {
  bash: `eval "$(tfledger completion bash)"
    read -ra COMP_WORDS <<< "$LINE"; [[ $LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    $(complete -p tfledger | sed 's/.*-F \\([^ ]*\\).*/\\1/'); echo "\${COMPREPLY[@]}"`,
  // compadd works only under a line editor, so a function stands in for it.
  zsh: `autoload -U compinit; compinit -u; eval "$(tfledger completion zsh)"
    compadd() { shift; echo "$@"; }
    words=("\${(@s: :)LINE}"); CURRENT=$#words; $_comps[tfledger]`,
  fish: 'tfledger completion fish | source; complete -C "$LINE"',
};

for (const [shell, script] of Object.entries(SHELLS)) {
  describeWithPackage(shell, [], `completion in ${shell}`, () => {
    it.each([
      ['tfledger rec', ['recover']],
      ['tfledger token ', ['create', 'list', 'revoke']],
      ['tfledger doubts --state a dismiss --re', ['--reason']],
      ['tfledger graph --format ', ['dot', 'json', 'mermaid']],
      ['tfledger apply -var a=b --help --no', ['--no-quick', '--no-read-back', '--no-tap']],
      ['tfledger completion ', ['bash', 'fish', 'zsh']],
      ['tfledger doubts --state ', []],
    ])('completes "%s"', async (LINE, expected) => {
      const env = { PATH: pathWithCli(), HOME: tempDir('home'), LINE };
      const { stdout, stderr } = await new Program([shell], { cwd: tempDir(), env }).run(['-c', script]);
      expect([stdout.match(/\S+/g)?.sort() ?? [], stderr]).toEqual([expected, '']);
    });
  });
}

it('names the shells that it knows', async () => {
  const { code, stderr } = await new Cli().attempt(['completion', 'tcsh']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('bash, zsh, fish')]);
});
