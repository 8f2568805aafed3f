import { EngineArguments } from './arguments.js';

describe('engine arguments', () => {
  it('reads every spelling of a flag, and keeps those it does not know', () => {
    const args = EngineArguments.parse([
      '-var',
      'a=-b c',
      '--target=x.y',
      '-refresh=false',
      '-new',
      'my.plan',
    ]);
    expect(args.words()).toEqual(['-var=a=-b c', '-target=x.y', '-refresh=false', '-new']);
    expect(args.operands).toEqual(['my.plan']);
    expect([args.isOn('refresh', true), args.isOn('new'), args.isOn('destroy')]).toEqual([
      false,
      true,
      false,
    ]);
  });

  it('takes in TF_CLI_ARGS, which the command line overrides', () => {
    const env = {
      TF_CLI_ARGS_apply: `-auto-approve -var 'a=b c'`,
      TF_CLI_ARGS_plan: '-out=x',
      TF_CLI_ARGS: '-no-color',
    };
    const args = EngineArguments.forCommand('apply', ['-auto-approve=false'], env);
    expect(args.without('auto-approve').words()).toEqual(['-var=a=b c', '-no-color']);
    expect(args.isOn('auto-approve')).toBe(false);
  });

  it('records no value of a variable, even a mistyped one', () => {
    const args = EngineArguments.parse([
      '-var=a=s\ns',
      '-var',
      'secret',
      '-backend-config=password=s',
      '-var-file=f',
    ]);
    expect(args.recordable()).toEqual(['-var=a', '-var', '-backend-config', '-var-file=f']);
  });

  it('names the flag that is wrong', () => {
    expect(() => EngineArguments.parse(['-out'])).toThrow('-out needs a value');
    expect(() => EngineArguments.parse(['-auto-approve=yes']).isOn('auto-approve')).toThrow('true or false');
  });
});
