import { CTRL_D } from '../../support/terminal.js';
import type { Scenario } from '../scenario.js';
import { APPLY, file, PLAIN_APPLY, TEXT, TWO_FILES } from './configurations.js';

const ASKS = /Enter a value/;

export const APPROVAL: Scenario[] = [
  {
    name: 'only a whole line of yes approves',
    files: TWO_FILES,
    steps: [
      { run: 'tf apply </dev/null', code: 1, prints: /asking for approval: EOF/ },
      { run: 'printf yes | tf apply -no-color', code: 1 },
      { run: 'echo " yes" | tf apply -no-color', code: 1, prints: /Apply cancelled/ },
      { run: 'printf "yes \\r\\n" | TF_INPUT=0 tf apply -input=false', prints: /2 added/ },
      { run: 'tf apply -no-color </dev/null', prints: /No changes/ },
    ],
  },
  {
    name: 'destroy and apply -destroy',
    files: TWO_FILES,
    steps: [
      { run: PLAIN_APPLY },
      { run: 'echo no | tf destroy -no-color', code: 1, prints: /Destroy cancelled/ },
      { run: 'echo yes | tf apply -destroy -target=local_file.b', prints: /Apply complete.*1 destroyed/ },
      { run: `${PLAIN_APPLY}; tf destroy -auto-approve -target=local_file.b`, prints: /^(?![^]*Outputs:)/ },
      { run: 'echo yes | tf destroy', prints: /Destroy complete/ },
    ],
  },
  {
    name: 'a refresh, an output and a move each need an approval',
    files: TWO_FILES,
    steps: [
      { run: PLAIN_APPLY },
      { run: 'rm b.txt; echo yes | tf apply -refresh-only -no-color', prints: /update the \w+ state/ },
      { run: `${PLAIN_APPLY}; echo 'output "new" { value = 1 }' >new.tf; tf apply </dev/null`, code: 1 },
      {
        run: `sed -i 's/"b" {/"c" {/' main.tf; printf 'moved {\\nfrom = local_file.b\\nto = local_file.c\\n}' >new.tf; echo yes | tf apply -no-color`,
        prints: /has moved to[^]*Enter a value/,
      },
    ],
  },
  {
    name: 'at a terminal, a variable and then the approval',
    files: { 'main.tf': `variable "text" { description = "What to write" }\n${file('a')}` },
    steps: [
      {
        run: 'tf apply 2>errors.txt; code=$?; rm errors.txt; exit $code',
        types: [
          [ASKS, 'typed\n'],
          [ASKS, CTRL_D],
        ],
        code: 1,
      },
    ],
  },
  {
    name: 'exit codes of a plan, and a plan that is saved',
    files: TWO_FILES,
    steps: [
      { run: 'tf plan -detailed-exitcode', code: 2, prints: /didn't use the -out option/ },
      { run: 'umask 077; tf plan -no-color -out first.plan', prints: /Saved the plan to: first\.plan/ },
      { run: 'tf apply first.plan', prints: /2 added/ },
      { run: 'tf plan -detailed-exitcode -no-color', prints: /No changes/ },
      { run: 'TF_IN_AUTOMATION=1 tf plan -destroy -out=destroy.plan' },
      { run: 'tf apply -no-color destroy.plan', prints: /Apply complete.*2 destroyed/ },
    ],
  },
  {
    name: 'a saved plan that is stale, or applied without its configuration',
    files: TWO_FILES,
    steps: [
      { run: `${PLAIN_APPLY}; for text in a b; do $ENGINE plan -var text=$text -out=$text.plan; done` },
      { run: 'mkdir away; mv *.tf away; tf apply -no-color a.plan; mv away/* .', prints: /2 added/ },
      { run: 'tf apply -no-color b.plan', code: 1, prints: /stale/ },
    ],
  },
  {
    name: 'flags from TF_CLI_ARGS, each for its own command',
    files: TWO_FILES,
    env: {
      TF_CLI_ARGS: '-no-color',
      TF_CLI_ARGS_apply: `-auto-approve -var 'text=from apply'`,
      TF_CLI_ARGS_plan: '-var=text=from-plan -detailed-exitcode',
    },
    setUp: '$ENGINE init',
    steps: [
      { run: 'tf apply', prints: /from apply/ },
      { run: 'tf plan', code: 2, prints: /from-plan/ },
      { run: 'tf destroy </dev/null; code=$?; exit $code', code: 1 },
    ],
  },
  {
    name: 'targets, replacements and a refresh that is left out',
    files: TWO_FILES,
    steps: [
      { run: `${APPLY} -target local_file.a -lock=false -parallelism=1`, prints: /may be incomplete/ },
      { run: `${APPLY} -replace=local_file.a -refresh=false -lock-timeout=1s -backup=- -state-out=out` },
    ],
  },
  {
    name: 'an action that is invoked',
    since: { terraform: 14 },
    files: { 'main.tf': `${TEXT}action "local_command" "a" {\n config {\n command = "true"\n }\n}` },
    steps: [{ run: 'echo yes | tf apply -no-color -invoke=action.local_command.a', prints: /1 invoked/ }],
  },
];
