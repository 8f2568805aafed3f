import type { Scenario } from '../scenario.js';
import { APPLY, file, PLAIN_APPLY, TEXT, TWO_FILES } from './configurations.js';

const provisioner = (command: string, more = '') =>
  `provisioner "local-exec" {\n command = "${command}"\n ${more}\n}`;

const EVERY_KIND_OF_LINE = {
  'main.tf': `${TEXT}
    resource "terraform_data" "first" {
      for_each         = toset(["a \\"b\\": Creating..."])
      triggers_replace = var.text
      ${provisioner('echo one; echo local_file.a: Creating...')}
      lifecycle { create_before_destroy = true }
    }
    ${file('a', 'var.text', 'depends_on = [terraform_data.first]\n lifecycle { ignore_changes = all }')}
    data "local_file" "read" {
      filename   = "a.txt"
      depends_on = [local_file.a]
    }
    output "list" { value = tolist(["a", data.local_file.read.content]) }
    output "lines" { value = "Warning: no\\nlocal_file.a: Creating...\\n" }
    output "map" { value = tomap({ big = 9007199254740993, none = null }) }
    output "secret" {
      value     = "hidden \${var.text}"
      sensitive = true
    }`,
};

const deprecated = (name: string, more = '') => `
  resource "local_file" "${name}" {
    filename          = "${name}.txt"
    sensitive_content = "deprecated"
    ${more}
  }`;
const WARNINGS = {
  'main.tf': deprecated('a') + deprecated('b', 'depends_on = [local_file.a]'),
  'terraform.tfvars': 'undeclared = 1\n',
};

const FAILING = {
  'main.tf': `${TEXT}${file('a', 'var.text', provisioner('echo; echo Error: from a script; exit 3'))}`,
};

export const OUTPUT: Scenario[] = [
  {
    name: 'provisioners, data sources, deposed objects and outputs',
    files: EVERY_KIND_OF_LINE,
    steps: [
      { run: 'tf apply -auto-approve', prints: /Reading[^]*tolist/ },
      {
        run: `sed -i '/depends_on = .terraform_data/d' main.tf; ${APPLY} -var=text=other -refresh=false -target=terraform_data.first`,
        prints: /deposed object/,
      },
    ],
  },
  {
    name: '-concise and -show-sensitive',
    since: { tofu: 9 },
    files: EVERY_KIND_OF_LINE,
    steps: [
      { run: `${APPLY} -concise -show-sensitive`, prints: /secret = "hidden hello"\n$/ },
      { run: 'tf destroy -auto-approve -concise' },
    ],
  },
  {
    name: '-json',
    files: TWO_FILES,
    steps: [
      {
        run: 'tf apply -json -auto-approve | sort -s -t, -k5,5 | grep -v planned_change',
        prints: /apply_complete/,
      },
      { run: 'tf plan -json -replace=local_file.b -target=local_file.b | grep -v refresh_' },
      { run: 'tf destroy -json -auto-approve | grep -v planned_change', prints: /"operation":"destroy"/ },
    ],
  },
  {
    name: 'warnings',
    files: WARNINGS,
    steps: [{ run: 'tf apply -auto-approve', prints: /Deprecated/ }],
  },
  {
    name: '-compact-warnings',
    files: WARNINGS,
    steps: [{ run: `${APPLY} -compact-warnings`, prints: /Warnings:/ }],
  },
  {
    name: '-consolidate-warnings=false',
    since: { tofu: 9 },
    files: WARNINGS,
    steps: [{ run: `${APPLY} -consolidate-warnings=false`, prints: /Deprecated[^]*Deprecated/ }],
  },
  {
    name: 'errors of a provisioner, a provider and the configuration',
    files: FAILING,
    steps: [
      { run: 'tf apply -auto-approve', code: 1, prints: /provisioner error/ },
      { run: `sed -i 's|"a.txt"|"main.tf/a.txt"|' main.tf; ${APPLY}`, code: 1, prints: /not a directory/ },
      { run: `${APPLY} -var undeclared=1`, code: 1, prints: /undeclared/ },
      { run: 'tf plan -no-such-flag', code: 1, prints: /not defined/ },
    ],
  },
  {
    name: 'a plan that fails part-way is saved',
    files: {
      'main.tf': `${TEXT}${file('a')}${file('b', 'local_file.a.content', 'lifecycle {\n precondition {\n condition = local_file.a.content == ""\n error_message = "Never."\n }\n}')}`,
    },
    steps: [
      { run: 'tf plan -no-color -detailed-exitcode -out=failed.plan', code: 1, prints: /Never/ },
      { run: 'tf apply -no-color failed.plan', code: 1, prints: /incomplete plan/ },
    ],
  },
  {
    name: 'imports, generated configuration and forgotten objects',
    files: {
      'main.later': `${TEXT}${file('a')}`,
      'import.tf':
        'import {\n to = time_static.a\n id = "2020-01-01T00:00:00Z"\n}\nterraform {\n required_providers {\n local = {}\n time = {}\n }\n}',
    },
    steps: [
      { run: 'tf plan -no-color -generate-config-out=generated.tf', prints: /has generated configuration/ },
      { run: APPLY, prints: /Import complete/ },
      {
        run: `mv main.later main.tf; ${PLAIN_APPLY}; printf 'removed {\\n from = local_file.a\\n}\\n' >main.tf; echo yes | tf apply -refresh=false`,
      },
    ],
  },
];
