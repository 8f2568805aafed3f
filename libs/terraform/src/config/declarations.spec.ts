import {
  assignedStrings,
  ephemeralVariables,
  meetsConstraint,
  providerRequirements,
} from './declarations.js';

describe('declarations', () => {
  it.each([
    ['5.3.1', '~> 5.1', true],
    ['5.3.1', '~> 5.1.0', false],
    ['5.3.1', '~> 5', true],
    ['6.0.0', '~> 5.1', false],
    ['5.10.0', '>= 5.9, < 6', true],
    ['5.3.0', '>= 5, != 5.3', false],
    ['5.3.0', '5.3.0', true],
    ['5.3.0', '> 5.3.0', false],
    ['5.3.0', '<= 5.3.0', true],
    ['6.0.0-beta1', '>= 5', false],
    ['6.0.0-beta1', '= 6.0.0-beta1', true],
  ])('%s meets "%s": %s', (version, constraint, expected) => {
    expect(meetsConstraint(version, constraint)).toBe(expected);
  });

  it('finds constraints in every spelling', () => {
    const native = `terraform {
      required_providers {
        api = { version = "~> 3.0", source = "registry.example/Acme/API" }
        aws = ">= 5"
        any = { source = "acme/any" }
      }
    }`;
    expect(providerRequirements('a.tf', native)).toEqual([
      { provider: 'acme/api', constraint: '~> 3.0' },
      { provider: 'hashicorp/aws', constraint: '>= 5' },
    ]);
    const json = '{"terraform": {"required_providers": {"aws": {"version": "5.1.0"}}}}';
    expect(providerRequirements('a.tf.json', json)).toEqual([
      { provider: 'hashicorp/aws', constraint: '5.1.0' },
    ]);
  });

  it('finds ephemeral variables and their values', () => {
    const names = ephemeralVariables('a.tf', 'variable "a" { ephemeral = true }\nvariable "b" {}\n');
    expect(names).toEqual(['a']);
    expect(assignedStrings('a.tfvars', 'a = { key = "one" }\nb = "two"\n', names)).toEqual(['one']);
    expect(assignedStrings('a.tfvars', 'a = <<END\none two\nEND\n', names).join()).toContain('one two');
    expect(assignedStrings('a.tfvars.json', '{"a": "one", "b": "two"}', names)).toEqual(['one']);
  });

  it.each([
    ['a.tfvars', String.raw`a = "p\"w\\d\u00e9"`, ['p"w\\dé']],
    ['a.tfvars', 'a = "p$${w}d"', ['p${w}d']],
    ['a.tfvars', String.raw`a = "p\qd"`, [String.raw`p\qd`]],
    ['a.tfvars', 'a = <<-END\r\n  p\\n$${w}\r\n  second\r\n  END\r\n', ['p\\n${w}', 'second']],
    ['a.tfvars.json', '{"a": {"key": "p${w}d"}}', ['p${w}d']],
  ])('reads the value in %s of %j as the engine does', (name, source, expected) => {
    expect(assignedStrings(name, source, ['a'])).toEqual(expected);
  });
});
