import { ECHO_REQUIREMENT, initWithEchoProvider } from '../../support/echo-provider/index.js';
import type { Scenario } from '../scenario.js';
import { APPLY, file, TEXT, TWO_FILES } from './configurations.js';

const ASKS = /Enter a value/;

const EPHEMERAL = {
  'main.tf': `variable "token" {
      type      = string
      ephemeral = true
      sensitive = true
    }
    resource "terraform_data" "a" {
      provisioner "local-exec" { command = "echo \${var.token} >>token.txt" }
    }`,
};

const ENCRYPTED = {
  'main.tf': `${TEXT}${file('a')}variable "passphrase" { sensitive = true }
    terraform {
      encryption {
        key_provider "pbkdf2" "k" {
          passphrase = var.passphrase
          iterations = 200000
        }
        method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
        plan { method = method.aes_gcm.m }
      }
    }`,
};
const PASSPHRASE = 'correct-horse-battery-staple';

/** Asks on the terminal, as ssh, sudo and credential helpers do. */
const ASK = `printf "Code for $1: " >/dev/tty && read -r code </dev/tty && echo "$code" >"$1.txt"\n`;

export const INPUTS: Scenario[] = [
  {
    name: '-chdir, and the paths that do and do not follow it',
    root: 'infra',
    files: {
      'infra/backend.tf': 'terraform {\n backend "http" {}\n}',
      'infra/main.tf': `${TEXT}
        resource "local_file" "a" {
          filename = "\${path.cwd}/a.txt"
          content  = "\${var.text} \${basename(abspath(path.root))}"
        }
        ${file('b', 'local_file.a.content', 'provisioner "local-exec" { command = "pwd -P >where.txt" }')}`,
      'infra/inner.tfvars': 'text = "inner"',
      'inner.tfvars': 'text = "outer"',
      'deep/keep': '',
    },
    env: { TF_DATA_DIR: '.data' },
    setUp: '$ENGINE -chdir=infra init; ln -s ../infra deep/link; cp $TF_CLI_CONFIG_FILE settings.tfrc',
    steps: [
      { run: '$ENGINE -chdir=infra apply -auto-approve -var-file=inner.tfvars >/dev/null' },
      { run: 'tf -chdir=infra plan -detailed-exitcode -var-file=inner.tfvars', prints: /No changes/ },
      {
        run: 'TF_CLI_CONFIG_FILE=settings.tfrc TF_LOG=info TF_LOG_PATH=log tf -chdir=deep/link plan -no-color -var-file=../inner.tfvars -out=../outer.plan && rm log',
        prints: /outer/,
      },
      { run: 'tf -chdir=deep/link/../infra apply -no-color ../outer.plan; rm deep/link', prints: /2 added/ },
    ],
  },
  {
    name: 'variables from every source, in their order',
    files: { ...TWO_FILES, 'a.auto.tfvars': 'text = "auto"', 'named.tfvars.json': '{"text": "named"}' },
    env: { TF_VAR_text: 'environment' },
    steps: [
      { run: `${APPLY} -var text=flag -var-file named.tfvars.json`, prints: /"named"/ },
      { run: `rm a.auto.tfvars; ${APPLY} -var 'text=-a b=c'`, prints: /"-a b=c"/ },
    ],
  },
  {
    name: 'files that can be read only once',
    files: TWO_FILES,
    steps: [
      { run: `${APPLY} -var-file=<(echo 'text = "substituted"')`, prints: /substituted/ },
      { run: `echo 'text = "piped"' | ${APPLY} -var-file=/dev/stdin`, prints: /piped/ },
      {
        run: `mkfifo a.tfvars.json; echo '{"text": "named pipe"}' >a.tfvars.json & ${APPLY} -var-file=a.tfvars.json`,
        prints: /named pipe/,
      },
    ],
  },
  {
    name: 'a pipe that the engine loads unasked, and descriptors that it inherits',
    files: { 'main.tf': `${TEXT}${file('a', '"${var.text} ${file("/dev/fd/3")}"')}`, 'in.txt': 'inherited' },
    steps: [
      {
        run: `mkfifo a.auto.tfvars; echo 'text = "unasked"' >a.auto.tfvars & ${APPLY} 3<in.txt; rm a.auto.tfvars`,
        prints: /unasked inherited[^]*1 added/,
      },
      {
        run: 'TF_LOG=info TF_LOG_PATH=/dev/stderr tf plan 3<in.txt 2>&1 | grep -c "Error opening log"',
        code: 1,
      },
    ],
  },
  {
    name: 'a variable that is typed stays out of the environment of provisioners',
    since: { terraform: 10, tofu: 11 },
    files: {
      'main.tf': `variable "password" {}
        variable "unused" {
          ephemeral = true
          default   = null
        }
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "echo [$TF_VAR_password]" }
        }`,
    },
    steps: [{ run: `echo typed | ${APPLY}`, prints: /: \[\]/ }],
  },
  {
    name: 'targets and exclusions from a pipe',
    since: { tofu: 10 },
    files: TWO_FILES,
    steps: [
      { run: `${APPLY} -target-file=<(echo local_file.a)`, prints: /1 added/ },
      {
        run: 'echo local_file.a | tf destroy -auto-approve -no-color -exclude-file=/dev/stdin',
        prints: /0 destroyed/,
      },
    ],
  },
  {
    name: 'an ephemeral variable from a pipe, from standard input and from the keyboard',
    since: { terraform: 10, tofu: 11 },
    files: EPHEMERAL,
    steps: [
      { run: `${APPLY} -var-file=<(echo 'token = "substituted"')`, prints: /1 added/ },
      { run: `echo piped | ${APPLY} -replace=terraform_data.a`, prints: /var\.token[^]*1 added/ },
      { run: `${APPLY} -replace=terraform_data.a </dev/null`, code: 1 },
      { run: `stty -echo; ${APPLY} -replace=terraform_data.a`, types: [[ASKS, 'typed unseen\n']] },
    ],
  },
  {
    name: 'the passphrase of an encrypted plan, from a flag, a pipe and a question',
    since: { tofu: 9 },
    files: ENCRYPTED,
    setUp: `$ENGINE init -var passphrase=${PASSPHRASE}; echo 'passphrase = "${PASSPHRASE}"' >$HOME/passphrase`,
    steps: [
      { run: `${APPLY} -var passphrase=${PASSPHRASE}`, prints: /1 added/ },
      { run: `${APPLY} -var text=b -var-file=<(cat $HOME/passphrase)`, prints: /1 added/ },
      { run: `echo ${PASSPHRASE} | tf plan -no-color -var text=c`, prints: /var\.passphrase[^]*1 to add/ },
      { run: 'cp $HOME/passphrase terraform.tfvars' },
    ],
  },
  {
    name: "a provider's argument that is asked for",
    files: {
      'main.tf': `${ECHO_REQUIREMENT}provider "echo" { journal = "journal.txt" }
        resource "echo_thing" "a" {}`,
    },
    env: { ECHO_REQUIRES_TOKEN: '1', TF_DISABLE_PLUGIN_TLS: '1' },
    setUp: initWithEchoProvider,
    steps: [
      { run: `echo 'typed \${a}' | ${APPLY}; cat journal.txt`, prints: /echo\.token[^]*"typed \$\{a\}"/ },
      { run: `sed -i 's/provider "echo".*//' main.tf; echo implied | ${APPLY} -replace=echo_thing.a` },
      {
        run: `echo '{"provider": {"echo": [{"journal": "journal.txt"}]}}' >a.tf.json; echo json | ${APPLY} -replace=echo_thing.a`,
      },
    ],
  },
  {
    name: 'providers and provisioners ask on the terminal',
    files: {
      'ask.sh': ASK,
      'main.tf': `data "local_command" "credentials" {
          command   = "sh"
          arguments = ["ask.sh", "provider"]
        }
        resource "terraform_data" "a" {
          input = data.local_command.credentials.exit_code
          provisioner "local-exec" { command = "sh ask.sh provisioner" }
        }`,
    },
    steps: [
      {
        run: `${APPLY} >$HOME/out 2>&1; cat $HOME/out provider.txt provisioner.txt`,
        types: [
          [/Code for provider: /, '111\n'],
          [/Code for provisioner: /, '222\n'],
        ],
        prints: /1 added[^]*111\s+222/,
      },
    ],
  },
];
